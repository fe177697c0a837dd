"""Whether a statement is about a setting, judged by their words and never by their values."""

import re
from functools import cached_property

from holdtrue.checks.values import comparing
from holdtrue.checks.values.formats import KeyValue
from holdtrue.checks.values.statements import StatedValue
from holdtrue.english import key_words as words
from holdtrue.english import quantities, value_words
from holdtrue.english.value_words import FILLER, IMPLIED, MEASURED_IN, STAGES, THIS_PROJECT

BY_NAME = 100  # the fit of a key or package that the text spells out
_LABELS = ("name", "app", "image", "container_name", "repository", "kind")  # keys whose values say what a table is for
_PORT, _VERSION, _IMAGE = map(words.root, ("port", "version", "image"))
_MAX, _MIN, _SIZE, _NUMBER = map(words.root, ("max", "min", "size", "number"))
_RUNS = frozenset(("run", "use"))
_OF_ANY_PROJECT = STAGES | value_words.FRONT_ROLES | value_words.OTHER_ROLES
_PACKAGE_ALIASES = {"postgresql": "postgres", "mongodb": "mongo", "golang": "go", "psycopg2": "psycopg"}


class SettingsFile:
    """A version of a file, with the words that say what its settings are for."""

    def __init__(self, path: str, data: bytes, settings: list[KeyValue]) -> None:
        self.path, self.data, self.settings = path, data, settings

    def about(self, setting: KeyValue) -> set[str]:
        """The words of its path, of the tables around it, and of those tables' names and images."""
        labels = (label for table, label in self._labels if setting.key[: len(table)] == table)
        names = (re.sub(r"(?<=\w)\.\w+$", "", self.path), *setting.key[:-1], *labels)
        return {root for name in names for root in words.roots(name)}

    def under(self, handles: set[str]) -> list[KeyValue]:
        """The settings that have any of these words in their last three keys, or as their package."""
        return [self.settings[at] for at in sorted({at for word in handles for at in self._index.get(word, ())})]

    def has_word(self, root: str) -> bool:
        return any(spelling.encode() in self._lower_case for spelling in words.spellings([root]))

    def is_prefix(self, root: str) -> bool:
        """Whether most keys start with this word, as SHOP_PORT and SHOP_DEBUG do."""
        count = sum(words.roots(setting.name)[:1] == (root,) for setting in self.settings)
        return count > 1 and count * 2 > len(self.settings)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, setting in enumerate(self.settings):
            for word in {*words.roots(" ".join(setting.key[-3:])), setting.package and package_name(setting.package)}:
                index.setdefault(word, []).append(at)
        return index

    @cached_property
    def _labels(self) -> list[tuple[tuple[str, ...], str]]:
        return [(s.key[:-1], s.package or s.value) for s in self.settings if s.name in _LABELS]

    @cached_property
    def _lower_case(self) -> bytes:
        return self.data.lower()


def package_name(name: str) -> str:
    """The same for "Next.js" and `next`, and for "React Query" and `@tanstack/react-query`."""
    name = re.sub(r"-(?:binary|dom)$|/core$|^@[\w-]+/(?=\w+-)|[^a-z\d]", "", name.lower())
    name = re.sub(r"(?<=\w{3})(?:js|css)$", "", name)
    return _PACKAGE_ALIASES.get(name, name)


def handles(statement: StatedValue) -> set[str]:
    near = (word.lstrip("+") for word in statement.near)
    return {*near, *words.roots(statement.key), *map(package_name, statement.packages)} - {""}


def telling_words(setting: KeyValue) -> set[str]:
    """Words of which prose must have one to be about this setting, unless it writes the key as code."""
    key = set(_words_of(setting))
    if setting.package:
        name = package_name(setting.package)
        aliases = (alias for alias, meant in _PACKAGE_ALIASES.items() if meant == name)
        return key | set(map(words.root, (name, f"{name}js", f"{name}css", *aliases, *words.parts(setting.package))))
    needs_its_table = key <= IMPLIED.union(*MEASURED_IN.values())
    tables = set(words.roots(" ".join(setting.key[-3:-1]))) - THIS_PROJECT if needs_its_table else set()
    return (key | tables) - IMPLIED


def fit(statement: StatedValue, setting: KeyValue, file: SettingsFile, *, is_named: bool) -> int:
    """How much of the text a setting accounts for, or 0 if the text is not about it. `is_named` is of the file."""
    if _is_spelt_out(statement, setting):
        if not is_named and setting.package and _is_run_by_another(statement, setting, file):
            return 0
        score = BY_NAME
    elif not (score := _fit_by_words(statement, setting, file, is_named)):
        return 0
    about, near = file.about(setting), set(statement.near)
    if _is_for_another(near, about | set(words.roots(setting.name))):
        return 0
    about -= {*words.roots(setting.name), *words.roots(setting.package)}
    return score + 2 * len(about & near) + bool(about & set(statement.around) - near - THIS_PROJECT)


