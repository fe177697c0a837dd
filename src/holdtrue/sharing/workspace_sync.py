"""Syncing a team's tree with a workspace.

Joining one is the user's word that its writers and reviewers are trusted. So its records are approved as they
arrive, and the rules that a reviewer approved come into force. As with git, a rule's removal waits in the inbox.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from holdtrue.guard.rules import parse_rule
from holdtrue.model.errors import HoldtrueError, StoreError, UnreadableError, shown
from holdtrue.model.result import Problem
from holdtrue.model.text import as_list, digest, slug
from holdtrue.session import Session
from holdtrue.sharing import leaks, remotes
from holdtrue.sharing import merge as merging
from holdtrue.sharing import workspace_link as links
from holdtrue.sharing.merge import Conflict, Merge
from holdtrue.sharing.workspace_link import AGREED, LATEST, STATE_FILE, Link, Pulled, State
from holdtrue.sharing.workspace_wire import File, is_kept, is_loopback
from holdtrue.store import carried, rulebook
from holdtrue.store.kinds import reader_for
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree, team_tree, team_trees

_ATTEMPTS = 5
_NOT_THIS_MEMBERS = ("role_too_low", "project_not_allowed")  # refusals that leave the pull standing


@dataclass(slots=True)
class Outcome:
    pulled: int = 0
    pushed: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    findings: list[Problem] = field(default_factory=list)


def team_for(session: Session, url: str, name: str | None) -> Tree:
    """The team that is this workspace, or else a new one, named after its host."""
    states = {tree: State.of(tree) for tree in team_trees(session.home)}
    if known := next((tree for tree, state in states.items() if state and state.url == url), None):
        return known
    host = urlsplit(url).hostname or ""
    tree = team_tree(session.home, name or ("workspace" if is_loopback(host) else slug(host)))
    if not name and tree in states:
        return team_tree(session.home, f"{tree.root.name}-{digest(url)[:6]}")
    if name and (name != slug(name) or remotes.replica_of(tree).url):
        step = "Use small letters, digits and hyphens, and not the name of a team that is synced with git."
        raise HoldtrueError("bad_team", f"{shown(name)} can't name this team.", step)
    return tree


def exchange(session: Session, tree: Tree, state: State, *, dry_run: bool) -> Outcome:
    link, outcome = Link(state), Outcome()
    for _ in range(_ATTEMPTS):
        pulled = link.pull()
        merge = _take_in(session, tree, state, pulled, dry_run)
        outcome.pulled += len(merge.incoming) - sum(bool(conflict.copy) for conflict in merge.conflicts)
        outcome.conflicts += merge.conflicts
        outgoing = {
            path: data
            for path, data in merge.outgoing.items()
            if is_kept(path) and links.size_of(File(path, data)) <= pulled.size_limit
        }
        left_out = {*merge.skipped, *merge.outgoing} - {*outgoing, *carried.FILES}
        outcome.skipped = [str(tree.root / path).encode(errors="replace").decode() for path in sorted(left_out)]
        outcome.findings = leaks.findings(session, tree, outgoing)
        if outcome.findings or not outgoing:
            return outcome
        if dry_run:
            outcome.pushed = len(outgoing)
            return outcome
        with suppress(_OvertakenError):
            for batch in links.batches(outgoing, state.agreed, pulled.size_limit):
                if findings := _push(session, tree, state, link, batch):
                    outcome.findings = findings
                    return outcome
                outcome.pushed += len(batch)
            # The workspace names a project and an author its own way, and those files come back.
            echo = _take_in(session, tree, state, link.pull(), dry_run)
            outcome.pulled += len(echo.incoming.keys() - outgoing.keys())
            outcome.conflicts += echo.conflicts
            return outcome
    raise StoreError("push_rejected", "Others kept writing first. Nothing was lost.", "Run it again.")


class _OvertakenError(Exception):
    """Somebody changed a file after we pulled it."""


def _push(session: Session, tree: Tree, state: State, link: Link, batch: list[File]) -> list[Problem]:
    try:
        refused = link.push(batch)
    except StoreError as error:
        if error.code == "outdated":
            raise _OvertakenError from error
        if error.code not in _NOT_THIS_MEMBERS:
            raise
        return [Problem(str(tree.root / file.path), 1, error.cause, error.next_step) for file in batch]
    if not refused:
        for file in batch:
            state.agreed.pop(file.path, None)
            if file.data is not None:
                state.agreed[file.path] = digest(file.data)
        with session.writing() as plan:
            plan.write(tree, STATE_FILE, state.dump())
    return [Problem(str(tree.root / each["path"]), 1, each["cause"], each["remedy"]) for each in refused]


def _take_in(session: Session, tree: Tree, state: State, pulled: Pulled, dry_run: bool) -> Merge:
    """Write the workspace's changes, and how far we have got, as one transaction."""
    with session.writing(dry_run=dry_run) as plan:
        session.refresh(whole=True)
        merge = merging.compare(tree, pulled, AGREED, LATEST)
        for path, data in merge.incoming.items():
            found = plan.read(tree, path)
            if merge.blobs.get(path) != (None if found is None else digest(found)):
                raise StoreError("busy", f"{tree.root / path} was edited during the sync.", "Run it again.")
            plan.write(tree, path, data)
            _approve(plan, tree, path, data)
        if merge.incoming:
            plan.log("synced", tree.key, f"{len(merge.incoming)} files")
        _enforce(plan, {id: page for id, page in pulled.rules.items() if page != state.rules.get(id)})
        state.cursor, state.agreed, state.rules = pulled.cursor, pulled.latest, pulled.rules
        plan.write(tree, STATE_FILE, state.dump())
    if not dry_run:
        session.refresh()  # a team that was just joined is indexed
    return merge


def _approve(plan: Plan, tree: Tree, path: str, data: bytes | None) -> None:
    reader = reader_for(path, tree)
    with suppress(UnreadableError):  # `status` will name it
        for version in reader.read(tree, path, data) if reader and data else ():
            plan.approve(tree, path, version, version.record.updated_at)


def _enforce(plan: Plan, pages: dict[str, Any]) -> None:
    """Add to the rulebook. What would take a rule away, or narrow where or how long it holds, is left to the user."""
    book = plan.rules_in_force()
    for id, page in pages.items():
        for rule in page["rules"]:
            parse_rule(rule)
        old = book.get(id, page)
        rules = page["rules"] if set(old["rules"]) <= set(page["rules"]) else as_list((*old["rules"], *page["rules"]))
        book[id] = {**page, "project": old["project"], "expires_at": old["expires_at"], "rules": list(rules)}
        plan.log("rules approved", id, "by a reviewer of the workspace")
    if pages:
        plan.write(plan.home, rulebook.PATH, rulebook.dump(book))
