"""Finding past conversations in the clients' own folders, telling which project each was about, and reading them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

from holdtrue import clients
from holdtrue.clients.common.events import Chosen, Event, Format, Heading, Injected, TranscriptDatabase, Typed
from holdtrue.clients.common.jsonl import ENDINGS, Row, rows
from holdtrue.core.session import Folder, Progress, Session
from holdtrue.core.store.projects import Project
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import typed
from holdtrue.model import dates
from holdtrue.model.checkout import known_projects, locate
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.result import Frozen

FORMATS: dict[str, Format] = {name: clients.load(name, "transcript") for name in clients.having("transcript")}
(_DATABASE,) = (cast(TranscriptDatabase, clients.load(name, "database")) for name in clients.having("database"))

READERS_FOLDER = "holdtrue-reader-"  # how the name of the folder that a reader runs in begins
Paths = Folder | Iterable[Folder] | None


def status(path: Path) -> tuple[int, float]:
    """A transcript's size, and when it last changed. Raises OSError."""
    if path.parent.is_file():
        return _DATABASE.status(path)
    if not path.is_file():
        raise FileNotFoundError(path)
    found = path.stat()
    return found.st_size, found.st_mtime


def exists(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(status(path))
    return False


def at(path: Path) -> Iterator[Path]:
    """What may be transcripts: the one at a path, or those in a database or below a folder."""
    for file in filter(exists, path.rglob("*") if path.is_dir() else [path]):
        if file.suffix == ".db":
            yield from _DATABASE.conversations(file)
        elif file == path or file.name.endswith(ENDINGS):
            yield file


def agent_of(path: Path) -> str:
    """Whose transcript this is, or "". The content decides, since Cursor also runs Claude Code's hooks."""
    found = _rows(path) if exists(path) else ()
    return next((agent for row in found for agent, format in FORMATS.items() if format.recognises(row)), "")


def events(path: Path, agent: str, on_read: Callable[[int], None] | None = None) -> Iterator[Event]:
    """What happened, in order. Nothing in a sub-agent's transcript was typed by the person."""
    delegated = FORMATS[agent].heading(path).delegated
    for event in FORMATS[agent].events(_rows(path, on_read)):
        if not (delegated and isinstance(event, Typed | Chosen)):
            yield event


def has_a_request(path: Path) -> bool:
    agent = agent_of(path)
    said = (event.text for event in (events(path, agent) if agent else ()) if isinstance(event, Typed | Chosen))
    return any(typed.words_of(text).strip() for text in said)


def injections(path: Path, subagent: str = "") -> list[str] | None:
    """What hooks really got to the model, or to one of its sub-agents, or None if the transcript can't tell."""
    try:
        agent = agent_of(path)
        paths = FORMATS[agent].evidence(path, subagent) if agent else []
        happened = (event for each in paths for event in events(each, agent))
        return [event.text for event in happened if isinstance(event, Injected)] if paths else None
    except (OSError, ValueError):
        return None


def _rows(path: Path, on_read: Callable[[int], None] | None = None) -> Iterator[Row]:
    return _DATABASE.rows(path) if path.parent.is_file() else rows(path, on_read)


class Transcript(Frozen):
    """One file, or one session in a database. A conversation has several if it had sub-agents."""

    path: Path
    client: str
    conversation: str
    folder: str
    delegated: bool
    project: Project | None
    size: int
    modified: float
    given: bool = False  # the user named it, which is their word that its headless turns are theirs

    @property
    def stamp(self) -> str:
        """Changes when the file does."""
        return f"{self.size}:{self.modified}"

    @property
    def project_id(self) -> str:
        return self.project.id if self.project else ""

    def checkout(self, session: Session) -> str:
        """The root of the checkout that it ran in, or "" if there is none now."""
        found = locate(self.folder, str(session.home)) if os.path.isdir(self.folder) else None
        return found.root if found else ""

    def date_of(self, at: str) -> str:
        """The day of one of its events, or of its last change where the client gives none."""
        with suppress(ValueError):
            return dates.parse(at)[:10]
        return dates.from_epoch(self.modified)[:10]

    def events(self, on_read: Callable[[int], None] | None = None) -> Iterator[Event]:
        with suppress(FileNotFoundError):  # clients delete old transcripts by themselves
            happened = events(self.path, self.client, on_read)
            yield from (each for each in happened if self.given or not (isinstance(each, Typed) and each.headless))


def find(session: Session, paths: Paths = None, *, since: str = "", all_projects: bool = False) -> list[Transcript]:
    """This project's transcripts, or those at `paths`, or all. The latest comes first.

    Headless runs are left out unless they are named: another program's job is recorded just as a person's is.
    """
    if session.member:  # the conversations on a workspace's server are not its members'
        return []
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    here = session.project
    if not (given or all_projects or here):
        next_step = "Run it inside the project, or give `--all-projects` or the transcripts' paths."
        raise HoldtrueError("no_project", "This is not inside a project.", next_step)

    @cache
    def project_of(folder: str) -> Project | None:
        if here and _is_in(session, here, folder):
            return here
        other = session.projects.around(folder) if (given or all_projects) and os.path.isdir(folder) else None
        return other or (here if given else None)

    roots = (str(project.root) for project in (*session.projects.all(), here) if project)
    by_hash = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}
    found = []
    for path, client in dict(_given(given) if given else _in_clients_folders()).items():
        with suppress(OSError):  # gone meanwhile, or another user's
            if since and dates.from_epoch(status(path)[1]) < since:
                continue
            head = FORMATS[client].heading(path)
            folder = head.folder or by_hash.get(head.folder_hash, "")
            if READERS_FOLDER in folder or (head.headless and not given):
                continue
            if (project := project_of(folder)) or given or all_projects:
                found.append(_transcript(path, client, replace(head, folder=folder), project, given=bool(given)))
    return sorted(found, key=lambda transcript: (transcript.modified, transcript.path), reverse=True)


