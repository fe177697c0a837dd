"""Numbers as people and files write them, with their units: "three", "30s", `30_000`, "5%", `512Mi`."""

import math
import re
from typing import NamedTuple

TIME, SIZE, SHARE = "time", "size", "share"


class Unit(NamedTuple):
    measures: str
    factors: tuple[float, ...]  # to seconds, bytes or a fraction; a megabyte is either of two sizes


def _units(measures: str, names: str, *factors: float) -> dict[str, Unit]:
    return dict.fromkeys(names.split(), Unit(measures, factors))


UNITS = {
    **_units(TIME, "ms msec millis millisecond milliseconds", 0.001),
    **_units(TIME, "s sec secs second seconds", 1),
    **_units(TIME, "m min mins minute minutes", 60),
    **_units(TIME, "h hr hrs hour hours", 3_600),
    **_units(TIME, "d day days", 86_400),
    **_units(TIME, "week weeks", 604_800),
    **_units(TIME, "year years", 31_536_000),
    **_units(SIZE, "b byte bytes", 1),
    **_units(SIZE, "kb kib ki kilobyte kilobytes", 1024, 1e3),
    **_units(SIZE, "mb mib mi megabyte megabytes", 1024**2, 1e6),
    **_units(SIZE, "gb gib gi g gigabyte gigabytes", 1024**3, 1e9),
    **_units(SHARE, "% pct percent percentage", 0.01),
}
# What a bare number in a file may be counted in, when a text gives it with a unit.
_USUAL = {TIME: ("s", "ms"), SIZE: ("b",), SHARE: ()}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 20 + 10 * at for at, word in enumerate(_TENS)},
    "a": 1,
    "an": 1,
    "a single": 1,
    "twice": 2,
    "a dozen": 12,
    "half an": 0.5,
}
_MULTIPLES = {"hundred": 100, "thousand": 1_000, "k": 1_000, "million": 1_000_000}

IN_WORDS = (
    rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(reversed(_SMALL))}"
    r"|a single|twice|a dozen|(?:half )?an(?= hour)|a(?= (?:second|minute|day|week|year|hundred|thousand|million)\b)"
)
_DIGITS = r"\d{1,3}(?:[,_]\d{3})+(?!\d)|\d{1,18}(?:\.\d{1,9})?"
_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
QUANTITY = (
    rf"(?i:(?P<number>{_DIGITS}|(?:{IN_WORDS})\b)(?P<multiple>k\b| (?:hundred|thousand|million)\b)?"
    rf"(?:[ \u00a0-]?(?P<unit>{_UNIT})(?!\w|['’]\w))?)"
)
_QUANTITY = re.compile(QUANTITY)


class Quantity(NamedTuple):
    number: float
    unit: str = ""

    @property
    def measures(self) -> str:
        return UNITS[self.unit].measures if self.unit else ""


def parse(written: str) -> Quantity | None:
    if not (match := _QUANTITY.fullmatch(written)):
        return None
    text = match["number"].lower()
    if text[0].isdigit():
        number = float(re.sub("[,_]", "", text))
    else:
        number = _WORDS[text] if text in _WORDS else sum(_WORDS[word] for word in re.split("[- ]", text))
    return Quantity(
        number * _MULTIPLES.get((match["multiple"] or "").strip().lower(), 1), (match["unit"] or "").lower()
    )


def scale(stated: Quantity, found: Quantity) -> float | None:
    """What to multiply a number in a file by to get the stated one, if the two can be the same amount."""
    return next((f for f in _scales(stated.unit, found.unit) if math.isclose(found.number * f, stated.number)), None)


def _scales(stated: str, found: str) -> list[float]:
    if not stated:
        return [1]
    unit = UNITS[stated]
    if found == "m" and unit.measures == SIZE:  # as nginx and the JVM write it
        found = "mb"
    if found:
        same_sort = UNITS[found].measures == unit.measures
        return [mine / theirs for mine in UNITS[found].factors for theirs in unit.factors] if same_sort else []
    usual = [UNITS[name].factors[0] for name in _USUAL[unit.measures]] or [1]
    return [*(mine / theirs for mine in usual for theirs in unit.factors), 1]


def restated(written: str, number: float) -> str:
    """Another number in the same words, as "twelve" for "three" or "45s" for "30s". "" if it has no neat form."""
    match = _QUANTITY.fullmatch(written)
    if not match or not math.isclose(number, round(number, 3)) or match["number"].lower() == "twice":
        return ""
    old, rest = match["number"], written[match.end("multiple" if match["multiple"] else "number") :]
    separator = next((mark for mark in ",_" if mark in old), "")
    new = f"{number:{separator}.3f}".rstrip("0").rstrip(".")
    if not old[0].isdigit() and new.isdigit() and int(new) <= 12:
        new = _SMALL[int(new)].capitalize() if old[0].isupper() else _SMALL[int(new)]
    if rest.startswith(" ") and rest.strip().removesuffix("s") + "s" in UNITS and len(rest.strip()) > 2:
        rest = rest.removesuffix("s") + "s" * (number != 1)
    return new + rest
