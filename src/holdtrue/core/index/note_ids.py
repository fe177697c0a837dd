"""The ids of notes that state none. Such an id comes from the note's path, and must outlive a rename.

Reading never rewrites a file, so the journal remembers where a renamed note now lies. It is known by its content.
"""

import os
from dataclasses import replace
from functools import cached_property
from typing import TypedDict

from holdtrue.core.store import markdown
from holdtrue.core.store.journal import Bucket, Journal, keyed_by_its_id
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree, Version
from holdtrue.model.records import id_from
from holdtrue.model.text import as_list


class Whereabouts(TypedDict):
    path: str
    former_titles: list[str]


BUCKET: Bucket[Whereabouts] = Bucket("note_ids", erase_if=keyed_by_its_id)  # by "tree:id"


class NoteIds:
    """Serves one batch of one tree's files. What it learns is added to `plan`."""

    def __init__(self, journal: Journal, plan: Plan, tree: Tree) -> None:
        self._journal = journal
        self._plan = plan
        self._tree = tree

    def settled(self, path: str, version: Version) -> Version:
        """The version of a record, under the id that it had before any rename."""
        implied = version.record.id
        if not version.content or implied != markdown.implied_id(self._tree, path):
            return version
        id = self._ids_by_path.get(path) or self._identify(path, version)
        if id == implied or not (whereabouts := self._whereabouts(id)):
            return version
        titles = whereabouts["former_titles"]
        # A title may come from the file's name, and in a shared tree nobody has approved the new name.
        title = titles[0] if self._tree.shared and titles else version.record.title
        aliases = as_list((*version.record.aliases, *(former for former in titles if former != title)))
        return replace(version, record=replace(version.record, id=id, title=title, aliases=aliases))

    def _identify(self, path: str, version: Version) -> str:
        id = version.record.id
        if self._path_of(id) == path:
            return id
        for renamed in self._ids_by_digest.get(version.digest, ()):
            if not self._exists(former_path := self._path_of(renamed)):
                self._note(renamed, path, markdown.version(self._tree, former_path, version.content).record.title)
                return renamed
        while self._exists(self._path_of(id)):  # the note that was here before has taken this id with it
            id = id_from(id)
        if id != version.record.id or self._whereabouts(id):
            self._note(id, path, "")
        return id

    def _note(self, id: str, path: str, former_title: str) -> None:
        titles = known["former_titles"] if (known := self._whereabouts(id)) else []
        if known:
            self._ids_by_path.pop(known["path"], None)
        whereabouts = Whereabouts(path=path, former_titles=list(as_list((*titles, former_title))))
        BUCKET.put(self._plan, f"{self._tree.key}:{id}", whereabouts)

    def _whereabouts(self, id: str) -> Whereabouts | None:
        return BUCKET.get(self._journal, f"{self._tree.key}:{id}", self._plan)

    def _path_of(self, id: str) -> str:
        """Where a record was last seen, or "" if never."""
        if whereabouts := self._whereabouts(id):
            return whereabouts["path"]
        return latest.path if (latest := self._journal.latest(id, self._tree.key)) else ""

    def _exists(self, path: str) -> bool:
        return bool(path) and os.path.lexists(self._tree.root / path)

    @cached_property
    def _ids_by_path(self) -> dict[str, str]:
        places = ((*key.rpartition(":"), known) for key, known in BUCKET.items(self._journal).items())
        return {known["path"]: id for tree, _, id, known in places if tree == self._tree.key}

    @cached_property
    def _ids_by_digest(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id, digest in self._journal.digests(self._tree.key):
            found.setdefault(digest, []).append(id)
        return found
