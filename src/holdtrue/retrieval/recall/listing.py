"""`list`: the memories as a plain list, newest first."""

from dataclasses import field

from holdtrue.core.index import browse
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.places import Filter
from holdtrue.core.session import Folder, Session, operation
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.frozen import frozen
from holdtrue.model.records import TYPES
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list


@frozen(kw_only=True)
class Listed(Result):
    id: str
    title: str
    type: str
    project: str  # its name, or "" for what applies everywhere
    visibility: str
    tags: tuple[str, ...]
    state: str
    updated_at: str


@frozen
class Listing(Result):
    items: tuple[Listed, ...] = field(metadata=ALWAYS)
    has_more: bool = False


@operation
def list_memories(
    session: Session,
    *,
    type: str | None = None,
    tags: Strings = None,
    archived: bool = False,
    all_projects: bool = False,
    limit: int = 50,
    offset: int = 0,
    project: Folder | None = None,
) -> Listing:
    """The memories that apply here, newest first; outside a project, all. `archived` lists what has left recall."""
    if limit < 1 or offset < 0:
        raise HoldtrueError("bad_limit", "The limit is under 1, or the offset under 0.", "Correct it, or leave it out.")
    type = one_of("type", type, (*TYPES, "page")) if type else ""
    view = session.at(project).refresh().of("page" if type == "page" else "memory")
    view = view.only_here() if view.project and not all_projects else view
    wanted = Filter(tuple(tag.removeprefix("#") for tag in as_list(tags)), "" if type == "page" else type)
    shown = view.with_retired() if archived else view
    found = browse.newest(session.catalog, shown, wanted, offset, limit + 1, only_retired=archived)
    return Listing(tuple(_listed(view, entry) for entry in found[:limit]), len(found) > limit)


def _listed(view: View, entry: Entry) -> Listed:
    record = entry.record
    return Listed(
        id=record.id,
        title=record.name,
        type=record.type or record.kind,
        project=record.project.partition("@")[0],
        visibility=record.visibility,
        tags=record.tags,
        state=view.state(entry),
        updated_at=record.updated_at,
    )
