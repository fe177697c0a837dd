"""Whether a setting has the value that a statement gives, and how the statement would put the setting's value."""

import re

from holdtrue.checks.values import versions
from holdtrue.checks.values.formats import KeyValue
from holdtrue.checks.values.statements import StatedValue
from holdtrue.english import key_words as words
from holdtrue.english import quantities
from holdtrue.english.quantities import UNITS, Quantity

_SWITCHES = (("true", "false"), ("on", "off"), ("enabled", "disabled"), ("yes", "no"), ("1", "0"))
_IS_ON = {word: word == pair[0] for pair in _SWITCHES for word in pair}
_VERSION = re.compile(r"(v?)(\d+(?:\.\d+)*)(\.x)?(-.+)?")
_UNRESOLVED = re.compile(r"[${}]")  # ${PORT}, {{ .Values.port }}


def quantity(setting: KeyValue) -> Quantity | None:
    """Its number, in the unit of the value (`30s`) or else of the key (`TIMEOUT_MS`)."""
    found = quantities.parse(setting.value) if setting.value[0].isdigit() else None
    return found and found._replace(unit=found.unit or unit_in(setting.name))


def unit_in(name: str) -> str:
    *others, last = words.parts(name) or [""]
    return last if last in UNITS and last not in ("min", "m", "b", "d", "g") and others[-1:] != ["per"] else ""


def agrees(statement: StatedValue, setting: KeyValue) -> bool:
    if statement.value.lower() == setting.value.lower():
        return True
    if statement.is_word:
        return _IS_ON.get(statement.value.lower(), "stated") == _IS_ON.get(setting.value.lower())
    if setting.package or not (stated := quantities.parse(statement.value)):
        version = _VERSION.fullmatch(statement.value)
        if not version or (version[4] and not setting.value.endswith(version[4])):
            return False
        return any(versions.agree(versions.parse(version[2]), start) for start in versions.starts(setting.value))
    found = quantity(setting)
    return found is not None and quantities.scale(stated, found) is not None


def allows(statement: StatedValue, setting: KeyValue) -> bool:
    """Whether the statement can still be true: of a range of versions, or of a value that is filled in later."""
    if agrees(statement, setting) or _UNRESOLVED.search(setting.value):
        return True
    version = _VERSION.fullmatch(statement.value)
    if not setting.package or not version or version[4]:
        return False
    return versions.admits(re.sub(r"(?<=\d)-[a-z].*", "", setting.value), versions.parse(version[2]))


def family_of(statement: StatedValue) -> str:
    """A pattern for the values that could replace a name with digits in it, as `us-east-2` could `eu-west-1`."""
    value = statement.value
    if not (statement.linked or statement.owners):  # as the subject of its sentence, it is not said to be in use
        return ""
    if re.fullmatch(r"[a-z]{2}-[a-z]+-\d", value):
        return r"[a-z]{2}-[a-z]+-\d"
    family = re.match(r"[A-Za-z]{2,}[.-](?=.*\d)|[A-Za-z]{2,}(?=\d{4})|net(?=\d)", value) if statement.is_word else None
    return rf"{re.escape(family[0])}[\w.-]*\d" if family else ""


def restated(statement: StatedValue, was: KeyValue, now: KeyValue) -> str:
    """The new value in the statement's manner, or "" if a person has to word it."""
    written = statement.value
    if statement.is_outcome:  # "we raised it to 500" did happen, whatever the value is now
        return ""
    if statement.is_word:
        pair = next((pair for pair in _SWITCHES if written.lower() in pair), None)
        if not pair or now.value.lower() not in _IS_ON:
            return now.value if re.fullmatch(r"[\w.+/-]+", now.value) else ""
        word = pair[not _IS_ON[now.value.lower()]]
        return word.capitalize() if written[0].isupper() else word
    if now.package or not (stated := quantities.parse(written)):
        return _restated_version(written, now.value)
    old, new = quantity(was), quantity(now)
    scale = quantities.scale(stated, old) if old else None
    if not old or not new or scale is None:
        return ""
    if old.unit != new.unit:
        if not (old.unit and stated.unit and old.measures == new.measures):
            return ""
        scale *= UNITS[new.unit].factors[0] / UNITS[old.unit].factors[0]
    return quantities.restated(written, new.number * scale)


def _restated_version(written: str, spec: str) -> str:
    """As precise as it was: "18" becomes "19" for ^19.0.0."""
    version, starts = _VERSION.fullmatch(written), versions.starts(spec)
    if not version or not starts:
        return ""
    if version[4]:
        return spec
    return version[1] + ".".join(map(str, starts[-1][: version[2].count(".") + 1])) + (version[3] or "")
