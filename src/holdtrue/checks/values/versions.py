"""Version numbers and ranges, and the words that use a version to name a feature."""

import operator
import re

Version = tuple[int, ...]

_BOUND = re.compile(r"(>=|<=|==|!=|~=|[<>^~=]?) *v?(\d{1,6}(?:\.\d{1,6})*)")
_COMPARISONS = {">=": operator.ge, ">": operator.ge, "<=": operator.le, "<": operator.lt, "!=": operator.ne}

# "Since React 18", "added in Python 3.12": when something began, which stays true in later versions.
_WHEN_IT_BEGAN = re.compile(
    r"(?i)\b(?:since|before|after|until|than|as of|starting (?:with|in|from)|prior to"
    r"|(?:new|added|introduced|fixed|changed|landed|arrived|came|available|bugs?|broken?) (?:in|with)) +`?$"
)
# A version is the one in use if nothing follows it but these. Any other word makes it an adjective: "Python 3.12
# `type` aliases", "React 18's batching".
_STILL_THE_VERSION = re.compile(
    r"""(?ix) [`*_"']* (?: \s*$ | \s*[^\w\s`'’"*] | \s{3} | \s+(?:
    and|or|but|so|as|at|by|for|from|in|on|to|with|via|under|across|throughout|until|because|since|while|when|which|that
    |is|are|has|must|should|will|stays?|remains?|runs?|powers?|serves?|backs?|holds?|stores?|handles?|comes|ships|builds
    |here|there|now|today|only|still|too|yet|everywhere|required|needed|installed|pinned|\w+ly|per|see|plus|alongside
    |lts|runtime|interpreter|toolchain|compiler|images?|containers?|base|alpine|slim|venv|virtualenv|environment|series
    |apps?|application|project|codebase|service|backend|frontend|monolith|server|database|db|cluster|instance|release
    )\b)"""
)


def names_a_feature(text: str, start: int, end: int) -> bool:
    """Whether the name and version in this span tell of a feature, and not of what is in use."""
    return bool(_WHEN_IT_BEGAN.search(text, max(start - 24, 0), start)) or not _STILL_THE_VERSION.match(text, end)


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
