"""What happens in a conversation, in terms that all clients share."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from holdtrue.clients.common.jsonl import Row
from holdtrue.model.result import Frozen

_KEPT_OF_A_FAILURE, _KEPT_OF_A_SUCCESS = 100_000, 4_000  # characters of a command's output
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Heading(Frozen):
    """What the start of a transcript says of its conversation."""

    id: str = ""  # by which the client resumes it
    folder: str = ""  # where the client ran
    delegated: bool = False  # a sub-agent's, whose "user" is another agent
    folder_hash: str = ""  # its SHA-256, which may be all that is known of it
    headless: bool = False  # started with a prompt on the command line, which any program may have written


class Typed(Frozen):
    """What the client files as typed by the person. It may still hold pastes, and what the client added."""

    text: str
    at: str = ""
    record: str = ""  # the client's id for it, which stays the same in a fork of the conversation
    headless: bool = False  # given on the command line to a conversation that a person may have begun


class Chosen(Frozen):
    """What the person asked for through the client: a slash command, or their answer to the agent's question."""

    text: str
    at: str = ""


class Replied(Frozen):
    """Something that the agent said, on the way or at the end of its turn."""

    text: str
    at: str = ""


class Ran(Frozen):
    command: str
    status: int | None  # None when it was refused, or the transcript doesn't say
    output: str = ""
    folder: str = ""  # where it ran, if the transcript says; perhaps relative to the conversation's
    at: str = ""
    record: str = ""


class Touched(Frozen):
    """A file that a tool other than the shell was asked to read or to change."""

    path: str
    changed: bool
    refused: bool = False
    at: str = ""


class Injected(Frozen):
    """What a hook added, as the model got it."""

    text: str


Event = Typed | Chosen | Replied | Ran | Touched | Injected


class Format(Protocol):
    """A client's transcript module. The formats are internal to the clients, so each skips what it doesn't know."""

    RESUME: str  # the command that goes on with a conversation, given its id

    def files(self) -> Iterable[Path]:
        """Every transcript in the client's own folder."""

    def recognises(self, row: Row) -> bool: ...

    def heading(self, path: Path) -> Heading: ...

    def events(self, rows: Iterable[Row]) -> Iterator[Event]: ...

    def evidence(self, path: Path, subagent: str) -> list[Path]:
        """The files that show what a hook delivered, given the transcript that the client named to it."""


class TranscriptDatabase(Protocol):
    """For a client that keeps all its conversations in one file. `FILE/ID` stands for the path of one."""

    def conversations(self, file: Path) -> list[Path]: ...

    def status(self, path: Path) -> tuple[int, float]:
        """Its size, and when it last changed."""

    def rows(self, path: Path) -> Iterator[Row]: ...


def kept_output(output: str, status: int | None) -> str:
    """A command's output without its colours, and without its middle if it is long."""
    kept = _KEPT_OF_A_FAILURE if status else _KEPT_OF_A_SUCCESS
    if len(output) > kept:  # cut between lines, since half of a secret would not be recognised
        output = output[: kept // 2].rpartition("\n")[0] + "\n" + output[-kept // 2 :].partition("\n")[2]
    return _COLOUR.sub("", output).strip()
