"""A shared file must not name a private record, so a link from the one to the other is kept in the home."""

from dataclasses import replace

from holdtrue.graph.edges import plan_edge, resolve
from holdtrue.index.entry import Entry
from holdtrue.model.records import Record
from holdtrue.session import Session
from holdtrue.store.plan import Plan
from holdtrue.store.wikilinks import wiki_target


def private_target(session: Session, link: str) -> Entry | None:
    entry = resolve(session, name) if (name := wiki_target(link)) else None
    return entry if entry and not entry.tree.shared else None


def kept_home(session: Session, plan: Plan, record: Record) -> Record:
    """The record as a shared tree may hold it. Its `links` to private records become private edges in `plan`."""
    shared = []
    for link in record.links:
        if not (target := private_target(session, link)):
            shared.append(link)
        elif target.record.id != record.id:
            plan_edge(session, plan, record.id, target.record.id, visibility="private")
    return replace(record, links=tuple(shared))
