"""Looking through the store by eye: counts, lists, and where a record's links lead."""

from collections.abc import Callable

from holdtrue.core.index import browse
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.names import Resolver
from holdtrue.core.session import Session, operation

_TAGS = 40


@operation
def common_tags(session: Session) -> list[str]:
    return browse.common_tags(session.catalog, session.view().of("memory", "page"), _TAGS)


@operation
def passage(session: Session, id: str) -> Entry | None:
    """A line, or a part of a raw or instruction file: recall finds them, but they have no file of their own."""
    return session.catalog.get(session.refresh().of("source", "line", "instruction"), id)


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
