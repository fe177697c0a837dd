"""One request: what was asked, and the ways to answer it."""

import math
import os
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

from jinja2 import Environment
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from holdtrue.content.pages.render import segment
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import rulebook
from holdtrue.core.store.files import unix_lines
from holdtrue.core.store.projects import Project, project_key
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, shown, unexpected
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest
from holdtrue.retrieval import browsing
from holdtrue.writing.inbox import review
from holdtrue.writing.undo import Undo

_STEPS_KEPT = 50
T = TypeVar("T")
_FORM_BYTES = 4 * limits.NOTE_FILE_BYTES  # a whole file, percent-encoded
PROJECT_COOKIE = "holdtrue_project"
_LABEL_CHARS = 300
_STATUSES = {
    "not_the_author": 403,
    "not_found": 404,
    "outdated": 409,
    "internal": 500,
    "busy": 503,
    "role_too_low": 403,
    "database_unavailable": 503,
}


class Rights:
    """What a reader may do, so that no page offers more. On a laptop that is everything."""

    def has(self, role: str) -> bool:
        """Whether they have one of a workspace's roles, or a higher one."""
        return True

    def may_change(self, entry: Entry) -> bool:
        is_approved = entry.trust in ("trusted", "change_rejected")
        return is_approved and (not entry.tree.shared or self.has("reviewer" if entry.record.enforce else "writer"))

    def may_move(self, entry: Entry) -> bool:
        """Whether they may change who sees it."""
        return self.may_change(entry)


@dataclass(slots=True)
class FormStep:
    """What to tell the reader of a change, and how to take it back."""

    address: str  # where the form led, and where a repeat of it leads
    notice: str
    rules: str  # what it put in force or released, as sentences
    tone: str  # good or warn
    undo: Undo | None
    undone_address: str
    opens: str  # the address of what it made, if that is another page


@dataclass(slots=True)
class Site:
    """What one reader's requests share."""

    session: Session
    root: str
    templates: Environment
    steps: dict[str, FormStep] = field(default_factory=dict)  # the latest, by `Visit.form_key`
    rights: Rights = field(default_factory=Rights)
    results: dict[str, tuple[object, float, Any]] = field(default_factory=dict)  # see `Visit.kept`
    _own: dict[type, Any] = field(default_factory=dict)

    def own(self, kind: type[T]) -> T:
        """This reader's one instance of a class that keeps itself up to date."""
        instance: T = self._own.setdefault(kind, kind())
        return instance


class Visit(Frozen):
    site: Site
    session: Session
    values: dict[str, str]  # from the path, and the form or the query
    chosen: str = ""  # the label of the project that the reader has chosen, if any
    undo: Undo | None = None  # of a POST: what it has written so far
    rules_before: frozenset[tuple[str, str]] = frozenset()  # of a POST: those in force as it began

    @property
    def form_key(self) -> str:
        """The same for a repeat of this form. Each showing of a form has its own `once`."""
        return digest(repr(sorted(self.values.items())))[:16] if self["once"] else self.once()

    def once(self) -> str:
        return secrets.token_hex(8)

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str, default: int = 1) -> int:
        text = self[name] or str(default)
        if not (text.isascii() and text.isdecimal() and len(text) < 8 and int(text)):
            raise HoldtrueError("bad_number", f"The {name} is {shown(text)}.", "Give a whole number from 1.")
        return int(text)

    def paged(self, items: Sequence[T], size: int) -> tuple[Sequence[T], int, bool]:
        """The page that was asked for, or the last if that lies past the end; its number; and whether more follow."""
        last = max(1, math.ceil(len(items) / size))
        number = min(self.number("page"), last)
        return items[(number - 1) * size : number * size], number, number < last

    def kept(self, name: str, compute: Callable[[], T], *, seconds: float = float("inf")) -> T:
        """A result that takes a pass over the store, kept until the store changes, or for `seconds`."""
        version, at, value = self.site.results.get(name, (None, 0.0, None))
        if version != (now := browsing.version(self.session)) or time.monotonic() - at > seconds:
            value = compute()
            self.site.results[name] = now, time.monotonic(), value
        result: T = value
        return result

    def find(self, id: str) -> Entry | None:
        return lookup.find(self.session, id)

    def narrowed(self) -> "Visit":
        """For a page that lists records: without other projects', if one is chosen."""
        return replace(self, session=self.session.within(self.session.project, narrowed=bool(self.chosen)))

    def project_of(self, label: str) -> Project:
        """The project that a `project` field means. One that is not on this machine has no checkout."""
        key, name = project_key(label), label.partition("@")[0]
        if (here := self.session.project) and "@" in label and here.owns(label):
            return here
        return self.session.projects.named(label) or Project(key, name, Path(os.devnull, key), (key,))

    def waiting(self) -> int:
        """How much is in the inbox. A change to the project's settings reaches it without touching the index."""
        visit = self.narrowed()
        return visit.kept("waiting", lambda: review.count(visit.session, visit.session.view()), seconds=5)

    def page(self, template: str, error: HoldtrueError | None = None, /, **values: object) -> Response:
        """A page, headed by `error` if there is one."""
        waiting, shares, project, whose = 0, False, "", "Team workspace" if self.session.member else "Your memory"
        if template != "error.html":  # which has to render when the store can't be read
            waiting, project = self.waiting(), self.session.project.name if self.session.project else whose
            shares = any(tree.shared for tree in self.session.trees())
        frame = {"site": "Holdtrue", "root": self.site.root, "visit": self, "waiting": waiting, "project": project}
        frame |= {"rights": self.site.rights, "shares": shares, "is_workspace": bool(self.session.member)}
        html = self.site.templates.get_template(template).render(**frame, error=error, **values)
        return HTMLResponse(html.encode(errors="replace"), _STATUSES.get(error.code, 400) if error else 200)

    def address(self, path: str, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.site.root}{path}{'?' if given else ''}{given}"

    def address_of(self, id: str, **query: object) -> str:
        """The address of a memory's page."""
        return self.address(f"/memory/{segment(id)}", **query)

    def redirect(self, path: str, **query: object) -> Response:
        return RedirectResponse(self.address(path, **query), 303)

    def done(
        self, address: str, outcome: str, notice: str, tone: str = "good", *, undone: str = "", opens: str = ""
    ) -> Response:
        """After a change, go to `address`, which shows the notice and any change of rules, and offers undo.

        Undo leads to `undone`, if that is given. `opens` is the address of what the change made.
        """
        key, rules, said = self.form_key, _rules(self.session), ""
        for heading, changed in (("In force", rules - self.rules_before), ("Released", self.rules_before - rules)):
            said += f" {heading}: {'; '.join(sorted({rule for _, rule in changed}))}." if changed else ""
        with_notice = f"{address}{'&' if '?' in address else '?'}{urlencode({'done': outcome, 'step': key})}"
        steps = self.site.steps
        steps[key] = FormStep(with_notice, notice, said, tone, self.undo or None, undone or address, opens)
        if len(steps) > _STEPS_KEPT:
            del steps[next(iter(steps))]
        return RedirectResponse(with_notice, 303)


