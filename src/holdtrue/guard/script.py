"""The calls that a script makes, through wrappers and nested shells, each as its program understands it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from holdtrue.guard import programs, shell
from holdtrue.guard.shell import SimpleCommand

# The options with which a program, or what it wraps, runs in another folder.
_FOLDER_OPTIONS = {"git": ("-C",), "make": ("-C",), "env": ("-C", "--chdir"), "uv": ("--directory",)}
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
# In Python, JavaScript, Perl or Ruby: a call that starts a process, and its command if that is spelt out.
_STARTS_A_PROCESS = r"""\b(?:system|run|call|check_\w+|[Pp]open|exec\w*|spawn\w*)\(\[?(["'][^()\n]*)"""
# What a command wraps is read again, and the number of scripts within scripts can double with each level.
_MOST_REREAD, _LEAST_SCRIPT = 500_000, 1_000  # characters


class Call:
    """A command, with its flags in any order and spelling, and its operands."""

    def __init__(self, words: list[str], folder: str = "", command: SimpleCommand | None = None) -> None:
        self.words = words
        self.folder = folder  # where it runs
        self.command = command or SimpleCommand(())  # with its redirections and input
        self.program = _program_name(words[0]) if words else ""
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
                others = (word for word in self.words[1:] if flag not in Call([*self.action.split(), word]).flags)
                rest = [word for word in others if word != self.operands[0]]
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


def calls(script: str, folder: str, variables: dict[str, str] | None = None) -> list[Call]:
    """A wrapper is listed before what it wraps, so that a rule may name either. Raises RecursionError if too deep.

    `variables` is filled with the environment, as the script changes it.
    """
    return _Walk({} if variables is None else variables).script(script, folder)


def resolve(word: str, folder: str) -> str:
    """The absolute path that a word names. An unknown start, such as `$(pwd)/`, is taken for the folder."""
    if word.startswith(("$", "`")) and "/" in word:
        start = max(word.rfind(")/"), word.rfind("`/"), 0)
        word = word[word.index("/", start) + 1 :]
    return os.path.normpath(os.path.join(folder, os.path.expanduser(word)))


def fed(call: Call) -> str:
    """What a call gets on its standard input, where the script spells that out."""
    feeder = call.command.feeder
    if call.command.text or not feeder or not feeder.words:
        return call.command.text
    if feeder.words[0] in ("echo", "printf"):
        words = [word for word in feeder.words[1:] if word not in ("-n", "-e") and not word.startswith("%")]
        return " ".join(words).replace("\\n", "\n")
    return feeder.text


def inline_code(call: Call) -> str:
    """The program that an interpreter is given on its command line or its standard input."""
    return "\n".join(call.given("-c", "-e", "-E", "-p", "--eval", "--print")) or fed(call)


class _Walk:
    def __init__(self, variables: dict[str, str]) -> None:
        self.variables = variables
        variables.update((name, value) for name, value in os.environ.items() if name not in ("PWD", "OLDPWD"))
        self.allowance = _MOST_REREAD

    def script(self, script: str, folder: str) -> list[Call]:
        script = shell.from_powershell(script) if shell.has_cmdlet(script) else script
        found: list[Call] = []
        trails: dict[tuple[int, ...], list[str]] = {(): [folder]}  # the folders that each subshell has been in
        for command in shell.read(script, self.variables):
            scopes = (command.scope[:depth] for depth in range(len(command.scope), -1, -1))
            inherited = next(trails[scope] for scope in scopes if scope in trails)
            trail = trails.setdefault(command.scope, inherited[-1:])
            found += self.layers(Call(command.words, trail[-1], command))
            if found[-1].command is command:
                _move(trail, found[-1])
        return found

    def layers(self, call: Call) -> Iterator[Call]:
        if call.program in ("git", "make"):
            # After git's subcommand, -C means something else.
            end = call.words.index(call.operands[0]) if call.program == "git" and call.operands else None
            call.folder = _folder_after(call, call.words[:end])
        yield call
        if script := _script(call):
            self.reread(max(len(script), _LEAST_SCRIPT))
            yield from self.script(script, call.folder)
        elif call.program == "find":
            for words in _run_by_find(call.words):
                self.reread(max(sum(map(len, words)), _LEAST_SCRIPT))
                yield from self.layers(Call(words, call.folder))
        elif wrapped := _wrapped(call) or call.renamed(programs.SAME_COMMANDS) or call.renamed(programs.STAND_INS):
            self.reread(sum(map(len, wrapped.words)))
            yield from self.layers(wrapped)

    def reread(self, characters: int) -> None:
        self.allowance -= characters
        if self.allowance < 0:
            raise RecursionError


def _move(trail: list[str], call: Call) -> None:
    if call.program == "popd" or (call.program == "cd" and call.operands == ["-"]):
        del trail[max(len(trail) - 1, 1) :]
    elif call.program in ("cd", "pushd"):
        target = call.operands[0] if call.operands else "~"
        if not target.startswith(("$(", "`")) or "/" in target:
            trail.append(resolve(target, trail[-1]))


def _script(call: Call) -> str:
    """The script that a call hands to a shell, if any."""
    if call.program in programs.SCRIPT_WRAPPERS:
        return " ".join(_after_options(call.words[1:], programs.SCRIPT_WRAPPERS[call.program], call.program))
    if call.program in ("pwsh", "powershell"):
        start = next((at + 1 for at, word in enumerate(call.words) if word.lower() in ("-c", "-command")), None)
        return shell.from_powershell(" ".join(call.words[start:])) if start else ""
    if call.program in programs.TAKE_A_SCRIPT or call.words[:2] == ["env", "-S"]:
        for at, word in enumerate(call.words):
            if word in ("-S", "--command") or (word[:1] == "-" and word[1:].isalpha() and "c" in word):
                return next((later for later in call.words[at + 1 :] if not later.startswith("-")), "")
        return fed(call) if call.program in programs.SHELLS else ""
    if call.program in programs.INTERPRETERS and (code := inline_code(call)):
        return "\n".join(re.sub(r"""["',\[\]]""", " ", run) for run in re.findall(_STARTS_A_PROCESS, code))
    if call.action == "git submodule" and "foreach" in call.words:
        return " ".join(_after_options(call.words[call.words.index("foreach") + 1 :]))
    return call.operands[0] if call.program == "trap" and call.operands else ""


def _wrapped(call: Call) -> Call | None:
    words = [call.program, *call.words[1:]]
    wrapper = next((name for count in (3, 2, 1) if (name := " ".join(words[:count])) in programs.WRAPPERS), "")
    if call.program == "python" and "-m" in call.flags and "-m" in words:
        rest = words[words.index("-m") + 1 :]
    elif call.program in programs.SHELLS:  # `bash deploy.sh` runs deploy.sh
        rest = _after_options(words[1:], "-o -O")
    elif wrapper and words[:2] not in (["command", "-v"], ["command", "-V"]):
        rest = _after_options(words[len(wrapper.split()) :], programs.WRAPPERS[wrapper], wrapper)
    else:
        return None
    if not rest:
        return None
    folder = _folder_after(call, words[: -len(rest)])
    return Call(rest + fed(call).split() if call.program == "xargs" else rest, folder, call.command)


def _folder_after(call: Call, options: list[str]) -> str:
    folder = call.folder
    for at, option in enumerate(options[:-1]):
        if option in _FOLDER_OPTIONS.get(call.program, ()):
            folder = resolve(options[at + 1], folder)
    return folder


def _after_options(words: list[str], valued: str = "", wrapper: str = "") -> list[str]:
    """What is left after a wrapper's own options, assignments and operand."""
    at, has_an_operand = 0, wrapper in programs.WITH_AN_OPERAND
    while at < len(words):
        word = words[at]
        if word.startswith("-"):
            at += word in valued.split() or (word[1:].isalpha() and f"-{word[-1]}" in valued.split())
        elif not ("=" in word and word.partition("=")[0].isidentifier()):
            if not has_an_operand:
                break
            has_an_operand = False
        at += 1
    return words[at:]


def _run_by_find(words: list[str]) -> Iterator[list[str]]:
    for start, word in enumerate(words):
        if word in _FIND_RUNS:
            end = next((at for at in range(start, len(words)) if words[at] in (";", "+")), len(words))
            yield words[start + 1 : end]


def _program_name(word: str) -> str:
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
