"""Importing again: which stored record each draft is a new version of, and which ones the source has dropped."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from holdtrue.content.importing import save_notes
from holdtrue.content.importing.drafts import Draft, DraftEdge, Item
from holdtrue.content.importing.intake import Intake
from holdtrue.core.index.view import Entry
from holdtrue.core.store.imported import BUCKET, ImportOrigin, fingerprint
from holdtrue.model.records import id_from
from holdtrue.model.result import Frozen
from holdtrue.model.text import fold

_ALIKE = 0.6  # the share of their words that two wordings of one record have in common
_MOST_PAIRS = 1_000_000  # past this, what was both renamed and reworded is archived and imported anew
_HEADING = re.compile(r"^[^:\n]{1,120}:\s")


class Orphan(Frozen):
    """An imported record that no draft has the id of, because its file was changed, renamed or removed."""

    entry: Entry
    origin: ImportOrigin
    file: Path


class Matching:
    def __init__(self, intake: Intake, drafts: Sequence[Draft]) -> None:
        self.ids: dict[str, str] = {}  # for each draft's id, the record's
        self.twins: set[str] = set()  # drafts that only repeat what another file says
        self._intake, self._source = intake, intake.source
        self._drafts = {draft.record.id: draft for draft in drafts}
        self._origins = BUCKET.items(intake.session.journal)
        self._moved: set[str] = set()  # files and folders that were once imported, and are now this source
        self._by_id()
        self._orphans = self._find_orphans()
        self._by_text()
        self._by_likeness()
        self._the_rest()

    def dropped(self) -> list[Orphan]:
        """What this source once gave, and no longer has."""
        return [orphan for orphan in self._orphans.values() if self._is_ours(orphan) and not orphan.origin.dropped]

    def _unmatched(self) -> list[Draft]:
        return [draft for key, draft in self._drafts.items() if key not in self.ids]

    def _by_id(self) -> None:
        self.ids = {origin.key or id: id for id, origin in self._origins.items() if (origin.key or id) in self._drafts}
        for draft in self._unmatched():  # a teammate imported it, and the record came through git
            id = draft.record.id
            if id not in self._origins and self._intake.session.catalog.get(self._intake.view, id):
                self.ids[id] = id

    def _find_orphans(self) -> dict[str, Orphan]:
        session, matched, exists = self._intake.session, set(self.ids.values()), cache(os.path.exists)
        read = {self._source.name(file): file for file in self._source.read_whole}
        orphans = {}
        for id, origin in self._origins.items():
            file = origin.path(session.project) if origin.file and id not in matched else None
            is_adrift = file and (origin.dropped or file in self._source.read_whole or not exists(file))
            has_no_file_on_record = not origin.key and id not in matched
            entry = session.catalog.get(self._intake.view, id) if is_adrift or has_no_file_on_record else None
            if entry and has_no_file_on_record:  # an earlier release kept none, but made the id from file and text
                file = read.get(entry.record.source)
                file = file if file and self._source.id(file, fold(entry.record.text)) == id else None
            if entry and file:
                orphans[id] = Orphan(entry, origin, file)
        return orphans

    def _is_ours(self, orphan: Orphan) -> bool:
        path = self._source.path
        came_by_this_path = orphan.file.is_relative_to(path) or orphan.origin.imported == str(path)
        return came_by_this_path or orphan.file in self._source.read_whole or orphan.origin.imported in self._moved

    def _pair(self, draft: Draft, orphan: Orphan) -> None:
        self.ids[draft.record.id] = orphan.entry.record.id
        del self._orphans[orphan.entry.record.id]
        if orphan.origin.imported and not os.path.exists(orphan.origin.imported):
            self._moved.add(orphan.origin.imported)

    def _by_text(self) -> None:
        saying: dict[str, list[Orphan]] = {}
        for orphan in self._orphans.values():
            if self._is_ours(orphan) or self._intake.view.applies_here(orphan.entry):
                saying.setdefault(orphan.origin.text, []).append(orphan)
        for draft in self._unmatched() if saying else ():
            if same := saying.get(fingerprint(draft.record.text)):
                same.sort(key=lambda orphan: _has_its_name(draft, orphan))
                self._pair(draft, same.pop())

    def _by_likeness(self) -> None:
        drafts = self._unmatched()
        orphans = [orphan for orphan in self._orphans.values() if not orphan.origin.dropped]
        if not 0 < len(drafts) * len(orphans) <= _MOST_PAIRS:
            return
        new_words = [_words(draft.record.text) for draft in drafts]
        pairs = []
        for orphan in orphans:
            old, is_ours = _words(orphan.entry.record.text), self._is_ours(orphan)
            applies_here = self._intake.view.applies_here(orphan.entry)  # so its file may have moved into this source
            for draft, new in zip(drafts, new_words, strict=True):
                likeness = 2 * len(old & new) / (len(old) + len(new) or 1)
                if likeness >= _ALIKE and (is_ours or (applies_here and _has_its_name(draft, orphan))):
                    pairs.append((likeness, draft, orphan))
        for _, draft, orphan in sorted(pairs, key=lambda pair: -pair[0]):
            if draft.record.id not in self.ids and orphan.entry.record.id in self._orphans:
                self._pair(draft, orphan)

    def _the_rest(self) -> None:
        """Each is new, unless the store or another rule file of this import says the same."""
        said = {_claim(self._drafts[key]): id for key, id in self.ids.items()}
        taken = set(self.ids.values())
        for draft in self._unmatched():
            key, claim = draft.record.id, _claim(draft)
            twin = (claim and said.get(claim)) or save_notes.stored_twin(self._intake, draft, taken)
            if twin and (twin in taken or self._origins.get(twin, ImportOrigin("", "")).key):
                self.twins.add(key)
            id = twin or key
            while not twin and id in self._origins:  # a record that was renamed or reworded since has kept this id
                id = id_from(id)
            self.ids[key] = said[claim] = id
            taken.add(id)
            self._orphans.pop(id, None)

    def applied_to(self, item: Item) -> Item:
        """The item with the store's ids, for itself and for what it names."""
        if isinstance(item, DraftEdge):
            subject, target = map(self.id_of, (item.edge.subject, item.edge.target))
            return replace(item, edge=replace(item.edge, subject=subject, target=target))
        if not isinstance(item, Draft):
            return item
        old = item.record
        record = replace(
            old,
            id=self.id_of(old.id),
            superseded_by=self.id_of(old.superseded_by),
            supersedes=tuple(map(self.id_of, old.supersedes)),
            links=tuple(map(self.id_of, old.links)),
        )
        return replace(item, record=record, key=old.id, is_twin=old.id in self.twins)

    def id_of(self, name: str) -> str:
        return self.ids.get(name, name)


def _claim(draft: Draft) -> str:
    """Equal for claims that say the same of the same files. Notes, which have titles, are never one."""
    return "" if draft.record.title else fold(" ".join((draft.record.text, *draft.record.when)))


def _has_its_name(draft: Draft, orphan: Orphan) -> bool:
    return bool(draft.file and draft.file.name == orphan.file.name)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", _HEADING.sub("", text).lower()))
