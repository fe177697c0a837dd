"""A reader's answer: one JSON object, bare or in a code fence, the same for every kind of job."""

import json
import re
from contextlib import suppress
from dataclasses import fields
from typing import Any, TypeVar

from holdtrue.clients.common.jsonl import string
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.cues import cue_list
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Result
from holdtrue.model.text import as_list

LONGEST = 200_000  # bytes
_LISTS = ("findings", "verdicts")
_MOST_ITEMS = 100
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)  # what local models write before they answer
_FENCE = re.compile(r"```[ \t]*(?:json)?\s*(?=\{)", re.I)
_AGAIN = "Nothing was saved. Answer with one JSON object that has `findings` or `verdicts`."


class ReaderFinding(Result, kw_only=True):
    text: str = ""
    quote: str = ""
    title: str = ""
    type: str = ""
    scope: str = ""
    when: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    enforce: tuple[str, ...] = ()


class ReaderVerdict(Result, kw_only=True):
    id: str = ""
    verdict: str = ""
    when: tuple[str, ...] = ()
    quote: str = ""


class Answer(Result):
    """It is past the secret gate, and otherwise unchecked."""

    findings: tuple[ReaderFinding, ...] = ()
    verdicts: tuple[ReaderVerdict, ...] = ()
    redacted: tuple[str, ...] = ()


T = TypeVar("T", ReaderFinding, ReaderVerdict)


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
    findings = tuple(_read(ReaderFinding, each, redactor) for each in data.get("findings") or ())
    verdicts = tuple(_read(ReaderVerdict, each, redactor) for each in data.get("verdicts") or ())
    return Answer(findings, verdicts, as_list((*data.get("redacted", ()), *redactor.kinds)))


def _read(kind: type[T], item: object, redact: Redactor) -> T:
    """A field of another shape than was asked for counts as left out."""
    values: dict[str, Any] = {}
    for each in fields(kind):
        given = item.get(each.name) if isinstance(item, dict) else None
        text = redact(string(given)).strip()
        texts = as_list(redact(string(one)) for one in (given if isinstance(given, list) else [given]))
        match each.name:
            case "when":
                values["when"] = cue_list(text or texts)
            case "replaces":
                values["replaces"] = as_list(id.strip(" []") for id in ",".join(texts).split(","))
            case "id":
                values["id"] = text.strip("[]")
            case "type" | "scope" | "verdict":
                values[each.name] = re.sub(r"[ -]", "_", text.lower())
            case name:
                values[name] = text if each.type is str else texts
    return kind(**values)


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
