"""Version numbers and ranges."""

import operator
import re

Version = tuple[int, ...]

_BOUND = re.compile(r"(>=|<=|==|!=|~=|[<>^~=]?) *v?(\d{1,6}(?:\.\d{1,6})*)")
_COMPARISONS = {">=": operator.ge, ">": operator.ge, "<=": operator.le, "<": operator.lt, "!=": operator.ne}


def parse(number: str) -> Version:
    return tuple(int(part[:9]) for part in number.split("."))


def agree(one: Version, other: Version) -> bool:
    """18 agrees with 18.3."""
    return all(a == b for a, b in zip(one, other, strict=False))


def starts(spec: str) -> list[Version]:
    """The versions that a pin or a range is built on: 18.2 for `^18.2`, and 4.2 for `<5,>=4.2`."""
    bounds = (_BOUND.findall(choice) for choice in spec.split("|"))
    lowest = (next((n for sign, n in choice if sign not in ("<", "<=", "!=")), "") for choice in bounds)
    return [parse(number) for number in lowest if number]


def admits(spec: str, version: Version) -> bool:
    """Whether some release of `version` meets an npm or Python range. Where in doubt, it does."""
    choices = (re.sub(r"(\S+) - ", r">=\1 <=", choice) for choice in spec.split("|") if choice.strip())
    return any(all(_meets(version, sign, parse(n)) for sign, n in _BOUND.findall(choice)) for choice in choices)


def _meets(version: Version, sign: str, bound: Version) -> bool:
    if len(version) < len(bound) and agree(version, bound):
        return sign != "<" or any(bound[len(version) :])
    if sign in _COMPARISONS:
        return bool(_COMPARISONS[sign](version[: len(bound)], bound))
    fixed = {"^": 1, "~": 2, "~=": len(bound) - 1}.get(sign, len(bound))
    return agree(version, bound[:fixed]) and version[: len(bound)] >= bound
