"""Choosing a memory to merge with, and merging the two."""

from starlette.responses import Response

from holdtrue.content import graph
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.retrieval import browsing
from holdtrue.surfaces.web.routes.changes import saved
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing import forget

routes = Routes()


@routes.get("/memory/{id}/merge")
def merge_form(visit: Visit, error: HoldtrueError | None = None) -> Response:
    session = visit.session
    shown = graph.show(session, visit["id"])
    kept = lookup.require(session, shown.id)
    if not visit["other"]:
        return _choice(visit, kept, [one.id for one in shown.similar])
    dropped = lookup.require(session, visit["other"])
    publishes = forget.publishes(kept, dropped)
    both = kept.record.text if publishes else "\n\n".join(dict.fromkeys((kept.record.text, dropped.record.text)))
    return visit.page(
        "merge.html",
        error,
        kept=kept,
        dropped=dropped,
        text=visit["text"] if error else both,
        # A refused form stays bound to what its text was written from, and so does one that Back brings up.
        versions=(visit["version"] or kept.digest, visit["other_version"] or dropped.digest),
        publishes=publishes,
        losses=forget.losses(session, kept, dropped),
        view=session.view(),
    )


@routes.post("/memory/{id}/merge")
def merge(visit: Visit) -> Response:
    kept, dropped = (visit["id"], visit["version"]), (visit["other"], visit["other_version"])
    try:
        result = forget.merge(visit.session, kept, dropped, visit["text"])
    except HoldtrueError as error:
        return merge_form(visit, error)
    other = lookup.require(visit.session, visit["other"]).record.name
    return saved(visit, result, "merged", f"Merged “{other}” into this. It is archived, and its links lead here.")


def _choice(visit: Visit, kept: Entry, similar: list[str]) -> Response:
    session, number, ids, more = visit.session, visit.number("page"), similar, False
    if visit["q"].strip():
        found = browsing.search(session, visit["q"], page=number)
        ids, more = [*(item.id for item in found.answers), *(entry.record.id for entry in found.others)], found.has_more
    candidates = [entry for id in ids if id != kept.record.id and (entry := lookup.find(session, id))]
    candidates = list(filter(visit.site.rights.may_change, candidates))
    return visit.page("merge_choice.html", entry=kept, candidates=candidates, number=number, more=more)
