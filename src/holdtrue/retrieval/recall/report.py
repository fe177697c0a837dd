"""The size of a reply, which the reply itself states, and the note of it in the usage ledger."""

import json
from collections.abc import Sequence
from typing import Any

from holdtrue.core.session import Session
from holdtrue.guard import usage
from holdtrue.model.result import Result

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
RETRIES = 3  # answers made, when the files that they rest on keep turning out to have been edited


def with_report(data: dict[str, Any]) -> dict[str, Any]:
    """Add `budget_report`, whose total counts the report itself."""
    sections = {key: length(data[key]) for key in ("memory", "wiki", "context_packet", "brief") if key in data}
    rest = length(data | dict.fromkeys(sections, 0)) - len(sections) + sum(sections.values())
    report: dict[str, dict[str, int]] = {key: _size(chars) for key, chars in sections.items()}
    total = -1
    while "packet_total" not in report or report["packet_total"]["chars"] != total:
        report["packet_total"] = _size(total)
        total = rest + len(',"budget_report":') + length(report)
    return {**data, "budget_report": report}


def length(data: object) -> int:
    """The characters that plain data takes in a reply."""
    return len(_encode(data))


def total_chars(reply: Result) -> int:
    return int(reply.to_json()["budget_report"]["packet_total"]["chars"])


def note_delivery(session: Session, event: str, ids: Sequence[str], chars: int, **details: object) -> None:
    if session.surface != "viewer":  # its search runs on every key, and reaches no agent
        project = session.project.name if session.project else ""
        details |= {"surface": session.surface, "project": project, "ids": ids, "tokens": (chars + 3) // 4}
        usage.record(str(session.home), event, **details)
        session.note_given(ids)


def _size(chars: int) -> dict[str, int]:
    return {"chars": chars, "tokens": (chars + 3) // 4}
