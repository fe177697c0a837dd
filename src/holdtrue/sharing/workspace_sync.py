"""Syncing a team's tree with a workspace.

Joining one is the user's word that its writers and reviewers are trusted. So its records are approved as they
arrive, and the rules that a reviewer approved come into force. As with git, a rule's removal waits in the inbox.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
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
from holdtrue.sharing.merge import Merge
from holdtrue.sharing.tally import SyncedTree, Tally
from holdtrue.sharing.workspace_link import AGREED, LATEST, STATE_FILE, Link, Pulled, State
from holdtrue.sharing.workspace_wire import File, is_kept, is_loopback, workspace_address
from holdtrue.store import carried, rulebook
from holdtrue.store.kinds import reader_for
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree, team_tree, team_trees

_ATTEMPTS = 5
_NOT_THIS_MEMBERS = ("role_too_low", "project_not_allowed")  # refusals that leave the pull standing


def joined_at(session: Session, url: str) -> Tree | None:
    """The team that is the workspace at this address."""
    address = url.strip().rstrip("/").removesuffix("/mcp").lower()
    return next((t for t in team_trees(session.home) if (state := State.of(t)) and state.url.lower() == address), None)


def joining(
    session: Session, url: str, name: str | None, token_variable: str | None, *, insecure: bool
) -> tuple[Tree, State]:
    """The team that is this workspace, or the one of this name that moves to it, or else a new one."""
    known = joined_at(session, url)
    url = workspace_address(url, insecure=insecure or known is not None)
    tree = known or _new_team(session, url, name)
    state = State.of(tree) or State(url)
    return tree, replace(state, url=url, token_variable=token_variable or state.token_variable)


def _new_team(session: Session, url: str, name: str | None) -> Tree:
    host = urlsplit(url).hostname or ""
    tree = team_tree(session.home, name or ("workspace" if is_loopback(host) else slug(host)))
    if name and (name != slug(name) or remotes.replica_of(tree).url):
        step = "Use small letters, digits and hyphens, and not the name of a team that is synced with git."
        raise HoldtrueError("bad_team", f"{shown(name)} can't name this team.", step)
    return tree if name or not tree.root.exists() else team_tree(session.home, f"{tree.root.name}-{digest(url)[:6]}")


def exchange(session: Session, tree: Tree, state: State, tally: Tally, *, dry_run: bool) -> None:
    link = Link(tree, state)
    tally.trees.append(SyncedTree(tree.root.name, str(tree.root), state.url))
    for _ in range(_ATTEMPTS):
        pulled = link.pull()
        merge = _take_in(session, tree, state, pulled, dry_run)
        _count_incoming(tally, tree, merge)
        outgoing = {
            path: data
            for path, data in merge.outgoing.items()
            if is_kept(path) and links.size_of(File(path, data)) <= pulled.size_limit
        }
        findings = leaks.findings(session, tree, outgoing)
        try:
            for batch in () if findings else links.batches(outgoing, state.agreed, pulled.size_limit):
                if not dry_run and (findings := _push(session, tree, state, link, batch)):
                    break
                tally.pushed += len(batch)
                tally.deleted_remotely += (str(tree.root / file.path) for file in batch if file.data is None)
        except _OvertakenError:
            continue
        if outgoing and not (findings or dry_run):
            # The workspace writes a project and an author its own way, so those files come back.
            _count_incoming(tally, tree, _take_in(session, tree, state, link.pull(), dry_run), apart_from=outgoing)
        left_out = sorted({*merge.skipped, *merge.outgoing} - {*outgoing, *carried.FILES})
        tally.skipped += (str(tree.root / path).encode(errors="replace").decode() for path in left_out)
        tally.findings += findings
        return
    raise StoreError("push_rejected", "Others kept writing first. Nothing was lost.", "Run it again.")


def _count_incoming(tally: Tally, tree: Tree, merge: Merge, apart_from: Collection[str] = ()) -> None:
    copies = {conflict.copy for conflict in merge.conflicts}
    tally.pulled += len(merge.incoming.keys() - {*apart_from, *copies})
    tally.deleted += (str(tree.root / path) for path, data in merge.incoming.items() if data is None)
    tally.conflicts += merge.conflicts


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
