"""Looking through the store by eye: counts, lists, and where a record's links lead."""

from collections.abc import Callable

from holdtrue.index import browse
from holdtrue.index.entry import Entry
from holdtrue.index.names import Resolver
from holdtrue.index.search import search
from holdtrue.index.terms import terms
from holdtrue.model import limits
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import Strings, as_list, fold
from holdtrue.session import Session, operation

_TAGS = 40
_RETIRED_SEARCHED = 1_000  # of the best matches, which include active records


@frozen
class Census(Result):
    types: dict[str, int]
    tags: tuple[str, ...]
    here: int  # the memories that apply in this project

    @property
    def memories(self) -> int:
        return sum(count for type, count in self.types.items() if type != "page")


@operation
def census(session: Session) -> Census:
    """How many memories and pages hold today, and their commonest tags."""
    catalog, view = session.catalog, session.refresh()
    both = view.of("memory", "page")
    tags = tuple(browse.common_tags(catalog, both, _TAGS))
    return Census(browse.by_type(catalog, both), tags, catalog.count(view.only_here()))


@operation
def listing(
    session: Session, *, type: str = "", tags: Strings = None, retired: bool = False, skip: int = 0, limit: int = 25
) -> list[Entry]:
    """Memories and pages, newest first. With `retired`, the archived and expired ones instead."""
    view = session.refresh().of("memory", "page")
    return browse.listing(session.catalog, view, type=type, tags=as_list(tags), retired=retired, skip=skip, limit=limit)


@operation
def search_retired(session: Session, query: str, *, type: str = "", tags: Strings = None) -> list[Entry]:
    """The archived and expired records that match, which recall never gives."""
    view = session.refresh().of("memory", "page").with_retired()
    matches = search(session.catalog, view, terms(limits.check_text("query", query)), _RETIRED_SEARCHED)
    wanted = set(map(fold, as_list(tags)))
    return [
        entry
        for entry in (match.entry for match in matches)
        if view.state(entry) in ("archived", "expired")
        and type in ("", entry.record.type, entry.record.kind)
        and wanted <= set(map(fold, entry.record.tags))
    ]


@operation
def completed(session: Session, query: str) -> str:
    """The query with its last word finished as the store most often does, for searching while it is typed."""
    before, _, last = query.rpartition(" ")
    term = browse.completion(session.catalog, fold(last)) if last.isalnum() else ""
    return f"{before} {term}".strip() if term else query


@operation
def passage(session: Session, id: str) -> Entry | None:
    """A line, or a section of a raw file: recall finds them, but they have no file of their own."""
    return session.catalog.get(session.refresh().of("source", "line"), id)


@operation
def destinations(session: Session, entry: Entry) -> Callable[[str], str]:
    """Gives the id that a link in a record's text leads to, or "" if it leads nowhere."""
    resolver = Resolver(session.catalog, session.view())
    origin = resolver.node(entry.row)

    def destination(target: str) -> str:
        node = origin and resolver.named(target, origin)
        return resolver.current(node).id if node else ""

    return destination


def version(session: Session) -> object:
    """Differs whenever anything that a reader sees may have: by a write here or in any other process."""
    view = session.view()
    return view, browse.generation(session.catalog.db), browse.generation(session.journal.db)
