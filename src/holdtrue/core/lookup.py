"""Finding a record by what a person would type for it: its id or the start of that, or its title as displayed."""

import re
from typing import TYPE_CHECKING

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import rulebook
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.limits import SHORTEST_ID_PREFIX
from holdtrue.model.records import is_random_id
from holdtrue.model.text import fold

if TYPE_CHECKING:
    from holdtrue.core.store.plan import Plan

_NAMED = 5  # in an error
_CUT = re.compile(r"\s*(?:…|\.\.\.)$")


def find(session: Session, name: str, view: View | None = None) -> Entry | None:
    """The memory or page with this id, or else the only one with this title or id prefix, in whatever state."""
    view = view or session.view().notes().with_quarantined()
    entry = session.catalog.get(view, name.strip())
    if not entry:
        titled = [e for e in session.catalog.titled(view, name) if e.trust != "quarantined"]
        best = [e for e in titled if view.applies_here(e) and not e.record.archived] or titled
        entry = best[0] if len(best) == 1 else None
        if not titled:
            entry = _loosely(session.catalog, view, name)
    has_moved = entry and session.library.recheck([entry]) and not session.catalog.first(view, [entry.row], 1)
    return find(session, name, view) if has_moved else entry


def require(session: Session, name: str) -> Entry:
    if entry := find(session, name):
        return entry
    if name.startswith("lm_"):
        raise HoldtrueError("not_a_memory", f"{shown(name)} is a line.", "Change it with `holdtrue lines`.")
    refuse_instruction(session, name)
    raise HoldtrueError("not_found", f"No memory has the id {shown(name)}.", "Find its id with `recall`.")


def refuse_instruction(session: Session, id: str) -> None:
    if part := session.catalog.get(session.view().of("instruction"), id.strip()):
        raise HoldtrueError("not_a_memory", f"{shown(id)} is a part of {part.path}.", "Edit that file.")


def require_changeable(session: Session, plan: "Plan", entry: Entry) -> None:
    """Refuse a change to a record that is not approved, or an agent's change to one that has rules."""
    id = entry.record.id
    if entry.record.enforce or rulebook.carriers(plan.rules_in_force(), id):
        session.require_user(f"change {id}, which carries enforced rules")
    overrules_a_teammate = entry.trust == "change_rejected" and session.actor == "user"
    if entry.trust != "trusted" and not overrules_a_teammate:
        raise HoldtrueError(
            "not_approved",
            f"The file of {id} came through git and is not approved.",
            "The user can approve or reject it with `holdtrue review`.",
        )


def _loosely(catalog: Catalog, view: View, name: str) -> Entry | None:
    """The one memory or page that a name means, where it is no whole id and no given title. Refuses one of many."""
    view = view.of(*(kind for kind in view.kinds if kind in ("memory", "page")))
    if not view.kinds:
        return None
    as_id = name.strip().removeprefix("[").removesuffix("]").lower()  # a brief gives ids in brackets
    found = _by_prefix(catalog, view, as_id) or _by_displayed_title(catalog, view, name)
    ids = list(dict.fromkeys(entry.record.id for entry in found))
    if len(ids) > 1:
        listed = ", ".join(ids[:_NAMED]) + (", …" if len(ids) > _NAMED else "")
        raise HoldtrueError("ambiguous", f"{shown(name)} could mean {listed}.", "Give the whole id.")
    return catalog.get(view, ids[0]) if ids else None


def spelt_out(catalog: Catalog, view: View, name: str) -> str:
    """The end of a link, with the start of an id or a title that was cut short replaced by the whole id.

    Any other name stays, since it may be that of a page yet to be written.
    """
    if _CUT.search(name):
        found = _by_displayed_title(catalog, view, name)
    else:
        found = [entry for entry in _by_prefix(catalog, view, name) if is_random_id(entry.record.id)]
    ids = {entry.record.id for entry in found}
    return ids.pop() if len(ids) == 1 and not catalog.titled(view, name) else name


def _by_prefix(catalog: Catalog, view: View, prefix: str) -> list[Entry]:
    if len(prefix) < SHORTEST_ID_PREFIX:
        return []
    return list(catalog.select(view, "r.id BETWEEN ?1 AND ?1 || char(1114111)", (prefix,), limit=_NAMED + 1))


def _by_displayed_title(catalog: Catalog, view: View, name: str) -> list[Entry]:
    """A memory without a title is displayed by its opening words, and a long title is cut short."""
    wanted, is_cut = fold(_CUT.sub("", name)).rstrip("."), bool(_CUT.search(name))
    if not wanted:
        return []
    word = max(re.findall(r"[a-z0-9]+", wanted), key=len, default="")
    candidates = catalog.select(view, "r.data LIKE ?", (f"%{word}%",))

    def fits(entry: Entry) -> bool:
        title = fold(entry.record.name)
        is_derived = not entry.record.title and _CUT.sub("", title) == wanted
        return is_derived or (is_cut and title.startswith(wanted))

    found = [*filter(fits, candidates)] or [entry for entry in catalog.saying(view, name) if not entry.record.title]
    trusted = [entry for entry in found if entry.trust != "quarantined"]
    return [entry for entry in trusted if view.applies_here(entry) and not entry.record.archived] or trusted
