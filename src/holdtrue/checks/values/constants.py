"""Literal values in source code: constants, fields, defaults and keyword arguments, in any language."""

import math
import re
from collections.abc import Iterator

from holdtrue.checks.source_files import without_comments
from holdtrue.checks.values.formats import KeyValue
from holdtrue.english.quantities import UNITS

_LONGEST_LINE = 240  # a longer one is data, or minified
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_IN_BRACKETS = r"\((?:[^()]|\([^()]*\))*+\)"
_EXPRESSION = rf"(?:{_STRING}|{_IN_BRACKETS}|[^,;(){{}}\[\]\"'])++"
_TYPE = r"(?: *: *&?[A-Za-z][\w.]*(?:\[[\w., |]+\]|<\w+>)?(?: \| \w+)?| (?:u?int\d*|float\d+|string|time\.Duration))?"
_ASSIGNED = re.compile(
    rf"""(?<![\w$-])([A-Za-z_][\w-]*+)["']?\]?{_TYPE} *(?::=|=>?(?!=)|:(?!:)) *(?=({_EXPRESSION}))"""
)
# Other places where a name meets its value: `#define A 1`, `env.get("A", 1)`, `app.listen(80)`, `db.SetA(1)`, a flag.
_GIVEN = re.compile(
    rf"""(?:#define (\w+) +|(?:get\w*|setdefault|env[\w.]*|fetch|flag\.\w+)\(["']([\w.-]+)["'], *(?:default=)?"""
    r"""|\.(listen)\(|\.[Ss]et(?!Timeout|Interval)([A-Z]\w+)\(|["']--([\w-]+)["'],[^()]*?default=)"""
    rf"(?=({_EXPRESSION}))"
)
_OPENER = re.compile(
    r"""\s*(?:(?:export|default|public|private|static|final|pub|async|const|let|var|class|def|function|func|fn|impl"""
    r"""|struct|variable|resource|return|new)\s+)*["']?([A-Za-z_][\w.-]*)"""
)
_CONTROL = frozenset(("if", "else", "elif", "for", "while", "try", "except", "catch", "with", "switch", "case"))

_NUMBER = r"\d[\d_]{0,20}(?:\.\d{1,9})?(?:e\d{1,2})?"
_FACTOR = re.compile(rf"({_NUMBER})(?:[lLuUf]|[ui]\d+|usize)?(?: *(\*\*|<<) *(\d{{1,2}}))?")
# Each gives an `amount` and a `unit`: timedelta(minutes=5), Duration::from_secs(5), 5 * time.Second, 5.minutes.
_DURATIONS = (
    re.compile(r"[\w.]*timedelta\((?P<unit>\w+) ?= ?(?P<amount>[^,]+)\)"),
    re.compile(r"[\w:.]*Duration(?:::from_|\.of)(?P<unit>\w+)\((?P<amount>.+)\)"),
    re.compile(r"(?P<amount>.+?)(?: ?\* ?time\.|\.)(?P<unit>[A-Za-z]+)"),
)
# Each gives the value inside: a default after `||`, a conversion, a lookup with a default, a field's declaration.
_WRAPPERS = (
    re.compile(rf".*(?:\|\||\?\?| or ) *({_EXPRESSION})"),
    re.compile(r"(?:int|float|str|Number|parseInt|Some|Decimal|Object\.freeze)?\((.+?)(?:, *10)?\)"),
    re.compile(rf"[\w.]+\(.*\bdefault ?= ?({_EXPRESSION}).*\)"),
    re.compile(rf"[\w.]*(?:get|env|Env|fetch)[\w.]*\((?:{_STRING}), *({_EXPRESSION})\)"),
    re.compile(rf"[\w.]*(?:Field|Option)\(({_EXPRESSION}).*\)"),
    re.compile(r"(.+?)(?: as \w+|\.freeze)"),
)


def from_source(path: str, text: str) -> Iterator[KeyValue]:
    enclosing: list[tuple[int, str]] = []  # the indent and the name of each open block
    code = re.sub(r'(?s)""".*?"""', lambda docstring: "\n" * docstring[0].count("\n"), text)
    for number, line in enumerate(without_comments(path, code).split("\n"), 1):
        if not line.strip() or len(line) > _LONGEST_LINE:
            continue
        indent = len(line) - len(line.lstrip())
        while enclosing and enclosing[-1][0] >= indent and not line.lstrip().startswith((")", "{")):
            enclosing.pop()
        opener = _OPENER.match(line)
        if opener and opener[1] not in _CONTROL:
            enclosing.append((indent, opener[1].removeprefix("self.").removeprefix("this.")))
        for name, value in _named_literals(line):
            owners = [owner for _, owner in enclosing[-4:] if not owner.endswith(name)]
            yield KeyValue((*owners, name), value, number)


def _named_literals(line: str) -> Iterator[tuple[str, str]]:
    pairs = _ASSIGNED.findall(line) if "=" in line or ":" in line else []
    pairs += [("".join(names), expression) for *names, expression in _GIVEN.findall(line)]
    pairs += [("requires", pin) for pin in re.findall(r"""["']([\w.-]+(?:\[\w+\])? ?[=>~]=[\d.,<>=! ]+)["']""", line)]
    for name, expression in dict.fromkeys(pairs):
        if value := expression if name == "requires" else _literal(expression.strip()):
            yield name, value


def _literal(expression: str) -> str:
    """The value of an expression, or "" if it takes running the program to know."""
    if re.fullmatch(_STRING, expression):
        return expression[1:-1]
    if expression.lower() in ("true", "false"):
        return expression.lower()
    if number := _product(expression):
        return number
    for form in _DURATIONS:
        if (match := form.fullmatch(expression)) and match["unit"].lower() in UNITS:
            return (amount := _product(match["amount"])) and f"{amount} {match['unit'].lower()}"
    inner = (match[1].strip() for form in _WRAPPERS if (match := form.fullmatch(expression)))
    return next(filter(None, map(_literal, inner)), "")


def _product(expression: str) -> str:
    """A number, or numbers multiplied as in `5 * 60 * 1000`."""
    if not expression[:1].isdigit():
        return ""
    factors = []
    for part in re.split(r"(?<!\*)\*(?!\*)", expression):
        if not (match := _FACTOR.fullmatch(part.strip())):
            return ""
        base, power = float(match[1].replace("_", "")), int(match[3] or 0)
        factors.append(min(base, 1e3) ** power if match[2] == "**" and base <= 1e3 else base * 2**power)
    number = math.prod(factors)
    return f"{number:.9f}".rstrip("0").rstrip(".") if number < 1e18 else ""
