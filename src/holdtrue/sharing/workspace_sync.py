"""Syncing a team's tree with a workspace.

Joining one is the user's word that its writers and reviewers are trusted. So its records are approved as they
arrive, and the rules that a reviewer approved come into force. As with git, a rule's removal waits in the inbox.
"""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from holdtrue.core.session import Session
from holdtrue.core.store import project_keys, rulebook
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree, team_tree, team_trees
from holdtrue.guard.rules import parse_rule
from holdtrue.model.errors import HoldtrueError, StoreError, shown
from holdtrue.model.records import new_id
from holdtrue.model.result import Problem
from holdtrue.model.text import as_list, digest, slug
from holdtrue.sharing import remotes
from holdtrue.sharing import workspace_link as links
from holdtrue.sharing.merge import SyncedTree, SyncTally
from holdtrue.sharing.workspace_link import STATE_FILE, Pulled, WorkspaceClient, WorkspaceState
from holdtrue.sharing.workspace_merge import WorkspaceMerge
from holdtrue.sharing.workspace_wire import SyncedFile, is_loopback, workspace_address

_MARKS: Bucket[str] = Bucket("workspace_marks", erase_if=never)  # by tree; see `WorkspaceState.mark`
_ROUNDS = 8
_NOT_THIS_MEMBERS = ("role_too_low", "project_not_allowed")  # refusals that leave the pull standing


def joined_at(session: Session, url: str) -> Tree | None:
    """The team that is the workspace at this address."""
    address = url.strip().rstrip("/").removesuffix("/mcp").lower()
    states = ((tree, WorkspaceState.of(tree)) for tree in team_trees(session.home))
    return next((tree for tree, state in states if state and state.url.lower() == address), None)


def joining(
    session: Session, url: str, name: str | None, token_variable: str | None, *, insecure: bool
) -> tuple[Tree, WorkspaceState]:
    """The team that is this workspace, or the one of this name that moves to it, or else a new one."""
    known = joined_at(session, url)
    url = workspace_address(url, insecure=insecure or known is not None)
    tree = known or _new_team(session, url, name)
    state = WorkspaceState.of(tree) or WorkspaceState(url)
    return tree, replace(state, url=url, token_variable=token_variable or state.token_variable)


def _new_team(session: Session, url: str, name: str | None) -> Tree:
    host = urlsplit(url).hostname or ""
    tree = team_tree(session.home, name or ("workspace" if is_loopback(host) else slug(host)))
    if name and (name != slug(name) or remotes.replica_of(tree).url):
        step = "Use small letters, digits and hyphens, and not the name of a team that is synced with git."
        raise HoldtrueError("bad_team", f"{shown(name)} can't name this team.", step)
    return tree if name or not tree.root.exists() else team_tree(session.home, f"{tree.root.name}-{digest(url)[:6]}")


def exchange(session: Session, tree: Tree, state: WorkspaceState, tally: SyncTally, *, dry_run: bool) -> None:
    """Pull and push in turns, until there is nothing left that the workspace would take."""
    link, wants_all = WorkspaceClient(state), False
    tally.trees.append(SyncedTree(tree.root.name, str(tree.root), state.url))
    if state.mark != (_MARKS.get(session.journal, tree.key) or ""):
        state.forget()
    settled: set[tuple[str, str]] = set()  # the name and digest of what was taken or refused
    for _ in range(_ROUNDS):
        pulled = link.pull(anew=wants_all or dry_run)
        merge, outgoing = _take_in(session, tree, state, pulled, dry_run)
        # The workspace may write a file its own way, and that one comes back.
        tally.pulled += len(merge.written.keys() - {project_keys.FILE, *(name for name, _ in settled)})
        tally.deleted += (str(tree.root / path) for path in merge.deleted)
        tally.conflicts += merge.conflicts
        too_large = {file.path for file in outgoing if links.size_of(file) > pulled.size_limit}
        outgoing = [file for file in outgoing if (file.name, file.digest) not in settled and file.path not in too_large]
        findings = remotes.leaks(session, tree, {file.path: file.data for file in outgoing if not file.seal})
        outgoing = [file for file in outgoing if not findings or file.seal or file.is_removal]
        if dry_run:
            _count(tally, tree, pulled, outgoing)
        if dry_run or not (outgoing or merge.lacks_data):
            left_out = sorted({*merge.skipped, *too_large})
            tally.skipped += (str(tree.root / path).encode(errors="replace").decode() for path in left_out)
            tally.findings += findings
            return
        wants_all = merge.lacks_data
        for batch in links.batches(outgoing, pulled.size_limit):
            if not (answered := _push(session, tree, link, pulled, batch, tally)):
                break
            settled.update((file.name, file.digest) for file in answered)
    raise StoreError("push_rejected", "Others kept writing first. Nothing was lost.", "Run it again.")


