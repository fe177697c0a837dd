"""The kinds of reference. Each is a module, listed here under the name that it gives them, with two functions:

- `find(claim)` yields the references in a claim, placed within it. History and prohibitions are already blanked.
- `check(repo, reference)` gives `HELD`, a loss with its commit, or `repo.never_had`.

Loading them all would take much of a recall's allowance, so each is loaded only for a text that has its cue.
Caching, the time allowance, `other_branch`, `stale` and "still true" work for any kind. targets.py is a short example.
"""

import re
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from holdtrue.english.key_words import FIGURE_WORDS, SETTING_WORDS


class Kind(NamedTuple):
    module: str
    cue: str = ""  # a pattern that is in any text where the module could find something
    words: str = ""  # a text with nothing shaped like code is checked only if it has one of these
    in_prose: str = ""  # and this pattern, where that is narrower than the cue


_MANAGERS = "npm|yarn|bun|poetry|uv|pdm"
_RUNTIMES = "python|node|nodejs|go|golang|rust|java|jdk|ruby"
KINDS = {
    "file": Kind("files", words="makefile dockerfile justfile gemfile procfile jenkinsfile"),
    "symbol": Kind(
        "symbols",
        words="function method class struct interface trait enum constant helper decorator component hook",
        in_prose=r"\w[A-Z]",
    ),
    "script": Kind("scripts", f"{_MANAGERS}|hatch|script", "hatch", "hatch run"),
    "target": Kind(
        "targets",
        "[Mm]ake|just",
        "make just",
        r"(?m)(?:make|just)(?: +[\w.]*-|(?<=^....) |(?i:(?<=run ....)|(?<=runs ....)|(?<=with ....)|(?<=via ....)"
        r"|(?<=use ....)|(?<=using ....)))",
    ),
    "dependency": Kind(
        "dependencies",
        r"(?i)\bus[ei]|\brel[yi]|chose|depend|package|library|crate|==|@|`[a-z\d-]+`",
        "use uses using chose depend depends rely relies dependency library package crate",
        r"(?i)(?:uses?|using|chose|rel(?:y|ies) on) +(?!(?:the|an?|it|this|that|of|them|our|to|for)\b[^-])[a-z]"
        r"|depend|the \S+ (?:package|library|crate)",
    ),
    "env": Kind("environment", r"[A-Z][A-Z\d_]{2}", "variable var env environment export"),
    "runtime": Kind(
        "runtimes",
        rf"(?i)(?:{_RUNTIMES}).{{0,20}}\d",
        _RUNTIMES.replace("|", " "),
        rf"(?i)\b(?:{_RUNTIMES})\W+(?:version\W+)?\d",
    ),
    "package_manager": Kind("managers", f"(?i){_MANAGERS}|pipenv", "npm pnpm yarn bun poetry uv pdm pipenv"),
    "value": Kind(
        "values", rf"[\d=:`\"']|\b[^\WA-Z_]*+[A-Z_]\w*+ is|(?i:\b(?:{'|'.join(FIGURE_WORDS | SETTING_WORDS)})\b)"
    ),
}


def named(kind: str) -> ModuleType:
    return import_module(f"{__name__}.{KINDS[kind].module}")


def cued_by(text: str) -> list[ModuleType]:
    return [named(kind) for kind, each in KINDS.items() if re.search(each.cue, text)]
