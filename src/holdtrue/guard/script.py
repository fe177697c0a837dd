"""Every call that a script makes, through wrappers and nested shells, with the folder that it runs in."""

from __future__ import annotations

import os
import re

from holdtrue.guard import powershell, programs, shell
from holdtrue.guard.call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The options with which a program, or what it wraps, runs in another folder.
_FOLDER_OPTIONS = {"git": ("-C",), "make": ("-C",), "env": ("-C", "--chdir"), "uv": ("--directory",)}
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
# In Python, JavaScript, Perl or Ruby: a call that starts a process, and its command if that is spelt out.
_STARTS_A_PROCESS = r"""\b(?:system|run|call|check_\w+|[Pp]open|exec\w*|spawn\w*)\(\[?(["'][^()\n]*)"""
# What a command wraps is read again, and the number of scripts within scripts can double with each level.
_MOST_REREAD, _LEAST_SCRIPT = 500_000, 1_000  # characters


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
        script = powershell.as_bash(script) if powershell.has_cmdlet(script) else script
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
        return " ".join(_after_options(call.words[1:], *programs.SCRIPT_WRAPPERS[call.program]))
    if call.program in ("pwsh", "powershell"):
        start = next((at + 1 for at, word in enumerate(call.words) if word.lower() in ("-c", "-command")), None)
        return powershell.as_bash(" ".join(call.words[start:])) if start else ""
    if call.program in programs.TAKE_A_SCRIPT or call.words[:2] == ["env", "-S"]:
        for at, word in enumerate(call.words):
            if word in ("-S", "--command") or (word[:1] == "-" and word[1:].isalpha() and "c" in word):
                return next((later for later in call.words[at + 1 :] if not later.startswith("-")), "")
        return fed(call) if call.program in programs.SHELLS else ""
    if call.program in programs.INTERPRETERS and (code := inline_code(call)):
        return "\n".join(re.sub(r"""["',\[\]]""", " ", run) for run in re.findall(_STARTS_A_PROCESS, code))
    if call.action == "git submodule" and "foreach" in call.words:
        return " ".join(_after_options(call.words[call.words.index("foreach") + 1 :], "", 0))
    return call.operands[0] if call.program == "trap" and call.operands else ""


def _wrapped(call: Call) -> Call | None:
    words = [call.program, *call.words[1:]]
    length = next((count for count in (3, 2, 1) if " ".join(words[:count]) in programs.WRAPPERS), 0)
    if call.program == "python" and "-m" in call.flags and "-m" in words:
        rest = words[words.index("-m") + 1 :]
    elif call.program in programs.SHELLS:  # `bash deploy.sh` runs deploy.sh
        rest = _after_options(words[1:], "-o -O", 0)
    elif length and words[:2] not in (["command", "-v"], ["command", "-V"]):
        rest = _after_options(words[length:], *programs.WRAPPERS[" ".join(words[:length])])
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


def _after_options(words: list[str], valued: str, operands: int) -> list[str]:
    """What is left after a wrapper's own options, assignments and operands."""
    at = 0
    while at < len(words):
        word = words[at]
        if word.startswith("-"):
            at += word in valued.split() or (word[1:].isalpha() and f"-{word[-1]}" in valued.split())
        elif not ("=" in word and word.partition("=")[0].isidentifier()):
            if not operands:
                break
            operands -= 1
        at += 1
    return words[at:]


def _run_by_find(words: list[str]) -> Iterator[list[str]]:
    for start, word in enumerate(words):
        if word in _FIND_RUNS:
            end = next((at for at in range(start, len(words)) if words[at] in (";", "+")), len(words))
            yield words[start + 1 : end]
