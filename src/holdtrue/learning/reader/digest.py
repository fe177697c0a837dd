"""The lines of conversations and commit messages that are worth a model's reading.

They are what the person said, the agent's answers and explanations, each failure with the commands that followed it,
and which files were edited. A file's contents and a passing command's output are not.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from holdtrue.clients.common.events import Chosen, Event, Injected, Ran, Replied, Touched, Typed
from holdtrue.core.index.terms import terms
from holdtrue.core.store import git
from holdtrue.core.store.secrets import Redactor
from holdtrue.english.lasting.word_classes import TELLING
from holdtrue.guard.output import telling_lines
from holdtrue.guard.routine import only_looks
from holdtrue.learning import typed
from holdtrue.learning.mining import commands
from holdtrue.learning.mining.commands import Command, error_line, lasting_part
from holdtrue.learning.reader.job import AGENT, COMMIT, OUTPUT, PASTE, USER, Passage
from holdtrue.learning.transcripts import Transcript
from holdtrue.model import dates
from holdtrue.model.text import digest, one_line, shorten

REMINDED = "reminder shown:"
# The room, in characters, for what the person typed, for each paste, for the answer that ends a turn, and so on.
_FOR_A_TURN, _FOR_A_PASTE, _FOR_AN_ANSWER = 8_000, 1_500, 4_000
_FOR_A_REMARK, _FOR_OUTPUT, _FOR_A_COMMAND = 700, 900, 240
_FOR_AN_EXCHANGE = 12_000  # after which a long stretch of work goes on in another
_SAYS_SOMETHING = 160  # a shorter remark on the way only announces the next step, unless it gives a cause
_AFTER_A_FAILURE = 4  # so many commands and remarks are kept, whatever they are
_MOST_FILES, _MOST_COMMANDS = 12, 6  # named at the end of an exchange
_REMINDER = re.compile(r"# Holdtrue reminder(.*?)(?:End of the Holdtrue reminder|\Z)", re.S)
_ID = re.compile(r"\[([\w-]{4,40})\]")

_command = lru_cache(maxsize=2_000)(Command)  # most are run again and again

_MOST_COMMITS = 1_000  # commits are looked at, unless a date says how far to go back
_FOR_A_MESSAGE, _FILES_OF_A_COMMIT = 2_500, 8
_FEWEST_WORDS = 12  # a shorter message says what changed, which the code says too, unless it gives a cause
_BOT = re.compile(r"\[bot\]|\b(?:bot|dependabot|renovate|github-actions|semantic-release|pre-commit-ci)\b", re.I)
# Lines that git, a forge or an agent adds to a message.
_ADDED = re.compile(
    r"^(?:\w+(?:-\w+)+: .*|Merge (?:pull request|branch|remote-tracking branch|tag) .*|This reverts commit .*"
    r"|\(cherry picked from .*|\W*Generated with .*|-{5,})$",
    re.M,
)

_MAY_BE_AN_ERROR = re.compile("err|exception|fail|fatal|panic|caus|cannot|unable|not found|no such|denied|refus")
_SKIMMED_LINES = 12
_GAP = "[…]"
_BREAK = re.compile(r"\n|(?<=[.!?。]) +")
_LONGEST_PIECE = 500  # characters of one sentence or line


@dataclass(slots=True)
class Exchange:
    """A turn of the person's and what the agent did about it: the unit that is read once."""

    key: str = ""  # of its events, so the same in a fork of the conversation
    passages: list[Passage] = field(default_factory=list)
    commands: set[str] = field(default_factory=set)  # what went well, as `git push`
    size: int = 0

    @property
    def at(self) -> str:
        return max(passage.at for passage in self.passages)


def exchanges(transcript: Transcript, events: Iterable[Event], redactor: Redactor) -> Iterator[Exchange]:
    digest = _Digest(transcript, redactor)
    for event in events:
        is_a_turn = isinstance(event, Typed | Chosen) and bool(typed.words_of(event.text).strip())
        if is_a_turn or digest.is_full:
            yield from digest.close()
        digest.has_begun = digest.has_begun or is_a_turn
        digest.take(event)
    yield from digest.close()