def _take_in(
    session: Session, tree: Tree, state: WorkspaceState, pulled: Pulled, dry_run: bool
) -> tuple[WorkspaceMerge, list[SyncedFile]]:
    """Write the workspace's changes, and how far we have got, as one transaction. Gives what is left to send."""
    if pulled.takes_projects and tree.root.is_dir() and not dry_run:
        with session.writing() as plan:
            remotes.describe_projects(session, plan, tree)
    with session.writing(dry_run=dry_run) as plan:
        session.refresh(whole=True)
        merge = WorkspaceMerge(session, plan, tree, state, pulled)
        outgoing = merge.outgoing()
        if changed := len(merge.written) + len(merge.deleted):
            plan.log("synced", tree.key, f"{changed} files")
        news = {id: page for id, page in pulled.rules.items() if page != state.rules.get(id)}
        _enforce(plan, {id: page for id, page in news.items() if id not in merge.ahead})
        state.rules = pulled.rules
        if not merge.ahead:  # else the next pull must show again what the workspace lacks
            state.cursor = pulled.cursor
        state.mark = new_id()
        _MARKS.put(plan, tree.key, state.mark)
        plan.write(tree, STATE_FILE, state.dump())
    if not dry_run:
        session.refresh()  # a team that was just joined is indexed
    return merge, outgoing


def _push(
    session: Session, tree: Tree, link: WorkspaceClient, pulled: Pulled, batch: list[SyncedFile], tally: SyncTally
) -> list[SyncedFile]:
    """The files that were taken, or else those that were refused. The others of their batch go in the next round."""
    try:
        refusals = link.push(batch)
    except StoreError as error:
        if error.code == "outdated":  # somebody changed a file after we pulled it
            return []
        if error.code not in _NOT_THIS_MEMBERS:
            raise
        refusals = [{"name": file.name, "cause": error.cause, "remedy": error.next_step} for file in batch]
    if not refusals:
        _count(tally, tree, pulled, batch)
        return batch
    by_name = {file.name: file for file in batch}
    for refusal in refusals:
        file = by_name[refusal["name"]]
        if file.is_purge:
            tally.notes.append(f"{file.name} is purged here, but the team still has it. {_ask_to_purge(file)}")
            continue
        path = file.path or pulled.files[file.name].path
        tally.findings.append(Problem(str(tree.root / path), 1, refusal["cause"], refusal["remedy"]))
        if file.is_removal:  # the team's copy comes back
            with session.writing() as plan:
                plan.log("kept by the team", file.name)
    return [by_name[refusal["name"]] for refusal in refusals]


def _count(tally: SyncTally, tree: Tree, pulled: Pulled, pushed: list[SyncedFile]) -> None:
    tally.pushed += sum(file.path != project_keys.FILE for file in pushed)
    for file in pushed:
        theirs = pulled.files.get(file.name)
        if file.is_removal and theirs and not theirs.is_removal:
            tally.deleted_remotely.append(str(tree.root / (theirs.path or theirs.name)))
        if file.is_removal and not file.seal:
            tally.notes.append(f"{file.name} leaves the team, but the workspace has its history. {_ask_to_purge(file)}")


def _ask_to_purge(file: SyncedFile) -> str:
    return f"To erase it there, its operator must run `holdtrue workspace purge {file.name}`."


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
