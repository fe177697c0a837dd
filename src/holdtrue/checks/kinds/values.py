"""Values: "we run three web replicas", "the timeout is 30s", "React 18", `postgres:15`.

An alarm takes three things together: a key that the words are about, an earlier version of its file in which that
key had the stated value, and no key that fits as well and has the value now.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.kinds import files
from holdtrue.checks.marks import DIFFERS, HELD, HIDDEN, NEVER_HAD, SILENT, ChangedValue, CheckResult, Reference
from holdtrue.checks.paths import is_incidental
from holdtrue.checks.values import comparing, file_settings, key_matching, repository_settings, statements
from holdtrue.checks.values.formats import KeyValue
from holdtrue.checks.values.key_matching import BY_NAME, SettingsFile
from holdtrue.checks.values.statements import StatedValue
from holdtrue.english import key_words as words
from holdtrue.english.value_words import IMPLIED

_IN_SENTENCE, _IN_PARAGRAPH = 1_000, 500  # what it adds to a fit that the text names the file
_RIVALS = 24  # files that fit equally well; with more, the words are too vague
_RUNTIMES = ("python", "node", "go", "rust", "java", "ruby")
_OF_AN_IMAGE = words.named("image docker dockerfile container base")


class _Candidate(NamedTuple):
    file: SettingsFile
    setting: KeyValue
    fit: int


class _ValueChange(NamedTuple):
    file: SettingsFile
    was: KeyValue
    now: KeyValue | None
    commit: str


def find(claim: CodeClaim) -> Iterator[Reference]:
    for at, statement in statements.find(claim):
        if (
            key_matching.handles(statement)
            or statement.files
            or statement.files_around
            or comparing.family_of(statement)
        ):
            yield Reference("value", statement.value, json.dumps([claim.folder, *statement]), at)


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is the folder of the document, and the statement."""
    folder, *fields = json.loads(reference.detail)
    return _Inquiry(repo, StatedValue(*fields), folder).finding()


