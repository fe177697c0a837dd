"""What `remember` takes and what it answers. Python, MCP and the command line all read the options from here.

To add one, declare it in `Options`, give it a field in `Request`, and a meaning in `revise`.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, TypedDict, TypeVar, get_args

from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.index.past_work import Trial
from holdtrue.core.session import Session
from holdtrue.core.store.projects import project_key
from holdtrue.core.store.secrets import Redactor
from holdtrue.guard.rules import parse_rule
from holdtrue.model import citations, dates, limits
from holdtrue.model.cues import cue_list
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.records import SCOPES, TYPE_ALIASES, TYPES, VISIBILITIES, Record
from holdtrue.model.result import Candidate, Result
from holdtrue.model.text import Strings, as_list, one_line

F = TypeVar("F", bound=Callable[..., Any])
Text = str | None

NONE = "none"  # clears a date, the cues or the evidence, in a revision
_BETWEEN_RULES = r"(?i),(?=(?:[^,:]*\s)?(?:command|write|read)\s*(?:[:,]|$))"  # a comma, where a rule follows it

EXCERPT = 200
_CHOICES = {"type": (*TYPES, *TYPE_ALIASES), "scope": SCOPES, "visibility": VISIBILITIES}
_FREE_TEXT = ("text", "title", "tags", "aliases", "links", "enforce", "when", "evidence", "source")


class Options(TypedDict, total=False):
    """Each option's type, its help and, where the name doesn't say it, what its value is called."""

    id: Annotated[Text, "Revise this memory."]
    title: Annotated[Text, "An existing title revises that memory."]
    type: Annotated[Text, "preference, decision, fact, procedure, project or note."]
    scope: Annotated[Text, "user or project."]
    visibility: Annotated[Text, "private, project or team."]
    tags: Annotated[Strings, "Comma-separated, or repeated."]
    aliases: Annotated[Strings, "Other names that should find it."]
    links: Annotated[Strings, "Ids or titles of related memories."]
    supersedes: Annotated[Strings, "Archive these memories in its favour."]
    crystallizes: Annotated[Strings, "The memories that this principle sums up."]
    review_after: Annotated[Text, "Ask for a review from this day on; `none` clears it.", "DATE"]
    expires_at: Annotated[Text, "The last day on which it holds; `none` clears it.", "DATE"]
    enforce: Annotated[Strings, 'Such as "deny write: db/**". "" clears the rules.', "RULE"]
    when: Annotated[
        Strings,
        'One cue: a phrase, "command: ...", "error: ...", "path: ..." or "never". Repeatable; `none` clears them.',
        "CUE",
    ]
    evidence: Annotated[Strings, "Lines that make it true, such as src/net.py:14-30. `none` clears them.", "PLACE"]
    learned: Annotated[bool, "An agent found this out by itself."]
    force: Annotated[bool, "Save it despite a duplicate or a conflict. With --id: it and what it disputes both hold."]


class Option(NamedTuple):
    name: str
    type: Any
    help: str
    metavar: str | None = None

    @property
    def is_list(self) -> bool:
        return bool(self.type == Strings)

    @property
    def is_flag(self) -> bool:
        return self.type is bool


OPTIONS = {name: Option(name, *get_args(declared)) for name, declared in Options.__annotations__.items()}
_LISTS = {name for name, option in OPTIONS.items() if option.is_list}


def spelt_out(text: tuple[Any, Any] = (Text, None), words: Any = Strings) -> Callable[[F], F]:
    """Show each option in place of `**options` to whatever reads the function's signature, such as `help`.

    A surface may give its own type and default for text, and its own type for lists.
    """

    def parameter(option: Option) -> Parameter:
        annotation, default = (bool, False) if option.is_flag else (words, None) if option.is_list else text
        return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    def decorate(function: F) -> F:
        *own, _ = signature(function).parameters.values()
        leading = [each for each in own if each.kind is not Parameter.KEYWORD_ONLY]
        parameters = [*leading, *map(parameter, OPTIONS.values()), *own[len(leading) :]]
        function.__dict__["__signature__"] = signature(function).replace(parameters=parameters)
        return function

    return decorate


class Request(Result, kw_only=True):
    """Empty fields were not given. For `enforce`, None is not given and () clears the rules."""

    text: str
    id: str = ""
    title: str = ""
    type: str = ""
    scope: str = ""
    visibility: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    crystallizes: tuple[str, ...] = ()
    review_after: str = ""
    expires_at: str = ""
    enforce: tuple[str, ...] | None = None
    when: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    source: str = ""
    author: str = ""  # the member of a workspace who proposed it
    learned: bool = False
    force: bool = False

    @classmethod
    def checked(cls, text: str = "", enforce: Strings = None, **given: Any) -> "Request":
        """Refuse what is malformed or too large, and put the rest in its usual form."""
        values = {key: _as_text(key, value) for key, value in given.items() if value}
        text, enforce = _as_text("text", text), None if enforce is None else _as_text("enforce", enforce)
        if not text.strip() and not given.get("id"):
            raise HoldtrueError("empty_text", "There is nothing to remember.", "Give the memory as `text`.")
        for key, value in values.items():
            if key in _LISTS:
                values[key] = limits.check_list(key, cue_list(value) if key == "when" else as_list(value))
            elif key in ("review_after", "expires_at"):
                values[key] = NONE if str(value).lower() == NONE else dates.argument(key, str(value))
            elif key in _CHOICES:
                values[key] = one_of(key, value, _CHOICES[key])
            elif isinstance(value, str):
                values[key] = limits.check_title(one_line(value)) if key == "title" else limits.check_text(key, value)
        if "evidence" in values:
            values["evidence"] = citations.checked(values["evidence"])
        if "tags" in values:
            values["tags"] = as_list(tag.removeprefix("#") for tag in values["tags"])
        if values.get("type") in TYPE_ALIASES:
            values["type"], implied = TYPE_ALIASES[values["type"]]
            values.setdefault("scope", implied)
        return cls(text=limits.check_text("text", text), enforce=_rules(enforce), **values)

    def redacted(self, redactor: Redactor) -> "Request":
        return replace(self, **{key: redactor.value(getattr(self, key)) for key in _FREE_TEXT})


def _as_text(key: str, value: Any) -> Any:
    """Python callers can pass anything. A date may be a `date`, and a list any iterable of text."""
    if isinstance(value, str) or key in ("learned", "force", "review_after", "expires_at"):
        return value
    items = list(value) if key in _LISTS and isinstance(value, Iterable) else [None]
    if all(isinstance(item, str) for item in items):
        return items
    wanted = "text, or a list of text" if key in _LISTS else "text"
    raise HoldtrueError("bad_argument", f"`{key}` can't be {shown(value)}.", f"Give it as {wanted}.")


def _rules(enforce: Strings) -> tuple[str, ...] | None:
    if enforce is None:
        return None
    rules = re.split(_BETWEEN_RULES, enforce) if isinstance(enforce, str) else enforce
    return as_list("{} {}: {}".format(*parse_rule(rule)) for rule in limits.check_list("rules", as_list(rules)))


def revise(session: Session, old: Record, request: Request, now: str) -> Record:
    """The next revision of a memory, or the first of a blank one. Writing one counts as reviewing it."""
    if request.visibility not in ("", old.visibility) and not (request.learned and old.unreviewed):
        raise HoldtrueError("bad_visibility", f"{old.id} is {old.visibility}.", "Move it with `set-visibility`.")
    project = old.project
    is_inherited = session.project and project_key(project) in session.project.inherited  # other projects see it too
    if request.scope in ("user", "global") or (request.scope and (not project or is_inherited)):
        check_scope(session, request.scope, old.visibility)
        project = session.project.label if request.scope == "project" and session.project else ""
    renamed = bool(old.title and request.title and request.title.casefold() != old.title.casefold())
    dispute = old.review_note if rivals_in(old.review_note) else ""  # a new tag settles none
    old = reviewed(old, now)
    return replace(
        old,
        review_note=dispute,
        text=request.text if request.text.strip() else old.text,
        title=request.title or old.title,
        type=request.type or old.type,
        scope="project" if project else "user",
        project=project,
        tags=request.tags or old.tags,
        aliases=as_list((*old.aliases, *request.aliases, old.title if renamed else "")),
        links=as_list((*old.links, *request.links)),
        source=request.source or old.source,
        review_after=(request.review_after or old.review_after).removeprefix(NONE),
        expires_at=(request.expires_at or old.expires_at).removeprefix(NONE),
        enforce=old.enforce if request.enforce is None else request.enforce,
        when=_unless_none(request.when or old.when),
        evidence=_unless_none(request.evidence or old.evidence),
        updated_at=now,
    )


def reviewed(record: Record, now: str) -> Record:
    """The record once somebody has looked at it: no note, no flag, and no review date that has come."""
    review_after = record.review_after if record.review_after[:10] > now[:10] else ""
    return replace(record, unreviewed=False, review_note="", review_after=review_after)


def same_project(session: Session, one: Record, other: Record) -> bool:
    if project_key(one.project) == project_key(other.project):
        return True
    return any(project.owns(one.project) and project.owns(other.project) for project in session.projects.all())


def check_scope(session: Session, scope: str, visibility: str) -> None:
    if scope == "project" and not session.project:
        raise HoldtrueError("no_project", "This is not inside a project.", "Give `project`, an absolute path.")
    if scope in ("user", "global") and visibility == "project":
        cause = "A memory in a project's tree applies to that project."
        raise HoldtrueError("bad_scope", cause, "Drop `scope`, or keep the memory private.")


def _unless_none(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each for each in given if each.lower() != NONE)


class Contradiction(Result):
    name: str  # the memory's id
    title: str
    probability: float


class Remembered(Result, kw_only=True):
    action: str  # created, updated, consolidated, proposed, duplicate or conflict
    id: str
    title: str = ""
    type: str = ""
    scope: str = ""
    visibility: str = ""
    unreviewed: bool | None = None
    replaced: str = ""
    supersedes: tuple[str, ...] = ()
    crystallizes: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()  # files that the text names, and cited lines, that the checkout lacks
    redacted: tuple[str, ...] = ()
    duplicate_candidates: tuple[Candidate, ...] = ()
    conflict_candidates: tuple[Candidate, ...] = ()
    possible_contradictions: tuple[Contradiction, ...] = ()
    similar: tuple[Candidate, ...] = ()
    swept: tuple[str, ...] = ()  # archived by `auto.sweep` after this write
    cues_tried: tuple[Trial, ...] = ()  # on the project's recent conversations
    suggested_rule: str = ""  # one that `enforce` would take
    warning: str = ""
    next_step: str = ""
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.action not in ("duplicate", "conflict")