class _Digest:
    def __init__(self, transcript: Transcript, redactor: Redactor) -> None:
        self._transcript = transcript
        self._redactor = redactor
        self._at = dates.from_epoch(transcript.modified)
        self._failure: Ran | None = None  # the latest that has not passed since
        self._errors: set[int] = set()
        self._closely = 0  # how many more steps are kept because of it
        self.has_begun = False  # nothing is read of a conversation in which nobody said anything
        self._start()

    def _start(self) -> None:
        self._exchange, self._hash = Exchange(), hashlib.sha256()
        self._answer: Replied | None = None  # the latest, which ends the turn unless more follows
        self._refused = ""
        self._edited: dict[str, None] = {}
        self._ran: dict[str, None] = {}

    @property
    def is_full(self) -> bool:
        return self._exchange.size > _FOR_AN_EXCHANGE

    def take(self, event: Event) -> None:
        if isinstance(event, Injected):
            if ids := " ".join(id for reminder in _REMINDER.findall(event.text) for id in _ID.findall(reminder)):
                self._exchange.passages.append(self._passage(label=REMINDED, text=ids))
            return
        self._count(event)
        if self._answer and not isinstance(event, Typed | Chosen):
            self._remark(self._answer.text)
            self._answer = None
        match event:
            case Typed() | Chosen():
                self._turn(event.text)
            case Replied():
                self._answer = event
            case Ran():
                self._command(event)
            case Touched(changed=True, refused=False):
                self._edited[self._clean(event.path)] = None

    def close(self) -> Iterator[Exchange]:
        if self._ran:
            self._add("also ran:", AGENT, "; ".join(list(self._ran)[-_MOST_COMMANDS:]))
        if self._edited:
            self._add("edited:", AGENT, ", ".join(list(self._edited)[:_MOST_FILES]))
        if self._refused:
            self._add("was not allowed to run:", AGENT, self._refused)
        if self._answer:
            self._add("agent:", AGENT, of_prose(self._clean(self._answer.text), _FOR_AN_ANSWER))
        if self._exchange.size and self.has_begun:
            self._exchange.key = self._hash.hexdigest()[:16]
            yield self._exchange
        self._start()

    def _count(self, event: Typed | Chosen | Replied | Ran | Touched) -> None:
        words = event.command if isinstance(event, Ran) else event.path if isinstance(event, Touched) else event.text
        self._hash.update(f"{event.at or self._transcript.conversation}\0{words}\0".encode(errors="replace"))
        if event.at and not isinstance(event, Touched):
            with suppress(ValueError):
                self._at = dates.parse(event.at)

    def _turn(self, text: str) -> None:
        text = self._clean(text)
        label, room = "user:", _FOR_A_TURN
        for stretch, is_own in typed.stretches(text):
            allowed = max(room if is_own else min(room, _FOR_A_PASTE), _FOR_A_REMARK)
            kept = stretch if len(stretch) <= allowed else f"{of_prose(stretch, allowed)}\n"
            if room > 0 or (is_own and TELLING.search(kept) and room > -_FOR_A_TURN):
                self._add(label, USER if is_own else PASTE, kept, _request_topic(stretch) if label else None)
                label, room = "", room - len(kept)

    def _remark(self, text: str) -> None:
        if self._closely or len(text) >= _SAYS_SOMETHING or TELLING.search(text):
            self._add("agent:", AGENT, of_prose(self._clean(text), 2 * _FOR_A_REMARK))
            self._closely = max(self._closely - 1, 0)

    def _command(self, ran: Ran) -> None:
        command = _command(ran.command[:2_100])
        is_work = command.target is not None and not only_looks(command.target)
        self._refused = self._shown(ran.command) if ran.status is None and is_work and ran.output else ""
        if ran.status is None:
            return
        if (ran.status and ran.output) or (is_work and command.has_failed(ran)):
            self._failed(ran, is_work)
        elif is_work:
            self._exchange.commands.add(self._redactor(command.name))
            self._passed(ran, command)

    def _failed(self, ran: Ran, is_work: bool) -> None:
        output = of_output(self._clean(_skimmed(ran.output)), _FOR_OUTPUT)
        error = error_line(output)
        topic = zlib.crc32(re.sub(r"\d+", "", lasting_part(error)).encode(errors="replace"))
        self._add("failed:", AGENT, self._shown(ran.command))
        self._add("output:", OUTPUT, error if topic in self._errors else output or f"exit status {ran.status}", topic)
        self._errors.add(topic)
        self._failure, self._closely = ran if is_work else self._failure, _AFTER_A_FAILURE

    def _passed(self, ran: Ran, command: Command) -> None:
        failed = _command(self._failure.command[:2_100]).target if self._failure else None
        output = self._failure.output if self._failure else ""
        if failed and command.target and commands.is_a_retry(failed, output, command.target):
            self._add("then passed:", AGENT, self._shown(ran.command))
            self._failure = None
        elif self._closely:
            self._add("then ran:", AGENT, self._shown(ran.command))
            self._closely -= 1
        else:
            self._ran[shorten(self._shown(command.shown), _FOR_A_COMMAND // 2)] = None

    def _shown(self, command: str) -> str:
        return shorten(one_line(self._clean(command)), _FOR_A_COMMAND)

    def _clean(self, text: str) -> str:
        """Past the secret gate, and with the project's paths as short as anybody else would write them."""
        text, folder = self._redactor(text), self._transcript.folder
        return text.replace(f"cd {folder} && ", "").replace(folder + os.sep, "") if len(folder) > 1 else text

    def _add(self, label: str, speaker: str, text: str, topic: int | None = None) -> None:
        self._exchange.size += len(label) + len(text.encode(errors="replace")) + 2
        self._exchange.passages.append(self._passage(text=text, speaker=speaker, label=label, topic=topic))

    def _passage(self, **fields: Any) -> Passage:
        return Passage(at=self._at, client=self._transcript.client, source=self._transcript.conversation, **fields)


def _request_topic(request: str) -> int | None:
    """The same for requests that open with the same words, whatever their order and their numbers."""
    words = sorted({term for term in terms(request.partition("\n")[0][:200]) if term.isalpha()})
    return zlib.crc32(" ".join(words).encode()) if len(words) > 1 else None


def commits(root: Path, since: str, redactor: Redactor) -> Iterator[Exchange]:
    """Newest first. Each is known by its message, so a commit that was rebased or picked is not read again."""
    how_far = f"--since={since}" if since else f"--max-count={_MOST_COMMITS}"
    options = ("--format=%x01%h%x00%at%x00%an %ae%x00%B%x00", "--name-only", "--no-renames", "--no-show-signature")
    log = git.ask(root, "-c", "core.quotePath=false", "log", how_far, *options, "HEAD", "--", timeout=120) or ""
    for fields in (commit.split("\0") for commit in log.split("\x01")):
        if len(fields) != 5 or not fields[1].isdecimal():
            continue
        id, seconds, author, message, names = fields
        message = _ADDED.sub("", message).strip()
        if _BOT.search(author) or not _says_something(message):
            continue
        at, files = dates.from_epoch(int(seconds)), names.strip().splitlines()
        more = f" and {len(files) - _FILES_OF_A_COMMIT} more" if len(files) > _FILES_OF_A_COMMIT else ""
        passages = [
            Passage(label=label, text=text, speaker=COMMIT, at=at, source=id)
            for label, text in (
                (f"commit {id}, {at[:10]}:", of_prose(redactor(message), _FOR_A_MESSAGE)),
                ("changed:", redactor(", ".join(files[:_FILES_OF_A_COMMIT])) + more),
            )
            if text
        ]
        size = sum(len(f"{each.label}  {each.text}".encode()) for each in passages)
        yield Exchange(digest(one_line(message))[:16], passages, size=size)


def _says_something(message: str) -> bool:
    words = max(len(message.split()), len(message.encode()) // 9)  # some scripts have no spaces
    return words >= _FEWEST_WORDS or (words >= _FEWEST_WORDS // 2 and bool(TELLING.search(message)))


def of_prose(text: str, room: int) -> str:
    text = re.sub(r"\n\s*\n", "\n", text.strip())
    if len(text) <= room:
        return text
    pieces = _distinct(_BREAK.split(text))
    signs = {at: count for at, piece in enumerate(pieces) if (count := len(TELLING.findall(piece)))}
    return _fitted(pieces, sorted(signs, key=lambda at: -signs[at]), room)


def _skimmed(output: str) -> str:
    """The ends of a long output and the lines that may tell of an error, quickly, so that less has to be redacted.

    Lines stay whole, and an output with a key block is left as it is, since half of a secret would not be recognised.
    """
    lines = list(dict.fromkeys(output.split("\n")))
    if len(lines) <= 3 * _SKIMMED_LINES or "PRIVATE KEY" in output:
        return output
    middle = lines[_SKIMMED_LINES:-_SKIMMED_LINES]
    telling = islice((at for at, line in enumerate(middle) if _MAY_BE_AN_ERROR.search(line.lower())), _SKIMMED_LINES)
    kept = [line for at in telling for line in middle[max(at - 1, 0) : at + 2]]
    return "\n".join([*lines[:_SKIMMED_LINES], *kept, *lines[-_SKIMMED_LINES:]])


def of_output(text: str, room: int) -> str:
    pieces = _distinct(text.splitlines())
    if sum(map(len, pieces)) <= room:
        return "\n".join(pieces)
    starts = tuple(line[:80] for line in telling_lines("\n".join(pieces)))
    telling = [next((at for at, piece in enumerate(pieces) if piece.startswith(start)), 0) for start in starts]
    return _fitted(pieces, [*telling, *(at + 1 for at in telling if at + 1 < len(pieces))], room)


def _distinct(pieces: list[str]) -> list[str]:
    return [shorten(piece, _LONGEST_PIECE) for piece in dict.fromkeys(map(one_line, dict.fromkeys(pieces))) if piece]


def _fitted(pieces: list[str], telling: list[int], room: int) -> str:
    """Half of the room is for the telling pieces. The rest is filled from both ends."""
    kept: set[int] = set()
    used = 0
    from_the_ends = (at for step in range((len(pieces) + 1) // 2) for at in (step, len(pieces) - 1 - step))
    for places, limit in ((telling, room // 2), (from_the_ends, room)):
        for at in (at for at in places if at not in kept):
            if kept and used + len(pieces[at]) > limit:
                break
            kept.add(at)
            used += len(pieces[at]) + 1
    return "\n".join(pieces[at] if at == 0 or at - 1 in kept else f"{_GAP} {pieces[at]}" for at in sorted(kept))
