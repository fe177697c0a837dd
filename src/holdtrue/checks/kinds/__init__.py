"""The kinds of reference. Each is a module with `find` and `check`, listed here under the name it gives them.

Loading them all would take much of a recall's allowance, so each is loaded only for a text that has its cue.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from holdtrue.checks.sniff import VALUE_WORDS

if TYPE_CHECKING:
    from holdtrue.checks.claims import Claim
    from holdtrue.checks.findings import Finding, Reference
    from holdtrue.checks.repository import Repository

_MANAGERS = "npm|yarn|bun|poetry|uv|pdm"
# The module of each kind, and a pattern that is in any text where it could find something.
KINDS = {
    "file": ("files", ""),
    "symbol": ("symbols", ""),
    "script": ("scripts", f"{_MANAGERS}|hatch|script"),
    "target": ("targets", "[Mm]ake|just"),
    "dependency": ("dependencies", r"(?i)\bus[ei]|\brel[yi]|chose|depend|package|library|crate|==|@|`[a-z\d-]+`"),
    "env": ("environment", r"[A-Z][A-Z\d_]{2}"),
    "runtime": ("runtimes", r"(?i)(?:python|node|go|rust|java|jdk|ruby).{0,20}\d"),
    "package_manager": ("managers", f"(?i){_MANAGERS}|pipenv"),
    "value": ("values", rf"[\d=:`\"']|[A-Z_]\w* is|(?i:\b(?:{'|'.join(VALUE_WORDS)})\b)"),
}


class Kind(Protocol):
    def find(self, claim: "Claim") -> Iterator["Reference"]:
        """The references in a claim, placed within it."""

    def check(self, repo: "Repository", reference: "Reference") -> "Finding": ...


def named(kind: str) -> Kind:
    return cast(Kind, import_module(f"{__name__}.{KINDS[kind][0]}"))


def cued_by(text: str) -> list[Kind]:
    return [named(kind) for kind, (_, cue) in KINDS.items() if re.search(cue, text)]
