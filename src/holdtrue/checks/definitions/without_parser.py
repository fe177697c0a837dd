"""Definitions in a language that has no parser here. It would rather miss one than invent one."""

import re
from functools import cached_property

from holdtrue.checks.definitions.source import Definition, fingerprint

_KEYWORDS = (
    "def|defp|defmodule|defn|class|module|function|func|fn|fun|sub|proc|struct|union|enum|trait|interface|protocol"
    "|object|record|type|mod|macro_rules!|#define"
)
_BY_KEYWORD = rf"(?<![\w.])(?:{_KEYWORDS})[ \t*]+(?:\([^()\n]*\) *|self\.)?(?!(?:{_KEYWORDS})\b)([A-Za-z_]\w*)"
# A C-like header: perhaps some types, a name, its parameters, and then a body.
_BY_SHAPE = r"^[ \t]*(?:[\w:<>\[\],*&?]+[ \t]+){0,6}[*&]*(?:\w+::)?(\w+)[ \t]*\([^;(){}]{0,400}\)[\w \t]{0,40}\s?\{"
_CONSTANT = r"^[ \t]*(?:[a-z]+[ \t]+){0,4}([A-Z][A-Z0-9_]+)[ \t]*(?::[\w ]*)?=(?!=)"
_DEFINITION = f"(?m){_BY_KEYWORD}|{_BY_SHAPE}|{_CONSTANT}"
# Looser, for lines taken out of a diff: any name that opens a line, after words that may be modifiers.
_CANDIDATE = (
    rf"(?m){_BY_KEYWORD}|^[ \t]*(?:[\w<>\[\],?*()]+ ){{0,6}}[*#]?(?:\w+\.){{0,3}}(\w+)(?= ?[(=:<?;]|,?$| +[\w*\[])"
)
_CONTROL = frozenset(("if", "for", "foreach", "while", "switch", "catch", "return", "using", "lock", "function"))

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_C_COMMENTS = r"(?<!:)//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH_COMMENTS = r"(?<!\S)#.*"
# How comments are written, by file ending. Any other file may have C's or the shell's.
_COMMENTS = {
    **dict.fromkeys(("c", "h", "cc", "cpp", "hpp", "cs", "m", "swift", "kt", "scala", "dart", "css"), _C_COMMENTS),
    **dict.fromkeys(("sh", "bash", "zsh", "py", "pl", "ex", "exs", "yml", "yaml", "toml", "mk"), _HASH_COMMENTS),
    **dict.fromkeys(("lua", "sql", "hs", "elm"), r"--\[\[[\s\S]*?(?:\]\]|\Z)|--.*|/\*[\s\S]*?(?:\*/|\Z)"),
    **dict.fromkeys(("clj", "el", "lisp", "scm", "ini"), rf";.*|{_HASH_COMMENTS}"),
    **dict.fromkeys(("html", "xml", "vue", "svelte"), rf"<!--[\s\S]*?(?:-->|\Z)|{_C_COMMENTS}"),
    "rb": rf"(?m:^=begin[\s\S]*?(?:^=end|\Z))|{_HASH_COMMENTS}",
}
# Data, where a line that looks like a definition is not one.
_DATA = frozenset(("json", "yml", "yaml", "toml", "ini", "cfg", "xml", "csv", "env", "example", "sample", "conf"))


def candidates(lines: str) -> set[str]:
    """The names that these lines might define, in any language."""
    return {keyword or leading for keyword, leading in re.findall(_CANDIDATE, lines)}


def without_comments(path: str, text: str) -> str:
    """Every other character keeps its place."""
    comments = _COMMENTS.get(_ending(path), f"{_C_COMMENTS}|{_HASH_COMMENTS}")
    return re.sub(f"({_STRING})|{comments}", lambda match: match[1] or _blank(match[0]), text)


class PlainSource:
    def __init__(self, path: str, data: bytes) -> None:
        self._ending = _ending(path)
        self._code = without_comments(path, "" if b"\0" in data[:1024] else data.decode(errors="replace"))

    def definitions(self, name: str) -> list[Definition]:
        return [self._definition(match) for match in self._matches if match[match.lastindex or 0] == name]

    def is_sound(self) -> bool:
        """Never sure: with no parser, a definition may be there in a form that is not known."""
        return False

    def names(self) -> set[str]:
        return {match[match.lastindex or 0] for match in self._matches}

    def uses(self, name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._code))

    spells = uses

    @cached_property
    def _matches(self) -> list[re.Match[str]]:
        bare = "" if self._ending in _DATA else re.sub(_STRING, lambda match: _blank(match[0]), self._code)
        return [match for match in re.finditer(_DEFINITION, bare) if match[match.lastindex or 0] not in _CONTROL]

    def _definition(self, match: re.Match[str]) -> Definition:
        """It runs for as long as lines are indented further than its first, or only open or close it."""
        start = self._code.rfind("\n", 0, match.start() + 1) + 1
        first, *rest = self._code[start:].split("\n")
        body = [first]
        for line in rest:
            if line.strip() and _indent(line) <= _indent(first) and line.strip()[0] not in "{)":
                break
            body.append(line)
        name = match[match.lastindex or 0]
        tokens = [token for token in re.findall(r"\w+|[^\w\s]", "\n".join(body)) if token != name]
        number = self._code.count("\n", 0, start) + 1
        return Definition(number, number + len(body) - 1, (), fingerprint(tokens), bool(match[3]))


def _ending(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
