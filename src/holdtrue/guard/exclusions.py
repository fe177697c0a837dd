"""Leaving files out of a command that reads a whole folder: how it is told to, and how it could be."""

from __future__ import annotations

import os

from holdtrue.guard import patches, programs
from holdtrue.guard.call import Call
from holdtrue.guard.globs import alternatives, has_wildcard
from holdtrue.guard.script import resolve

_LEAVES_OUT = {"grep": "--exclude=", "rsync": "--exclude=", "tar": "--exclude=", "zip": "-x ", "find": "! -name "}


def patterns(call: Call) -> list[str]:
    """What a call is told to leave alone, as in `--exclude .env` and `--exclude={.env,.git}`."""
    unparsed = [word for flag, word in zip(call.words, call.words[1:], strict=False) if flag in programs.EXCLUDING]
    given = dict.fromkeys([*call.given(*programs.EXCLUDING), *unparsed])
    return [pattern for word in given for pattern in alternatives(word)]


def patterns_of_a_copy(call: Call) -> list[str]:
    """The same, with rsync's and tar's other ways to say so. An `--include` may bring back what was left out."""
    lists = [patches.text_of(resolve(file, call.folder)) for file in call.given("--exclude-from")]
    filters = call.given("--filter", "-f") if call.program == "rsync" else []
    excluded = [*patterns(call), *(line for text in lists for line in text.splitlines() if line.strip("/. "))]
    excluded += [rule[2:] for rule in filters if rule.startswith("- ")]
    if included := [*call.given("--include"), *(rule[2:] for rule in filters if rule.startswith("+ "))]:
        return [word for word in excluded if word not in included and not has_wildcard(" ".join([word, *included]))]
    return excluded


def advice(program: str, folder: str, met: str) -> str:
    """How to read a folder without the path that the program would meet in it."""
    from shlex import quote

    option = "--exclude-dir=" if program == "grep" and os.path.isdir(met) else _LEAVES_OUT.get(program)
    name = os.path.basename(met)
    how = f"with `{option}{quote(name)}`" if option else "by naming narrower paths or a pattern of file names"
    how = f"with `-g {quote('!' + name)}`" if program == "rg" else how
    return f"This would also read {os.path.relpath(met, folder)}. Leave that out {how}."
