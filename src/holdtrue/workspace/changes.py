"""Turning a member's plan into ledger entries: whose each change is, and what role it takes.

Roles are checked on what a plan would change, not on which tool or page made it, so a new one needs no entry here.
Whatever is not known to be the team's is the member's own, and nobody else ever sees it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from holdtrue.core.index import private_parts
from holdtrue.core.index.view import EVERYONE
from holdtrue.core.store import carried, line_format, proposals, purge_list, rulebook
from holdtrue.core.store.journal import Intent
from holdtrue.core.store.kinds import is_note, reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import project_key
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import Record
from holdtrue.model.text import digest
from holdtrue.sharing.workspace_wire import WITHDRAWN
from holdtrue.workspace import file_versions, projects
from holdtrue.workspace.members import RoleError
from holdtrue.workspace.storage.ledger import SEVERAL_PROJECTS, LedgerEntry
from holdtrue.workspace.storage.mirror import RULES, log_entry, revision_entry, state_entry
from holdtrue.writing import disputes, placement, replacements
from holdtrue.writing.request import Request

if TYPE_CHECKING:
    from holdtrue.workspace.member_session import MemberSession

_OF_A_LAPTOP = (rulebook.PATH, purge_list.FILE)  # the ledger keeps what these say in its own way
# Buckets whose items the team shares when the key is made of ids of the team's records. Any other is the member's own.
_REVIEWERS_BUCKETS = (RULES, "declined_rules")
_FOLLOW_THEIR_RECORD = (*_REVIEWERS_BUCKETS, replacements.BUCKET.name, disputes.BOTH_TRUE.name)
_REJECTED_TEXTS = "rejected"
_DECISIONS = {"approved", "rejected", "reviewed"}  # as the log names them


def require_true_author(session: "MemberSession", record: Record, before: Record | None) -> None:
    proposal = proposals.get(session.journal, record.id)
    authors = (before.author,) if before else ("", session.member, proposal and proposal.request.get("author"))
    if record.author not in authors and not session.is_operator:
        cause = f"The author of {record.id} is the member who first saved it, not {shown(record.author)}."
        raise HoldtrueError("bad_author", f"{cause} Nothing was saved.", "Leave the `author` line as it was.")


def may_withdraw(session: "MemberSession", id: str, author: str | None) -> bool:
    """`author` is what the memory's field says, or None if it has left the team already."""
    if author == session.member or (session.actor == "user" and session.who.has("reviewer")):
        return True
    first = next((each.member for each in session.journal.revisions(id) if each.tree != session.home_tree.key), None)
    # A page has no author, and format 1 kept only what stands before the @ of an address.
    return first == session.member and author in (None, "", session.member.partition("@")[0])


def require_may_withdraw(session: "MemberSession", id: str, author: str | None) -> None:
    if not may_withdraw(session, id, author):
        raise RoleError(
            "not_the_author",
            f"Only its author, or a reviewer in the viewer, can take {id} away from the team. Nothing was changed.",
            "Ask one of them. If it is out of date, archive or supersede it.",
        )


@dataclass(slots=True)
class _Rewrite:
    """The digests of a file of the team, before and after. Either is empty where there is no file."""

    project: str = ""
    old: str = ""
    new: str = ""