class _Inquiry:
    def __init__(self, repo: Repository, statement: StatedValue, folder: str) -> None:
        self._repo = repo
        self._present = partial(repository_settings.present, repo)
        self._statement = statement
        self._named = {
            **dict.fromkeys(self._located(statement.files_around, folder), _IN_PARAGRAPH),
            **dict.fromkeys(self._located(statement.files, folder), _IN_SENTENCE),
        }

    def finding(self) -> CheckResult:
        statement = self._statement
        if self._is_left_to_runtimes():
            return SILENT
        best = self._best_candidates()
        holders = [one for one in best if comparing.agrees(statement, one.setting)]
        rivals = {one.file.path: one.file for one in best if not comparing.allows(statement, one.setting)}
        self._repo.cache.watch(*self._named, *(one.file.path for one in (holders or best)[:_RIVALS]))
        if len(rivals) > _RIVALS:
            return SILENT
        if holders:
            held = HELD._replace(source=holders[0].file.path if file_settings.is_source(holders[0].file.path) else "")
            return HIDDEN if self._change_in(list(rivals.values()), best[0].fit) else held
        if best and not rivals:
            return SILENT
        if not best:
            return self._without_a_key() if self._named else self._by_its_value()
        if change := self._change_in(list(rivals.values()), best[0].fit):
            return self._alarm(change) if change.now else HIDDEN
        return DIFFERS if best[0].fit >= BY_NAME and statement.is_firm else NEVER_HAD

    def _located(self, names: list[str], folder: str) -> Iterator[str]:
        for name in filter(file_settings.is_readable, names):
            with self._repo.cache.aside():
                paths = files.locate(self._repo, Reference("file", name, folder))
            yield from paths[:_RIVALS]

    def _is_left_to_runtimes(self) -> bool:
        """ "Python 3.12" is the runtime's to check where the tree pins one, unless the text speaks of an image."""
        statement = self._statement
        runtime = next((name for name in map(key_matching.package_name, statement.packages) if name in _RUNTIMES), "")
        if not runtime or statement.key or self._named or not _OF_AN_IMAGE.isdisjoint(statement.near):
            return False
        from holdtrue.checks.kinds import runtimes

        return runtimes.is_pinned(self._repo, runtime)

    def _best_candidates(self) -> list[_Candidate]:
        """The settings that the statement fits best. If a file that it names has one, no other file is searched."""
        found = self._candidates(list(self._named))
        if not found:
            statement = self._statement
            wanted = [word.lstrip("+") for word in statement.near if word not in IMPLIED]
            names = [words.parts(name)[0][:6] for name in (*statement.packages, statement.key) if words.parts(name)]
            found = self._candidates(repository_settings.with_keys(self._repo, [*words.spellings(wanted), *names]))
        best = max((one.fit for one in found), default=0)
        return [one for one in found if one.fit == best]

    def _candidates(self, paths: list[str]) -> list[_Candidate]:
        readable = filter(None, map(self._present, paths))
        wanted = key_matching.handles(self._statement)
        fits = (_Candidate(file, one, self._fit(one, file)) for file in readable for one in file.under(wanted))
        return [one for one in fits if one.fit]

    def _fit(self, setting: KeyValue, file: SettingsFile) -> int:
        bonus = self._named.get(file.path, 0)
        fit = key_matching.fit(self._statement, setting, file, is_named=bool(bonus))
        return fit and fit + bonus

    def _change_in(self, rivals: list[SettingsFile], least_fit: int) -> _ValueChange | None:
        """The latest change to a setting that fitted this well, and had the stated value."""
        for file in rivals:
            for earlier, was, commit in self._earlier_values(file):
                if self._fit(was, earlier) >= least_fit:
                    now = _successor(was, file)
                    if not (now and comparing.allows(self._statement, now)):
                        return _ValueChange(file, was, now, commit)
        return None

    def _earlier_values(self, file: SettingsFile) -> Iterator[tuple[SettingsFile, KeyValue, str]]:
        """Each earlier setting of a file that had the stated value, and the commit that ended its version."""
        for earlier, commit in repository_settings.earlier(self._repo, file.path):
            for was in earlier.settings:
                is_a_range = was.package and re.match(r"[\^~<>]", was.value)
                if (comparing.allows if is_a_range else comparing.agrees)(self._statement, was):
                    yield earlier, was, commit

    def _without_a_key(self) -> CheckResult:
        """No key fits the words. A file that the text names must not be verified if the value has left it."""
        statement, named = self._statement, [self._present(path) for path in self._named]
        readable = [file for file in named if file]
        if len(readable) < len(named):
            return HIDDEN
        if change := self._change_in(readable, 1):
            is_gone = not change.now and change.was.name.encode() not in change.file.data
            return self._alarm(change) if is_gone and self._is_nowhere(change.was.name) else HIDDEN
        if any(comparing.agrees(statement, one) for file in readable for one in file.settings):
            return SILENT
        for file in readable:
            for _, was, commit in self._earlier_values(file):
                now = _successor(was, file)
                if not was.package and key_matching.measures_the_same(statement, was):
                    is_sure = now and self._named[file.path] == _IN_SENTENCE and _is_distinctive(statement)
                    return self._alarm(_ValueChange(file, was, now, commit)) if is_sure else HIDDEN
        return NEVER_HAD if statement.key or statement.files else SILENT

    def _by_its_value(self) -> CheckResult:
        """A name like `eu-west-1` needs no key: it is changed if a like one took its place, and no code has it now."""
        statement = self._statement
        pattern = comparing.family_of(statement)
        paths = repository_settings.with_values_like(self._repo, pattern) if pattern and statement.is_firm else []
        self._repo.cache.watch(*paths[:_RIVALS])
        if 0 < len(paths) <= _RIVALS and self._is_nowhere(statement.value):
            for file in filter(None, map(self._present, paths)):
                for _, was, commit in self._earlier_values(file):
                    if (now := _successor(was, file)) and re.match(pattern, now.value):
                        return self._alarm(_ValueChange(file, was, now, commit))
        return NEVER_HAD if statement.key or statement.files else SILENT

    def _is_nowhere(self, word: str) -> bool:
        return all(map(is_incidental, self._repo.tree.mentioning(word)))

    def _alarm(self, change: _ValueChange) -> CheckResult:
        from holdtrue.core.store.secrets import Redactor

        file, was, now, commit = change
        if not self._statement.is_firm or self._repo.tree.is_sparse():
            return HIDDEN
        self._repo.tree.rely_on_absence()
        self._repo.tree.confirm_loss(file.path)
        redacted = Redactor()
        value = ChangedValue(
            path=file.path,
            line=file_settings.line_of(now or was._replace(line=0), file.data),
            key=_shown_key(now or was, file),
            was=redacted(was.value),
            now=redacted(now.value) if now else "",
            commit=commit[:12],
        )
        new_words = comparing.restated(self._statement, was, now) if now and value.now == now.value else ""
        return CheckResult("changed", value=value, new_name=new_words)


def _successor(was: KeyValue, file: SettingsFile) -> KeyValue | None:
    """The same setting in the file as it is now, even if its table or its unit has changed."""

    def bare(setting: KeyValue) -> tuple[str, list[str]]:
        parts = words.parts(setting.name)
        return setting.package, parts[:-1] if comparing.unit_in(setting.name) else parts

    namesakes = [one for one in file.settings if bare(one) == bare(was)]
    in_place = [one for one in namesakes if one.key[:-1] == was.key[:-1]]
    return in_place[0] if in_place else namesakes[0] if len(namesakes) == 1 else None


def _shown_key(setting: KeyValue, file: SettingsFile) -> str:
    """Its name, with its table where the file has several of that name."""
    if setting.package:
        return setting.package
    several = len({one.key for one in file.settings if one.name == setting.name}) > 1
    return ".".join(setting.key[-2:]) if several else setting.name


def _is_distinctive(statement: StatedValue) -> bool:
    """Whether it is unlikely that a file had this value by chance, as it might have had 3 or `true`."""
    return bool(re.search(r"\d{3}|\d ?[a-zA-Z%]|[a-z][-.]?\d", statement.value))