def measures_the_same(statement: StatedValue, setting: KeyValue) -> bool:
    """ "Replicas restart after 3 seconds" is not about `replicas: 3`."""
    stated, found = quantities.parse(statement.value), comparing.quantity(setting)
    if not stated or not stated.unit:
        return True
    if found and found.unit:
        return found.measures == stated.measures or found.unit == "m"
    return not MEASURED_IN[stated.measures].isdisjoint(words.roots(" ".join(setting.key[-2:])))


def _is_spelt_out(statement: StatedValue, setting: KeyValue) -> bool:
    if setting.package and package_name(setting.package) in map(package_name, statement.packages):
        return True
    wanted = words.parts(statement.key)
    endings = (words.parts(" ".join(setting.key[-count:])) for count in range(1, len(setting.key) + 1))
    is_version_of_a_feature = setting.package == setting.name and not statement.packages
    return bool(wanted) and not is_version_of_a_feature and (wanted in endings or _is_its_default(wanted, setting))


def _is_its_default(wanted: list[str], setting: KeyValue) -> bool:
    """As in `bodyLimit: {default: 1024}`."""
    return setting.name in ("default", "value") and wanted == words.parts(" ".join(setting.key[-2:-1]))


def _fit_by_words(statement: StatedValue, setting: KeyValue, file: SettingsFile, is_named: bool) -> int:
    key = _words_of(setting)
    near = set(statement.near)
    said = {word for word in key if word in near or f"+{word}" in near}
    stated = quantities.parse(statement.value)
    implied = IMPLIED | (MEASURED_IN[stated.measures] if stated and stated.unit else frozenset())
    telling = [word for word in key if word not in implied]
    if not telling and not said - IMPLIED:  # `max` in the table `pool` is the pool's maximum
        tables = [[word for word in words.roots(name) if word not in THIS_PROJECT] for name in setting.key[-2::-1]]
        telling = next((table for table in tables[:2] if near.intersection(table)), tables[0] if tables else [])
        said |= near.intersection(telling)
    if not said - IMPLIED or not _is_the_same_sort(statement, setting, key, said):
        return 0
    known = {*statement.around, *file.about(setting), *said}
    unsaid = [word for word in telling if word not in known and word not in THIS_PROJECT and not file.is_prefix(word)]
    head = next(word for word in reversed((*telling[-1:], *key)) if word in said or word in telling)
    if unsaid and (head in unsaid or len(unsaid) > len(said)):
        return 0
    # "Backups are kept for 30 days" is not LOG_RETENTION_DAYS, though "the retention is 30 days" would be.
    in_its_table = (near & set(words.roots(" ".join(setting.key[:-1])))) - THIS_PROJECT - said
    is_vague = (len(said) == 1 or said <= {_MIN, *IMPLIED}) and not in_its_table
    if unsaid and is_vague and not is_named and _has_other_subject(statement, known - set(statement.around)):
        return 0
    if statement.is_in_passing and not is_named and _rests_on_one_word(statement, setting, file, said):
        return 0
    is_plain = not unsaid and len(said - THIS_PROJECT if _PORT in key else said) > 1
    owners = statement.proper if is_plain else [*statement.owners, *statement.proper]
    if not is_named and not _is_theirs(owners, setting, file):
        return 0
    is_whole_name = len(key) > 1 and said.issuperset(key)
    is_given_to_it = is_plain and bool(key) and words.roots(statement.key) == (key[-1],)  # "Webhook retries: 5"
    return max(2 * len(said.intersection(key)) + 2 * is_whole_name + BY_NAME * is_given_to_it, 1)


def _rests_on_one_word(statement: StatedValue, setting: KeyValue, file: SettingsFile, said: set[str]) -> bool:
    """As "a set of 3 instances" would, for `replicas`. In "the timeout is 30s", the word is given the value."""
    if len(said) > 1 or statement.linked in said or _PORT in said:
        return False
    is_a_synonym = set(statement.stems).isdisjoint(map(words.stem, words.parts(" ".join(setting.key))))
    return is_a_synonym or not (file.about(setting) & set(statement.near)) - said - THIS_PROJECT


def _has_other_subject(statement: StatedValue, known: set[str]) -> bool:
    others = {word for word in statement.near if word[0] != "+"} - known
    return bool(others - THIS_PROJECT - IMPLIED - MEASURED_IN[quantities.TIME])