class MemberChange:
    """One plan of one member. `entries` refuses what the member may not do."""

    def __init__(self, session: "MemberSession", plan: Plan) -> None:
        self._session = session
        self._member = session.who
        self._cache = session.workspace.cache
        self._plan = plan
        self._versions = file_versions.Versions(self._cache, session.journal)
        self._team_files: dict[str, _Rewrite] = {}  # by a note's id, or else by path
        self._notes_before: dict[str, Record] = {}  # these two in either tree, by id
        self._notes_now: dict[str, Record] = {}
        self._labels: set[tuple[str, str]] = set()  # the owner and project of each record that is written
        self._team_records: dict[str, str] = {}  # the project of each that the plan is about, by id
        self._own_records: set[str] = set()
        self._own_ids_seen: set[str] = set()  # with those that the plan takes out of the member's tree
        self._decides = False

    def entries(self) -> list[LedgerEntry]:
        """Revisions come before their files, since the index looks a file's history up."""
        self._refuse_private_successor()
        changes = self._plan.changes
        files = [self._file(intent) for intent in changes.intents.values() if intent.path not in _OF_A_LAPTOP]
        revisions = list(self._revisions())
        noted = {place: value for place, value in changes.state.items() if place[0] != file_versions.BUCKET}
        state = [*self._buckets({**noted, **self._rule_changes()}), *self._histories(), *self._new_projects()]
        log = list(self._log())
        if self._decides:
            self._require_reviewer()
        if any(entry.owner == EVERYONE for entry in (*files, *revisions)):
            self._member.require("writer", "change the team's memories")
        self._check_authors()
        if changes.erased:
            self._member.require("admin", "purge a memory")
        return [
            *revisions,
            *files,
            *state,
            *log,
            *(LedgerEntry(EVERYONE, "", "erased", id, None) for id in changes.erased),
        ]

    def _file(self, intent: Intent) -> LedgerEntry:
        tree = self._plan.trees[intent.root]
        if not carried.is_carried(intent.path) and intent.data is not None:
            raise HoldtrueError("operator_only", "That would change the server's own store.", "Ask its operator.")
        now = _records(tree, intent.path, intent.data)
        before = _records(tree, intent.path, tree.path(intent.path).read_bytes() if intent.expected else None)
        self._labels.update((EVERYONE if tree.shared else self._member.id, record.project) for record in now)
        if is_note(intent.path):
            self._notes_before.update((record.id, record) for record in before)
            self._notes_now.update((record.id, record) for record in now)
        if not tree.shared:
            self._own_records.update(record.id for record in now)
            self._own_ids_seen.update(record.id for record in (*before, *now))
            return LedgerEntry(self._member.id, "", "file", intent.path, intent.data)
        for record in (*before, *now):
            self._note_team_record(record.id, record.project)
        # A line file's sidecar has no records, and goes with its folder.
        folder = intent.path.split("/")[1:-1] if intent.path.startswith(f"{line_format.FOLDER}/") else []
        labels = {record.project for record in now or before} or set(folder) or {""}
        for label in labels:
            self._session.projects.require_allowed(label)
        keys = set(map(project_key, labels))
        project = keys.pop() if len(keys) == 1 else SEVERAL_PROJECTS
        names = [[record.id for record in found] if is_note(intent.path) else [intent.path] for found in (before, now)]
        for name in names[0]:
            self._team_files.setdefault(name, _Rewrite(project)).old = intent.expected
        for name in names[1] if intent.data is not None else ():
            rewrite = self._team_files.setdefault(name, _Rewrite())
            rewrite.project, rewrite.new = project, digest(intent.data or b"")
        return LedgerEntry(EVERYONE, project, "file", intent.path, intent.data)

    def _check_authors(self) -> None:
        for id, record in self._notes_now.items():
            require_true_author(self._session, record, self._notes_before.get(id))
        for id, rewrite in self._team_files.items():
            if id in self._notes_before and not rewrite.new:
                require_may_withdraw(self._session, id, self._notes_before[id].author)
            elif id in self._notes_now and not rewrite.old:
                self._versions.require_not_purged(id)

    def _histories(self) -> Iterator[LedgerEntry]:
        """What laptops need to know of each changed file, beyond its revisions."""
        changes, revised = self._plan.changes, defaultdict(list)
        for revision in changes.revisions:
            if revision.tree == self._cache.team.key and revision.id in self._team_records:
                revised[revision.id].append(revision.digest)
        said = {name: history for (bucket, name), history in changes.state.items() if bucket == file_versions.BUCKET}
        for name in dict.fromkeys((*self._team_files, *said, *changes.erased)):
            place = self._session.journal.place_of(file_versions.BUCKET, name)
            rewrite = self._team_files.get(name) or _Rewrite(place[1] if place else self._team_records.get(name, ""))
            new = rewrite.new or (WITHDRAWN if rewrite.old else "")
            item = self._versions.after(name, rewrite.old, new, revised[name], said.get(name, {}))
            if place or (item and name not in changes.erased):
                yield state_entry(
                    EVERYONE, rewrite.project, file_versions.BUCKET, name, None if name in changes.erased else item
                )

    def _new_projects(self) -> Iterator[LedgerEntry]:
        for owner, label in sorted(self._labels):
            if "@" in label and not self._session.journal.has(owner, projects.BUCKET, label):
                yield state_entry(owner, project_key(label), projects.BUCKET, label, True)

    def _revisions(self) -> Iterator[LedgerEntry]:
        for revision in self._plan.changes.revisions:
            named = replace(revision, member=revision.member or self._member.name)
            only_private_parts_changed = (private_parts.WITHHELD.name, revision.id) in self._plan.changes.state
            if revision.tree != self._cache.team.key:
                yield revision_entry(self._member.id, "", named)
            elif revision.id in self._team_records or not only_private_parts_changed:
                yield revision_entry(EVERYONE, self._team_project(revision.id) or "", named)

    def _rule_changes(self) -> dict[tuple[str, str], Any]:
        """The pages of the rulebook that change, or that move with their record from one tree to the other."""
        before = rulebook.load(self._plan.home.root)
        after = json.loads(self._plan.read(self._plan.home, rulebook.PATH) or b"{}")
        changed = [id for id in {**before, **after} if before.get(id) != after.get(id) or self._moves(id)]
        return {(RULES, id): after.get(id) for id in changed}

    def _moves(self, id: str) -> bool:
        return id in self._team_records and id in self._own_ids_seen

    def _buckets(self, state: dict[tuple[str, str], Any]) -> Iterator[LedgerEntry]:
        # Proposals come first: what became of one says whose the other items are.
        for (bucket, key), value in sorted(state.items(), key=lambda item: item[0][0] != proposals.BUCKET.name):
            stored = self._session.journal.place_of(bucket, key)
            if bucket == proposals.BUCKET.name and value and not stored:
                value = {**value, "request": self._with_visibility(value["request"])}
            project = None if value is None else self._team_project_of_item(bucket, key, value)
            place = None if value is None else (self._member.id, "") if project is None else (EVERYONE, project)
            changes_owner = stored and stored[0] != (place and place[0])
            leaves_its_old_place = value is None or bucket in _FOLLOW_THEIR_RECORD
            if stored and changes_owner and leaves_its_old_place:
                self._note_bucket_change(bucket, key, *stored, dropped=True)
                yield state_entry(*stored, bucket, key, None)
            if place:
                self._note_bucket_change(bucket, key, *place, dropped=False)
                yield state_entry(*place, bucket, key, value)

    def _team_project_of_item(self, bucket: str, key: str, value: Any) -> str | None:
        """The project of a bucket item that the team shares, or None if it is the member's own."""
        if bucket == proposals.BUCKET.name:
            if self._is_private(value["request"]):
                return None
            self._note_team_record(key, value.get("label", ""))
            return self._team_records[key]
        if bucket == _REJECTED_TEXTS:
            return "" if self._decides else None
        named = [self._team_project(id) for id in key.split()] if bucket in _FOLLOW_THEIR_RECORD else [None]
        return None if None in named else named[0]

    def _note_bucket_change(self, bucket: str, key: str, owner: str, project: str, *, dropped: bool) -> None:
        if owner == EVERYONE and bucket != _REJECTED_TEXTS:
            if key not in self._team_records:
                self._note_team_record(key, f"@{project}" if project else "")
            self._decides |= bucket in _REVIEWERS_BUCKETS or (dropped and bucket == proposals.BUCKET.name)

    def _log(self) -> Iterator[LedgerEntry]:
        # Where a plan does more, as when a revision ends a dispute, "reviewed" is a side effect and no decision.
        only_decides = all(logged.action in _DECISIONS for logged in self._plan.changes.log)
        for logged in self._plan.changes.log:
            named = replace(logged, member=logged.member or self._member.name)
            if logged.id in self._team_records:
                self._decides |= only_decides
                yield log_entry(EVERYONE, self._team_records[logged.id], named)
            else:
                yield log_entry(self._member.id, "", named)

    def _team_project(self, id: str) -> str | None:
        """The project of the team's record with this id, once the plan is carried out. None if there is none."""
        if id in self._own_records:
            return None
        if id not in self._team_records:
            view = self._session.view().of("memory", "page", "edge").with_retired().only_in(self._cache.team)
            if entry := self._session.catalog.get(view, id):
                self._note_team_record(id, entry.record.project)
        return self._team_records.get(id)

    def _note_team_record(self, id: str, label: str) -> None:
        self._session.projects.require_allowed(label)
        self._team_records[id] = project_key(label)

    def _with_visibility(self, request: dict[str, Any]) -> dict[str, Any]:
        """A proposal goes where its maker's own write would, whoever approves it and whatever notes they keep."""
        if request.get("id") or request.get("visibility"):
            return request
        tree, _ = placement.place(self._session, Request.checked(**{"text": "", **request}), self._plan.now)
        return {**request, "visibility": tree.visibility}

    def _is_private(self, request: dict[str, Any]) -> bool:
        """Whether a proposal is for a private note, or names one."""
        own = self._session.view().notes().only_in(self._plan.home)
        named = (request.get("id", ""), *request.get("supersedes", ()), *request.get("crystallizes", ()))
        return request.get("visibility") == "private" or any(self._session.catalog.get(own, id) for id in named)

    def _require_reviewer(self) -> None:
        self._member.require("reviewer", "decide the team's inbox or change its rules")
        if self._session.surface == "mcp":
            raise in_the_viewer()

    def _refuse_private_successor(self) -> None:
        """The others would see a memory go, for a reason that only one member can read."""
        for (bucket, id), parts in self._plan.changes.state.items():
            if bucket == private_parts.WITHHELD.name and parts and parts.get("superseded_by"):
                cause = f"{id} is the team's, and a private note can't take its place. Nothing was changed."
                raise HoldtrueError("bad_visibility", cause, 'Save the new one with visibility "team", or keep both.')


def in_the_viewer() -> HoldtrueError:
    return RoleError(
        "user_only",
        "A token acts as an agent, which can't decide the team's inbox or change its rules.",
        "A member with the role reviewer can, signed in to the workspace's viewer.",
    )


def _records(tree: Tree, path: str, data: bytes | None) -> list[Record]:
    reader = reader_for(path, tree)
    with suppress(UnreadableError):
        if reader and data and not path.startswith("raw/"):  # documents belong to no project, and are slow to read
            return [version.record for version in reader.read(tree, path, data)]
    return []
