"""Reading a shell script into the simple commands that it would run. Nothing is executed.

The grammar is Bash's. A script that Bash would refuse is read as far as it goes, since the
commands before the mistake may still run. PowerShell is respelt first, as far as it concerns files.
"""

from __future__ import annotations

import re

_BLANKS = re.compile(r"(?:[ \t\r]|\\\n)*(?:#.*)?")
_OPERATOR = re.compile(r"(?:\d*(<<<|<<-?|<>|[<>]&|>[>|]|[<>](?!\())|(&>>?))|;;&?|;&|&&|\|[|&]?|[;&()\n]")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>\\'"`$]+""")
_PLAIN_IN_QUOTES = re.compile(r'[^\\"`$]+')
_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?[-=?][^{}`$]*)?\}|(\w+))")
_ASSIGNMENT = re.compile(r"(\w+)(?:\[[^]]*\])?\+?=")

# Words that shape a compound command, and are no part of the simple command after them.
_KEYWORDS = frozenset(["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"])
_DECLARATIONS = frozenset(["export", "declare", "local", "readonly", "typeset"])
_BREAK = "\0"  # parts the words that one variable stands for
_LONGEST_VALUE = 4_096  # so that `a=$a$a`, repeated, can't fill the memory
_MOST_LOOKED_AHEAD = 1_000_000  # for closing brackets; nested or unclosed ones are each read to their end

# PowerShell's names for these programs and options.
_CMDLETS = {
    "cat": "get-content gc type import-csv",
    "tee": "set-content add-content clear-content out-file new-item tee-object export-csv ni ac",
    "rm": "remove-item del erase rd ri",
    "cp": "copy-item copy cpi",
    "mv": "move-item rename-item move ren",
    "cd": "set-location push-location sl chdir",
    "ls": "get-childitem get-item test-path gci dir",
    "eval": "invoke-expression iex",
}
_PROGRAM_OF = {name: program for program, names in _CMDLETS.items() for name in names.split()}
_PARAMETERS = {"recurse": "--recursive", "force": "--force"}
_FIRST_WORD = r"(?m)((?:^|[;|&({=])\s*)([A-Za-z-]+)(?=\s|$)"
_PARAMETER = r"(?i)(?<=\s)-(recurse|force|(?:literal|file)?path|destination|value|encoding|itemtype)\b:?"


class SimpleCommand:
    """Its words are without their quotes. An expansion whose value is unknown stays as it was written."""

    def __init__(self, scope: tuple[int, ...], feeder: SimpleCommand | None = None) -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []  # the operator, without its descriptor, and the target
        self.text = ""  # what a here-document or a here-string feeds it
        self.feeder = feeder  # the command before it in a pipe
        self.scope = scope  # the subshells around it, outermost first


def read(script: str, variables: dict[str, str] | None = None) -> list[SimpleCommand]:
    """The script's commands, in the order in which they start. Its assignments are added to `variables`.

    Raises RecursionError if it is nested too deeply to read in good time.
    """
    reader = _ScriptReader(script.replace(_BREAK, ""), {} if variables is None else variables, (), None)
    reader.script()
    return reader.commands


def has_cmdlet(script: str) -> bool:
    lower = script.lower()
    if not any("-" in name and name in lower for name in _PROGRAM_OF):  # most scripts are spared the pattern
        return False
    return any("-" in word and word in _PROGRAM_OF for _, word in re.findall(_FIRST_WORD, lower))


def from_powershell(script: str) -> str:
    script = re.sub(r"`\r?\n", " ", script).replace("\\", "/")
    script = re.sub(_FIRST_WORD, lambda found: found[1] + _PROGRAM_OF.get(found[2].lower(), found[2]), script)
    return re.sub(_PARAMETER, lambda found: _PARAMETERS.get(found[1].lower(), ""), script)


class _ScriptReader:
    def __init__(
        self, source: str, variables: dict[str, str], scope: tuple[int, ...], outer: _ScriptReader | None
    ) -> None:
        self.source = source
        self.at = 0
        self.variables = variables
        self.commands: list[SimpleCommand] = outer.commands if outer else []
        self.outermost: _ScriptReader = outer.outermost if outer else self
        self.looked_ahead = 0  # characters, counted in the outermost reader
        self.scope = scope
        self.documents: list[tuple[SimpleCommand, str, bool, bool]] = []  # here-documents that start on the next line

    def script(self, *, nested: bool = False) -> None:
        """Read to the end, or to the parenthesis that closes a nested script."""
        command = SimpleCommand(self.scope)
        while self.more():
            operator = self.take(_OPERATOR)
            if not operator:
                self.element(command)
            elif redirection := operator[1] or operator[2]:
                self.redirect(command, redirection)
            elif operator[0] == ")" and nested:
                break
            elif operator[0] == "(":
                self.parenthesis(command)
            else:
                command = self.separate(command, operator[0])
        self.finish(command)

    def separate(self, command: SimpleCommand, operator: str) -> SimpleCommand:
        self.finish(command)
        if operator == "\n":
            self.here_documents()
        elif operator.startswith((";;", ";&")):
            self.case_pattern()
        if operator in ("|", "|&"):
            return SimpleCommand(self.scope, command)
        return SimpleCommand(self.scope, None if command.words else command.feeder)

    def finish(self, command: SimpleCommand) -> None:
        if command.words or command.redirects:
            self.commands.append(command)

    def subshell(self) -> None:
        outer = self.scope
        self.scope = (*outer, self.at)
        self.script(nested=True)
        self.scope = outer

    def parenthesis(self, command: SimpleCommand) -> None:
        """A subshell, a sum such as `((n > 1))`, or the `()` of a function, whose name is no command."""
        if self.more() and self.skip(")"):
            command.words.clear()
        elif not self.arithmetic(self.at - 1):
            self.subshell()

    def arithmetic(self, start: int) -> bool:
        """Pass over the `((...))` at `start`, if it is one and not a subshell within a subshell."""
        if not self.source.startswith("((", start):
            return False
        end = self.closing(start + 2, "(", ")")
        if not self.source.startswith("))", end):
            return False
        self.inner(self.source[start + 2 : end]).quoted("")
        self.at = end + 2
        return True

    def element(self, command: SimpleCommand) -> None:
        """A word, an assignment, or the head of a compound command."""
        start = self.at
        assignment = _ASSIGNMENT.match(self.source, start)
        word = self.word()
        written = self.source[start : self.at]
        if assignment and (not command.words or command.words[0] in _DECLARATIONS):
            if self.skip("("):
                word += _BREAK.join(self.words_until(")"))
            self.variables[assignment[1]] = word.partition("=")[2][:_LONGEST_VALUE]
        elif command.words not in ([], ["time"]) or not self.compound(written):
            command.words += [part for part in word.split(_BREAK) if part or _BREAK not in word]

    def compound(self, keyword: str) -> bool:
        if keyword in ("for", "select"):
            if self.more() and not self.arithmetic(self.at):
                name, *rest = self.words_until(";", "\n", "do") or [""]
                self.variables[name] = _BREAK.join(rest[1:])[:_LONGEST_VALUE]
        elif keyword == "case":
            self.words_until("in")
            self.case_pattern()
        elif keyword == "[[":
            self.words_until("]]")
        elif keyword == "function":
            self.more()
            self.word()
        else:
            return keyword in _KEYWORDS
        return True

    def case_pattern(self) -> None:
        self.words_until(")", "esac")

    def words_until(self, *ends: str) -> list[str]:
        """Words that are data, up to one of `ends`. Operators among them mean nothing."""
        words = []
        while self.more():
            start = self.at
            if not self.take(_OPERATOR):
                words.append(self.word())
            written = self.source[start : self.at]
            if written == "\n":
                self.here_documents()
            if written in ends:
                return words if _OPERATOR.match(written) else words[:-1]
        return words

    def redirect(self, command: SimpleCommand, operator: str) -> None:
        self.more()
        start = self.at
        target = self.word()
        if operator == "<<<":
            command.text = target.replace(_BREAK, " ")
        elif operator.startswith("<<"):
            self.documents.append((command, target, operator == "<<-", target == self.source[start : self.at]))
        elif not (operator.endswith("&") and (target.isdigit() or target == "-")):
            command.redirects += [(operator, path) for path in target.split(_BREAK)]

    def here_documents(self) -> None:
        documents, self.documents = self.documents, []
        for command, delimiter, indented, expands in documents:
            lines = []
            while self.at < len(self.source):
                line = self.until("\n")
                if (line.lstrip("\t") if indented else line).rstrip("\r") == delimiter:
                    break
                lines.append(line)
            command.text = "\n".join(lines)
            if expands:
                self.inner(command.text).quoted("")

    def word(self) -> str:
        parts = []
        while self.at < len(self.source):
            start = self.at
            if plain := self.take(_PLAIN):
                parts.append(plain[0])
            elif self.skip("\\"):
                parts.append(self.character().strip("\n"))
            elif self.skip("'"):
                parts.append(self.until("'"))
            elif self.skip('"') or self.skip('$"'):
                parts.append(self.quoted('"'))
            elif self.skip("$'"):
                parts.append(_unescaped(self.until("'", escapes=True)))
            elif self.skip("<(") or self.skip(">("):
                self.subshell()
                parts.append(self.source[start : self.at])
            elif self.source[start] in "$`":
                parts.append(self.expansion(split=True))
            else:
                break
        return "".join(parts)

    def quoted(self, end: str) -> str:
        """Text in which only expansions are special, up to the character `end` if there is one."""
        parts = []
        while self.at < len(self.source) and not (end and self.skip(end)):
            if plain := self.take(_PLAIN_IN_QUOTES):
                parts.append(plain[0])
            elif self.skip("\\"):
                escaped = self.character()
                parts.append(escaped.strip("\n") if escaped in '$`"\\\n' else f"\\{escaped}")
            elif self.source[self.at] == '"':
                parts.append(self.character())
            else:
                parts.append(self.expansion(split=False))
        return "".join(parts)

    def expansion(self, *, split: bool) -> str:
        """A variable's value if it is known, else the expansion as written. Commands within it are read."""
        start = self.at
        if variable := self.take(_VARIABLE):
            if (value := self.variables.get(variable[1] or variable[2])) is not None:
                return (_BREAK.join(value.split()) or _BREAK) if split else value
        elif self.skip("`"):
            self.inner(re.sub(r"\\([$`\\])", r"\1", self.until("`", escapes=True))).script()
        elif self.skip("${"):
            end = self.closing(self.at, "{", "}")
            self.inner(self.source[self.at : end]).quoted("")
            self.at = end + 1
        elif not self.skip("$("):
            self.at += 1
        elif not self.arithmetic(self.at - 1):
            self.subshell()
        return self.source[start : self.at]

    def inner(self, source: str) -> _ScriptReader:
        return _ScriptReader(source, self.variables, (*self.scope, self.at), self)

    def more(self) -> bool:
        """Pass over blanks and a comment, and say whether anything is left."""
        self.take(_BLANKS)
        return self.at < len(self.source)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.at):
            self.at = match.end()
        return match

    def skip(self, text: str) -> bool:
        if found := self.source.startswith(text, self.at):
            self.at += len(text)
        return found

    def character(self) -> str:
        self.at += 1
        return self.source[self.at - 1 : self.at]

    def until(self, end: str, *, escapes: bool = False) -> str:
        start = at = self.at
        while at < len(self.source) and self.source[at] != end:
            if escapes:
                at += 2 if self.source[at] == "\\" else 1
            elif (at := self.source.find(end, at)) < 0:
                at = len(self.source)
        self.at = at + 1
        return self.source[start:at]

    def closing(self, start: int, opener: str, closer: str) -> int:
        depth, at = 1, start
        while at < len(self.source) and (depth := depth + (self.source[at] == opener) - (self.source[at] == closer)):
            at += 1
        self.outermost.looked_ahead += at - start
        if self.outermost.looked_ahead > _MOST_LOOKED_AHEAD:
            raise RecursionError
        return at


def _unescaped(text: str) -> str:
    """The value of `$'text'`."""

    def character(escape: re.Match[str]) -> str:
        return escape[0].encode().decode("unicode_escape").replace(_BREAK, "")

    return re.sub(r"""\\(?:[abfnrtv\\'"]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""", character, text)
