"""Writing a new memory, private note or proposal. Whatever stops it is shown in the form, with what was typed."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.trees import team_trees
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPES
from holdtrue.surfaces.web.routes import browse
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing import forms
from holdtrue.writing.remember import propose, remember
from holdtrue.writing.request import Remembered, Request

routes = Routes()
_PROPOSAL = "proposal"  # an audience that is the team, once a reviewer agrees
_SAVED = {"private": "Saved. Only you see it.", "project": "Saved in the repository.", "team": "Saved for the team."}


@routes.get("/new")
def form(visit: Visit, error: HoldtrueError | None = None, stopped: Remembered | None = None) -> Response:
    session = visit.session
    rivals = _rivals(session, stopped) if stopped else []
    listed = [each.project for each in browse.known(visit) if session.member or each.project.root.is_dir()]
    return visit.page(
        "new.html",
        error,
        types=TYPES,
        audiences=_audiences(visit),
        projects={project.label: project for project in listed},
        stopped=stopped and stopped.action,
        rivals=rivals,
        may_replace=visit["audience"] == _PROPOSAL or all(map(visit.site.rights.may_change, rivals)),
    )


@routes.post("/new")
def save(visit: Visit) -> Response:
    try:
        session = _in_its_project(visit)
        with session.locked():
            options = _options(visit, session)
            unwatched = visit.site.session.within(session.project)  # a trial is nothing to undo
            reply = remember(unwatched, visit["text"], dry_run=True, **options)
            if not reply.ok or (reply.action == "updated" and "id" not in options):
                return form(visit, stopped=reply)
            binds_the_team = options["enforce"] and reply.visibility == "team"
            waits = visit["audience"] == _PROPOSAL or (binds_the_team and not visit.site.rights.has("reviewer"))
            reply = _propose(session, visit["text"], options) if waits else remember(session, visit["text"], **options)
    except HoldtrueError as error:
        return form(visit, error)
    notice = "Proposed. A reviewer decides it." if waits else _SAVED[reply.visibility]
    if reply.redacted:
        notice += " Secrets or addresses in it were replaced by placeholders."
    address = visit.address("/inbox", id=reply.id) if waits else visit.address_of(reply.id)
    tone = "warn" if reply.possible_contradictions else "good"
    visit = replace(visit, undo=None) if waits else visit  # only a reviewer takes a proposal out of the inbox
    return visit.done(address, reply.action, notice, tone, undone=visit.address("/new"))


def _audiences(visit: Visit) -> dict[str, str]:
    """The first is the default."""
    session, private = visit.session, {"private": "Only me"}
    if session.member:
        proposal = {_PROPOSAL: "The team, once a reviewer agrees"}
        writers = {"": "The team, unless it is about me", **private, "team": "The team"}
        return (writers if visit.site.rights.has("writer") else private) | proposal
    team = {"team": "My team"} if team_trees(session.home) else {}
    if any(tree.project for tree in session.trees()):
        return {"": "The repository, unless it is about me", **private, "project": "The repository", **team}
    return private | team


def _in_its_project(visit: Visit) -> Session:
    session, label = visit.session, visit["new_project"].strip() or visit["applies_to"]
    if not label:
        return session.within(None)
    return session.at(label if session.member else visit.project_of(label).root)


def _options(visit: Visit, session: Session) -> dict[str, Any]:
    """A memory that it revises or replaces must still be as the form showed it."""
    options: dict[str, Any] = {
        **{name: visit[name] for name in ("title", "type", "review_after", "expires_at")},
        "scope": "project" if session.project else "user",
        "visibility": "team" if visit["audience"] == _PROPOSAL else visit["audience"],
        "tags": forms.parse_tags(visit["tags"]),
        "when": visit["when"].splitlines(),
        "enforce": visit["enforce"].strip().splitlines() or None,
        "force": bool(visit["force"]),
    }
    session.refresh()
    for name in ("id", "supersedes"):
        if shown := visit[name].split():
            options[name] = ",".join(forms.as_seen(session, *each.partition(":")[::2]).record.id for each in shown)
    return options


def _propose(session: Session, text: str, options: dict[str, Any]) -> Remembered:
    with session.writing() as plan:
        request = Request.checked(text, **options).redacted(plan.redactor(session.tree("team")))
        return propose(session, plan, request, "member", plan.redacted)


def _rivals(session: Session, stopped: Remembered) -> list[Entry]:
    ids = [each.id for each in (*stopped.duplicate_candidates, *stopped.conflict_candidates)] or [stopped.id]
    return [entry for id in ids if (entry := lookup.find(session, id))]
