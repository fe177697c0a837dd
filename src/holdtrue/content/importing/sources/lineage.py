"""Turning the names by which a source's records refer to each other into ids."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from holdtrue.content.importing.items import Caveat, Draft, Item
from holdtrue.core.index.names import key
from holdtrue.core.store.wikilinks import wiki_target
from holdtrue.model.text import as_list


def directory(drafts: list[Draft]) -> dict[str, str]:
    """The id that each name means, by `key`. An id beats a file name, that a title, and that an alias."""
    ids = {key(alias): draft.record.id for draft in drafts for alias in draft.record.aliases}
    ids |= {key(draft.record.title): draft.record.id for draft in drafts}
    ids |= {key(draft.origin): draft.record.id for draft in drafts}
    return ids | {key(draft.record.id): draft.record.id for draft in drafts}


def connect(items: Iterable[Item]) -> Iterator[Item]:
    """The items with supersession recorded both ways, by id, and whatever was superseded archived."""
    drafts = []
    for item in items:
        if isinstance(item, Draft):
            drafts.append(item)
        else:
            yield item
    ids = directory(drafts) if any(d.record.supersedes or d.record.superseded_by for d in drafts) else {}
    successors: dict[str, str] = {}
    for draft in drafts:
        record = draft.record
        for name in filter(None, (*record.supersedes, record.superseded_by)):
            other = ids.get(key(wiki_target(name)), record.id)
            if other == record.id:
                yield Caveat(draft.origin, f"Its lineage names {name[:80]}, which is not in this import.")
            elif name == record.superseded_by:
                successors[record.id] = other
            else:
                successors.setdefault(other, record.id)
    yield from _with_lineage(drafts, successors)


def _with_lineage(drafts: list[Draft], successors: dict[str, str]) -> Iterator[Draft]:
    born = {draft.record.id: draft.record.date_captured for draft in drafts}
    predecessors: dict[str, list[str]] = {}
    for earlier, later in successors.items():
        predecessors.setdefault(later, []).append(earlier)
    for draft in drafts:
        record = draft.record
        if not (record.supersedes or record.superseded_by or record.id in successors or record.id in predecessors):
            yield draft
            continue
        record = replace(record, supersedes=as_list(predecessors.get(record.id)), superseded_by="")
        if successor := successors.get(record.id):
            record = record.archive(max(born[successor], record.date_captured), successor)
        yield replace(draft, record=record)