Handler = Callable[[Visit], Response]
H = TypeVar("H", bound=Handler)


class Routes(list[Route]):
    """A module's routes. Handlers run one at a time, off the event loop, and only a POST may change anything."""

    def __init__(self, *, slow: bool = False) -> None:
        """`slow` handlers have a session of their own, so that other pages never wait for them."""
        self._site = "slow_site" if slow else "site"

    def get(self, path: str) -> Callable[[H], H]:
        return partial(self._add, path, "GET")

    def post(self, path: str) -> Callable[[H], H]:
        return partial(self._add, path, "POST")

    def _add(self, path: str, method: str, handler: H) -> H:
        self.append(_route(path, handler, method, self._site))
        return handler


def _route(path: str, handler: Handler, method: str, lane: str = "site") -> Route:
    async def endpoint(request: Request) -> Response:
        # A workspace has a site for each member, and hands it over with the request.
        site: Site = request.scope.get("site") or getattr(request.app.state, lane)
        visit = Visit(site, site.session, {})
        try:
            given = await _form(request) if method == "POST" else dict(request.query_params)
            chosen = request.query_params.get("project", unquote(request.cookies.get(PROJECT_COOKIE, "")))
            undo = Undo() if method == "POST" else None
            visit = Visit(site, site.session, {**given, **request.path_params}, chosen[:_LABEL_CHARS], undo)
            response = await run_in_threadpool(_answer, site.session, handler, visit)
            if "project" in request.query_params:
                response.set_cookie(PROJECT_COOKIE, quote(visit.chosen), path=site.root or "/", httponly=True)
            return response
        except HoldtrueError as error:
            return visit.page("error.html", error)
        except Exception as error:
            if os.environ.get("HOLDTRUE_DEBUG"):
                raise
            return visit.page("error.html", unexpected(error))

    return Route(path, endpoint, methods=[method])


@operation
def _answer(session: Session, handler: Handler, visit: Visit) -> Response:
    """The project is found once for the whole request. A form that is sent again leads where it led before."""
    session = session.at(None)
    if visit.chosen:
        session = session.within(replace(visit, session=session).project_of(visit.chosen))
    if visit.undo is None:
        return handler(replace(visit, session=session))
    if step := visit.site.steps.get(visit.form_key):
        return RedirectResponse(step.address, 303)
    return handler(replace(visit, session=visit.undo.watching(session), rules_before=_rules(session)))


def _rules(session: Session) -> frozenset[tuple[str, str]]:
    """Each rule in force, with the id of what carries it. A damaged rule book is for the overview to report."""
    with suppress(HoldtrueError):
        return frozenset((id, rule) for id, entry in rulebook.load(session.home).items() for rule in entry["rules"])
    return frozenset()


async def _form(request: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _FORM_BYTES:
            raise HoldtrueError("too_large", f"The form is over {_FORM_BYTES:,} bytes.", "Go back and shorten it.")
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return {name: unix_lines(value) for name, value in fields}


def _no_such_page(visit: Visit) -> Response:
    raise HoldtrueError("not_found", "There is no such page.", "Choose one from the menu.")


not_found = _route("/{rest:path}", _no_such_page, "GET")
