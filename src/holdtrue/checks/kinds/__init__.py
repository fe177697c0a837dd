"""The kinds of reference. Each is a module with `find` and `check`, listed here under the name it gives them.

Loading them all would take much of a recall's allowance, so each is loaded only for a text that has its cue.
Caching, the time allowance, `other_branch`, `stale` and "still true" work for any kind. targets.py is a short example.
A new file format for values is one function, listed in checks/values/settings.py.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

if TYPE_CHECKING:
    from holdtrue.checks.checkout.repository import Repository
    from holdtrue.checks.claims import Claim
    from holdtrue.checks.marks import CheckResult, Reference


class Listing(NamedTuple):
    module: str
    cue: str = ""  # a pattern that is in any text where the module could find something
    words: str = ""  # a text with nothing shaped like code is checked only if it has one of these
    in_prose: str = ""  # and this pattern, where that is narrower than the cue


_MANAGERS = "npm|yarn|bun|poetry|uv|pdm"
_RUNTIMES = "python|node|nodejs|go|golang|rust|java|jdk|ruby"
FIGURE_WORDS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen single twice
    second minute hour day week year""".split()  # noqa: SIM905
)
# These are values, or name a setting whose value is a plain word.
SETTING_WORDS = frozenset(
    """true false enabled disabled off mode level region zone timezone locale backend driver provider strategy policy
    format engine algorithm model currency encoding serializer default defaults set""".split()  # noqa: SIM905
)
KINDS = {
    "file": Listing("files", words="makefile dockerfile justfile gemfile procfile jenkinsfile"),
    "symbol": Listing(
        "symbols",
        words="function method class struct interface trait enum constant helper decorator component hook",
        in_prose=r"\w[A-Z]",
    ),
    "script": Listing("scripts", f"{_MANAGERS}|hatch|script", "hatch", "hatch run"),
    "target": Listing(
        "targets",
        "[Mm]ake|just",
        "make just",
        r"(?m)(?:make|just)(?: +[\w.]*-|(?<=^....) |(?i:(?<=run ....)|(?<=runs ....)|(?<=with ....)|(?<=via ....)"
        r"|(?<=use ....)|(?<=using ....)))",
    ),
    "dependency": Listing(
        "dependencies",
        r"(?i)\bus[ei]|\brel[yi]|chose|depend|package|library|crate|==|@|`[a-z\d-]+`",
        "use uses using chose depend depends rely relies dependency library package crate",
        r"(?i)(?:uses?|using|chose|rel(?:y|ies) on) +(?!(?:the|an?|it|this|that|of|them|our|to|for)\b[^-])[a-z]"
        r"|depend|the \S+ (?:package|library|crate)",
    ),
    "env": Listing("environment", r"[A-Z][A-Z\d_]{2}", "variable var env environment export"),
    "runtime": Listing(
        "runtimes",
        rf"(?i)(?:{_RUNTIMES}).{{0,20}}\d",
        _RUNTIMES.replace("|", " "),
        rf"(?i)\b(?:{_RUNTIMES})\W+(?:version\W+)?\d",
    ),
    "package_manager": Listing("managers", f"(?i){_MANAGERS}|pipenv", "npm pnpm yarn bun poetry uv pdm pipenv"),
    "value": Listing(
        "values", rf"[\d=:`\"']|\b[^\WA-Z_]*+[A-Z_]\w*+ is|(?i:\b(?:{'|'.join(FIGURE_WORDS | SETTING_WORDS)})\b)"
    ),
}


class CheckKind(Protocol):
    def find(self, claim: "Claim") -> Iterator["Reference"]:
        """The references in a claim, placed within it. History and prohibitions are already blanked."""

    def check(self, repo: "Repository", reference: "Reference") -> "CheckResult":
        """`HELD`, `gone(...)` with its commit, or `repo.never_had`."""


def named(kind: str) -> CheckKind:
    return cast(CheckKind, import_module(f"{__name__}.{KINDS[kind].module}"))


def cued_by(text: str) -> list[CheckKind]:
    return [named(kind) for kind, listing in KINDS.items() if re.search(listing.cue, text)]