def _words_of(setting: KeyValue) -> list[str]:
    """The words of its name, without the unit. A dependency has none: only its whole name will do."""
    if setting.package:
        return [_IMAGE] if _IMAGE in words.roots(" ".join(setting.key[-2:])) else []
    roots = words.roots(setting.name)
    return [root for root in (roots[:-1] if comparing.unit_in(setting.name) else roots) if root not in FILLER]


def _is_the_same_sort(statement: StatedValue, setting: KeyValue, key: list[str], said: set[str]) -> bool:
    near = set(statement.near)
    names_another_key = len(words.parts(statement.key)) > 1 and not set(words.roots(statement.key)) <= set(key)
    is_the_other_bound = any(a in key and b in near and a not in near for a, b in ((_MAX, _MIN), (_MIN, _MAX)))
    if statement.linked == _PORT and _PORT not in key:
        return False  # "port 80 on the servers" is not a number of servers
    if names_another_key or is_the_other_bound or key == [_VERSION] or not measures_the_same(statement, setting):
        return False
    if statement.is_word != (not re.match(r"v?\d", setting.value)) and setting.value not in ("0", "1"):
        return False
    if _SIZE in key and _SIZE not in said and said.intersection(statement.counted[:1]) and len(statement.counted) == 1:
        return False  # "25 pages" is not the size of a page
    nouns = [word for word in statement.counted if word[0] != "+"]
    if said.intersection(nouns[:-1]) and nouns[-1] not in key and not {*key[-1:]} <= near | IMPLIED:
        return False  # "3 active clinics" is not MAX_ACTIVE_BOOKINGS
    if statement.counted and statement.linked not in said:  # "3 teams share the timeout" counts something else
        is_of_anything = not (value_words.AMOUNTS - {_NUMBER}).isdisjoint(key)  # a batch's size may be in rows
        return not said.isdisjoint(statement.counted) or is_of_anything or statement.counted == ["time"]
    return not _is_another_time(statement, setting, key, said)


def _is_another_time(statement: StatedValue, setting: KeyValue, key: list[str], said: set[str]) -> bool:
    """ "The retry delay" is neither RETRY_TIMEOUT nor MAX_RETRIES, though it may be RETRY_SECONDS."""
    times, found = MEASURED_IN[quantities.TIME], comparing.quantity(setting)
    if found and found.measures == quantities.TIME and times.isdisjoint(key):
        return False
    return statement.linked in times - {*key, "time"} and said.isdisjoint(times)


def _is_theirs(owners: list[str], setting: KeyValue, file: SettingsFile) -> bool:
    """ "Storybook runs on port 3000" is about PORT only if something there speaks of Storybook."""
    key = set(words.roots(setting.name))
    other_owners = {word for word in owners if word[0] != "+"} - THIS_PROJECT - IMPLIED - key
    other_owners -= MEASURED_IN[quantities.TIME]
    about = file.about(setting)
    alike = (a.startswith(b) or b.startswith(a) for a in other_owners for b in about if len(b) > 3 or a == b)
    if not other_owners or any(alike):
        return True
    stands_alone = all(word in THIS_PROJECT for name in setting.key[:-1] for word in words.roots(name))
    is_among_rivals = sum(words.roots(other.name)[-1:] == words.roots(setting.name)[-1:] for other in file.settings) > 1
    return stands_alone and not is_among_rivals and any(map(file.has_word, other_owners))


def _is_run_by_another(statement: StatedValue, setting: KeyValue, file: SettingsFile) -> bool:
    """ "The data warehouse runs Postgres 14" is about our image only if something there speaks of a warehouse."""
    own = set(words.roots(" ".join((setting.package, *statement.packages)))) | _OF_ANY_PROJECT
    others = {word for word in statement.owners if word[0] != "+"} - own - THIS_PROJECT - IMPLIED
    is_an_image = _IMAGE in words.roots(" ".join(setting.key))
    if not (is_an_image and others) or _RUNS.isdisjoint(statement.stems) or "we" in statement.stems:
        return False
    return others.isdisjoint(file.about(setting)) and not any(map(file.has_word, others))


def _is_for_another(near: set[str], about: set[str]) -> bool:
    """Whether the text speaks of one stage or role, and the setting is for another."""
    other_stage = near & STAGES and about & STAGES and not near & about & STAGES
    front, others = value_words.FRONT_ROLES, value_words.OTHER_ROLES
    other_role = near & front and about & others and not near & about & (front | others)
    return bool(other_stage or other_role)
