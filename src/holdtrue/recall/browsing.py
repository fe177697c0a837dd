"""Looking through the store by eye: counts, lists, and where a record's links lead."""

from collections.abc import Callable

from holdtrue.index import browse
from holdtrue.index.entry import Entry
from holdtrue.index.names import Resolver
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.session import Session, operation

_TAGS = 40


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
def common_tags(session: Session) -> list[str]:
    return browse.common_tags(session.catalog, session.view().of("memory", "page"), _TAGS)


@operation
def newest(session: Session, limit: int) -> list[Entry]:
    return session.catalog.newest(session.refresh().of("memory", "page"), limit)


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
