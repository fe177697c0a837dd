"""Keeping links alive when the memory that they name gets another name."""

from dataclasses import replace

from holdtrue.core.index import names
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.graph import Graph
from holdtrue.core.session import Session
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, fold


def kept(session: Session, stored: Entry, record: Record) -> Record:
    """The next revision of a record, with its former title as an alias, and any other former name that is in use.

    An untitled memory is named by its opening words, so correcting those renames it.
    """
    old, still_known = stored.record, {fold(name) for name in (record.name, *record.aliases)}
    lost = [name for name in (old.name, *old.aliases) if fold(name) not in still_known]
    if not lost:
        return record
    in_use = _linked_as(session, stored)
    former = (name for name in lost if name == old.title or names.key(name) in in_use)
    return replace(record, aliases=as_list((*record.aliases, *former)))


def _linked_as(session: Session, entry: Entry) -> set[str]:
    arcs = Graph(session.catalog, session.view().with_retired()).around(entry.row)
    return {names.key(arc.target if arc.head and arc.head.row == entry.row else arc.subject) for arc in arcs}
