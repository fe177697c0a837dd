"""A command as its program understands it: flags in any order and spelling, and operands."""

from __future__ import annotations

import os

from holdtrue.guard import programs
from holdtrue.guard.shell import Command


class Call:
    __slots__ = ("action", "command", "flags", "folder", "loose", "operands", "program", "values", "words")

    def __init__(self, words: list[str], folder: str = "", command: Command | None = None) -> None:
        self.words = words
        self.folder = folder  # where it runs
        self.command = command or Command(())  # with its redirections and input
        self.program = program_name(words[0]) if words else ""
        self.action = self.program  # with its subcommand, if it has one: "git push"
        self.flags: set[str] = set()
        self.operands: list[str] = []
        self.values: list[tuple[str, str]] = []  # what is known to be the value of a flag
        self.loose: set[int] = set()  # operands right after a flag, which may be its value after all
        self._parse(words[:0:-1])

    def given(self, *flags: str) -> list[str]:
        """The values of these flags."""
        return [value for flag, value in self.values if flag in flags]

    def only_asks_for_help(self) -> bool:
        wanted = {"--help", "-help", "-h"} if self.program in programs.SHORT_HELP else {"--help", "-help"}
        if not self.flags & wanted:
            return False
        names = {self.program, self.action, " ".join(self.words[:2]), " ".join(self.words[:3])}
        passes_it_on = (programs.WRAPPERS, programs.SCRIPT_WRAPPERS, programs.SHELLS, programs.INTERPRETERS)
        if any(name in group for name in names for group in (*passes_it_on, programs.HELP_ONLY_ALONE)):
            return len(self.operands) < len(self.action.split())
        return "." not in self.program  # nothing says that deploy.sh looks at its arguments

    def renamed(self, names: dict[str, str]) -> Call | None:
        """This call under the name that a table gives for its program, alone or with its subcommands or a flag."""
        for flag in self.flags:
            if (name := names.get(f"{self.action} {flag}")) and self.given(flag) != ["false"]:
                rest = [word for word in self.words[1:] if word != self.operands[0] and not self._is_flag(word, flag)]
                return Call([*name.split(), *rest], self.folder, self.command)
        for count in (2, 1, 0):
            subcommands = self.operands[:count]
            if name := names.get(" ".join([self.program, *subcommands])):
                start = self.words.index(subcommands[-1]) if subcommands else 0
                return Call([*name.split(), *self.words[start + 1 :]], self.folder, self.command)
        return None

    def matches(self, pattern: Call) -> bool:
        """Whether this call has the program, the flags and the operands of a rule's pattern, among others."""
        if not (_like(self.program, pattern.program) and pattern.flags <= self.flags):
            return False
        anywhere = [*self.operands, *(value for _, value in self.values)]
        unordered = [*(pattern.operands[at] for at in pattern.loose), *(value for _, value in pattern.values)]
        if not all(any(_like(word, wanted) for word in anywhere) for wanted in unordered):
            return False
        ordered = [word for at, word in enumerate(pattern.operands) if at not in pattern.loose]
        if self.program in programs.WITH_SUBCOMMANDS and ordered and 0 not in pattern.loose:
            first = next((at for at in range(len(self.operands)) if at not in self.loose), len(self.operands))
            if not any(_like(word, ordered[0]) for word in self.operands[: first + 1]):
                return False
        remaining = iter(self.operands)
        return all(any(_like(word, wanted) for word in remaining) for wanted in ordered)

    def _is_flag(self, word: str, flag: str) -> bool:
        return flag in Call([*self.action.split(), word]).flags

    def _parse(self, rest: list[str]) -> None:
        """`rest` is the arguments, last first."""
        after_flag = False
        while rest:
            word = rest.pop()
            if word == "--":
                self.operands += reversed(rest)
                return
            if word.startswith("-") and word != "-":
                after_flag = self._option(word, rest)
            else:
                self._operand(word, after_flag)
                after_flag = False

    def _operand(self, word: str, after_flag: bool) -> None:
        if not self.operands and self.program in programs.WITH_SUBCOMMANDS:
            word = programs.ALIASES.get(f"{self.program} {word}", word)
            self.action = f"{self.program} {word}"
            after_flag = after_flag and self.program != "git"  # whose options before a subcommand are all known
        elif self.action == "git push" and (word.startswith("+") or ":" in word):
            self.flags |= {flag for mark, flag in (("+", "--force"), (":", "--delete")) if word.startswith(mark)}
            self.values.append(("", word))
            word = word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        if after_flag:
            self.loose.add(len(self.operands))
        self.operands.append(word)

    def _option(self, word: str, rest: list[str]) -> bool:
        """Take in one flag or a cluster of them, and say whether the next word might be a value."""
        general = "" if self.program == "git" and self.operands else self.program
        valued = (programs.VALUED.get(self.action) or programs.VALUED.get(general, "")).split()
        if self.program in programs.ONE_DASH:
            word = "-" + word.lstrip("-")
        if word.startswith("--") or self.program in programs.ONE_DASH or self._spellings(word) != [word]:
            flag, attached, value = word.partition("=")
            has_value = bool(attached)
        else:
            end = next((at for at in range(1, len(word)) if f"-{word[at]}" in valued), len(word) - 1)
            for letter in word[1:end]:
                self.flags.update(self._spellings(f"-{letter}"))
            flag, value = f"-{word[end]}", word[end + 1 :]
            has_value = bool(value)
        if flag in valued and not has_value and rest:
            value, has_value = rest.pop(), True
        self.flags.update(spellings := self._spellings(flag))
        if has_value:
            self.values.append((spellings[0], value))
        return not has_value

    def _spellings(self, flag: str) -> list[str]:
        for pair in (programs.SYNONYMS.get(self.action) or programs.SYNONYMS.get(self.program, "")).split():
            short, _, long = pair.partition("=")
            if short == flag:
                return long.split(",")
        return [flag]


def program_name(word: str) -> str:
    """`/usr/bin/git`, `git.exe` and `git@2` are git; `python3.12` is python."""
    name = os.path.basename(word.replace("\\", "/")).removesuffix(".exe").partition("@")[0]
    if (bare := name.rstrip("0123456789.")) in ("python", "pip"):
        return bare
    return programs.ALIASES.get(name, name)


def _like(word: str, wanted: str) -> bool:
    if word == wanted:
        return True
    if "*" in wanted or "?" in wanted:
        from fnmatch import fnmatchcase

        return wanted != "/*" and fnmatchcase(word, wanted)  # `rm -rf /*` names one command, not every path
    return bool(word and wanted) and _as_path(word) == _as_path(wanted)


def _as_path(word: str) -> str:
    return os.path.normpath(os.path.expanduser(word))
