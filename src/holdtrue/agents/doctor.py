"""Trying each connection as its client would, and saying what is wrong and how to mend it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import field

from holdtrue.agents.connect import installed_clients
from holdtrue.agents.trials import ConnectionTrial
from holdtrue.checks.checkout.git import git_problem
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import git
from holdtrue.learning.reader import books
from holdtrue.learning.reader.readers import AUTO, Reader
from holdtrue.learning.reader.readers import CLIENTS as READERS
from holdtrue.maintenance import semantic
from holdtrue.model.home import switched_off
from holdtrue.model.result import ALWAYS, Result

MINIMUM_SQLITE = (3, 35)  # for an upsert that names no conflict target
_MODELS = {"semantic": "semantic.model", "rerank": "semantic.reranker", "nli": "semantic.nli"}


class Check(Result):
    subject: str  # a client's name, or git, sqlite, project, reader, or a model's tier
    passed: bool
    detail: str
    remedy: str = ""


class Diagnosis(Result):
    checks: tuple[Check, ...] = field(metadata=ALWAYS)

    @property
    def problems(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)

    @property
    def ok(self) -> bool:
        return not self.problems


@operation
def doctor(session: Session, *, progress: Progress | None = None) -> Diagnosis:
    """Check git, SQLite and the models, then start each connected client's server and fire its hooks."""
    session.require_user("run doctor")
    checks = [_git(session), _sqlite(), *_models(session), *_reader(session)]
    if not session.settings["active"]:
        detail = "It is inactive (`active = false`): rules hold, but there is no brief, reminder, capture or reading."
        checks.append(Check("project", True, detail, "To undo that, run `holdtrue config set --here active true`."))
    clients, trial = installed_clients(session), ConnectionTrial(session)
    for done, (agent, client) in enumerate(clients.items()):
        if progress:
            progress(done, len(clients))
        state, obstacles = trial.of(agent, client)
        problems = [Check(agent, False, obstacle.cause, obstacle.remedy) for obstacle in dict.fromkeys(obstacles)]
        checks += problems or [Check(agent, True, state)]
    if not clients:
        checks.append(Check("agents", True, "No agent was found in your home or on the PATH."))
    return Diagnosis(tuple(checks))


def _git(session: Session) -> Check:
    root = session.project.root if session.project else None
    if problem := git_problem(str(root) if root and (root / ".git").exists() else ""):
        return Check("git", False, problem.cause, problem.next_step)
    return Check("git", True, (git.ask(os.curdir, "--version") or "").strip().removeprefix("git version "))


def _sqlite() -> Check:
    is_complete = False
    with closing(sqlite3.connect(":memory:")) as db, suppress(sqlite3.OperationalError):
        db.execute("CREATE VIRTUAL TABLE words USING fts5 (terms)")
        is_complete = bool(db.execute("SELECT * FROM json_each('[1]')").fetchone())
    if sqlite3.sqlite_version_info >= MINIMUM_SQLITE and is_complete:
        return Check("sqlite", True, sqlite3.sqlite_version)
    remedy = "Install Holdtrue under a Python with SQLite {}.{} or later, with JSON and FTS5.".format(*MINIMUM_SQLITE)
    return Check("sqlite", False, f"This Python's SQLite, {sqlite3.sqlite_version}, is too old or incomplete.", remedy)


def _reader(session: Session) -> Iterator[Check]:
    """No job is sent, since that would cost tokens."""
    if not (reader := Reader.of(session)).runs:
        return
    recipients = [name for name in READERS if not reader.obstacle(name)] if reader.use == AUTO else [reader.use]
    remedy = "Mend that, or change `reader.use`. `holdtrue learn --retry` then tries again."
    if not recipients:
        yield Check("reader", False, "No client that can read is on the PATH.", remedy)
    elif trouble := reader.obstacle(recipients[0]) or books.last_failure(session):
        yield Check("reader", False, trouble, remedy)
    else:
        yield Check("reader", True, " and ".join(map(reader.title, recipients)))


def _models(session: Session) -> Iterator[Check]:
    """A model that was never set up is a choice. One that was, and can't be loaded, is a fault."""
    states = semantic.tiers(session)
    for tier, key in _MODELS.items():
        is_wanted = session.settings[key] and not switched_off("NLI" if tier == "nli" else "SEMANTIC")
        if is_wanted and states[tier] != "on":
            command = "holdtrue semantic setup" + ("" if tier == "semantic" else f" --{tier}")
            yield Check(tier, False, f"Its model is missing or broken. It is {states[tier]}", f"Run `{command}`.")
        elif is_wanted or tier == "semantic":
            yield Check(tier, True, states[tier])