def named_by_a_hook(session: Session, path: Path) -> Transcript | None:
    """The transcript of a conversation that ran in the session's project, if it was written and is a person's."""
    if not (client := agent_of(path)):
        return None
    head = FORMATS[client].heading(path)
    return None if head.headless or head.delegated else _transcript(path, client, head, session.project, given=False)


def _transcript(path: Path, client: str, head: Heading, project: Project | None, *, given: bool) -> Transcript:
    (size, modified), id = status(path), Redactor()(head.id)
    return Transcript(path, client, id, head.folder, head.delegated, project, size, modified, given)


def count(found: Iterable[Transcript]) -> int:
    """How many conversations these transcripts are."""
    return len({transcript.conversation for transcript in found})


def read_each(found: Sequence[Transcript], progress: Progress | None) -> Iterator[tuple[Transcript, Iterator[Event]]]:
    """Each transcript with its events, telling `progress` of the bytes read."""
    done, total = 0, sum(transcript.size for transcript in found)

    def tell(more: int) -> None:
        if progress:
            progress(min(done + more, total), total)

    for transcript in found:
        yield transcript, transcript.events(tell)
        done += transcript.size
        tell(0)


def _in_clients_folders() -> Iterator[tuple[Path, str]]:
    found = ((path, client) for client, format in FORMATS.items() for path in format.files())
    for path, client in found:
        if os.path.isfile(path.parent) or (path.name.endswith(ENDINGS) and os.path.isfile(path)):
            yield path, client


def _given(paths: Sequence[Folder]) -> Iterator[tuple[Path, str]]:
    for path in (Path(path).expanduser().resolve() for path in paths):
        if not (path.exists() or exists(path)):
            cause = f"There is no {shown(path, 200)}."
            raise HoldtrueError("not_found", cause, "Give a transcript, or a folder of them.")
        known = [(file, client) for file in at(path) if (client := agent_of(file))]
        if not known:
            raise HoldtrueError(
                "bad_transcript",
                f"{shown(path, 200)} holds no transcript of {', '.join(FORMATS)}.",
                "Leave out the path to read the clients' own folders. For notes, use `import`.",
            )
        yield from known


def _is_in(session: Session, project: Project, folder: str) -> bool:
    """Whether a folder is in any known checkout of the project. Other projects are not registered by the asking."""
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    home = str(session.home)
    theirs, ours = locate(folder, home), locate(str(project.root), home)
    if not (theirs and ours):
        return not theirs and Path(folder).resolve().is_relative_to(project.root)
    known_as = known_projects(home)["checkouts"].get(theirs.fingerprint(), {}).get("project")
    return theirs.fingerprint() == ours.fingerprint() or known_as == project.id
