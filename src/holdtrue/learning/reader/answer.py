"""A reader's answer: one JSON object, bare or in a code fence, the same for every kind of job."""

import json
import re
from contextlib import suppress
from typing import Any

from holdtrue.clients.common.jsonl import string
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.cues import cue_list
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Result, frozen
from holdtrue.model.text import as_list

LONGEST = 200_000  # bytes
_LISTS = ("findings", "verdicts")
_MOST_ITEMS = 100
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)  # what local models write before they answer
_FENCE = re.compile(r"```[ \t]*(?:json)?\s*(?=\{)", re.I)
_AGAIN = "Nothing was saved. Answer with one JSON object that has `findings` or `verdicts`."


@frozen(kw_only=True)
class ReaderFinding(Result):
    text: str = ""
    quote: str = ""
    title: str = ""
    type: str = ""
    scope: str = ""
    when: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    enforce: tuple[str, ...] = ()


@frozen(kw_only=True)
class ReaderVerdict(Result):
    id: str = ""
    verdict: str = ""
    when: tuple[str, ...] = ()
    quote: str = ""


@frozen
class Answer(Result):
    """It is past the secret gate, and otherwise unchecked."""

    findings: tuple[ReaderFinding, ...] = ()
    verdicts: tuple[ReaderVerdict, ...] = ()
    redacted: tuple[str, ...] = ()


def parse(text: str) -> Answer:
    if len(text.encode(errors="replace")) > LONGEST:
        raise HoldtrueError("bad_answer", f"The answer is over the limit of {LONGEST:,} bytes.", _AGAIN)
    data = _object_in(text)
    if data is None or (data and data.keys().isdisjoint(_LISTS)):
        raise HoldtrueError("bad_answer", "The answer is not the JSON that was asked for.", _AGAIN)
    if not all(isinstance(items := data.get(key) or [], list) and len(items) <= _MOST_ITEMS for key in _LISTS):
        raise HoldtrueError("bad_answer", f"`findings` and `verdicts` must be lists of at most {_MOST_ITEMS}.", _AGAIN)
    return from_json({key: data.get(key) for key in _LISTS})


def from_json(data: dict[str, Any]) -> Answer:
    redactor = Redactor()
    findings = tuple(_finding(_Fields(each, redactor)) for each in data.get("findings") or ())
    verdicts = tuple(_verdict(_Fields(each, redactor)) for each in data.get("verdicts") or ())
    return Answer(findings, verdicts, as_list((*data.get("redacted", ()), *redactor.kinds)))


def _object_in(text: str) -> dict[str, Any] | None:
    text = _THINKING.sub("", text.removeprefix("\ufeff")).strip()
    with suppress(ValueError, RecursionError):
        return data if isinstance(data := json.loads(text, strict=False), dict) else None
    for fence in list(_FENCE.finditer(text))[::-1][:5]:
        with suppress(ValueError, RecursionError):
            data = dict(json.JSONDecoder(strict=False).raw_decode(text, fence.end())[0])
            if not data.keys().isdisjoint(_LISTS) or (not data and fence.start() == text.find("```")):
                return data  # any other is a sample, perhaps within a finding's text
    return None


class _Fields:
    """A field of another shape than was asked for counts as left out."""

    def __init__(self, item: object, redactor: Redactor) -> None:
        self._item = item if isinstance(item, dict) else {}
        self._redactor = redactor

    def text(self, key: str) -> str:
        return self._redactor(string(self._item.get(key))).strip()

    def texts(self, key: str) -> tuple[str, ...]:
        given = self._item.get(key)
        return as_list(self._redactor(string(each)) for each in (given if isinstance(given, list) else [given]))

    def cues(self) -> tuple[str, ...]:
        return cue_list(self.text("when") or self.texts("when"))

    def ids(self, key: str) -> tuple[str, ...]:
        return as_list(id.strip(" []") for text in self.texts(key) for id in text.split(","))


def _finding(fields: _Fields) -> ReaderFinding:
    return ReaderFinding(
        text=fields.text("text"),
        quote=fields.text("quote"),
        title=fields.text("title"),
        type=fields.text("type").lower(),
        scope=fields.text("scope").lower(),
        when=fields.cues(),
        evidence=fields.texts("evidence"),
        replaces=fields.ids("replaces"),
        enforce=fields.texts("enforce"),
    )


def _verdict(fields: _Fields) -> ReaderVerdict:
    verdict = re.sub(r"[ -]", "_", fields.text("verdict").lower())
    return ReaderVerdict(
        id=fields.text("id").strip("[]"), verdict=verdict, when=fields.cues(), quote=fields.text("quote")
    )
