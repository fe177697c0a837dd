"""Seeded properties of the readers of values."""

import json

import tomlkit
import yaml
from hypothesis import given
from hypothesis import settings as tuned
from hypothesis import strategies as st

from holdtrue.checks.claims import claims
from holdtrue.checks.values import file_settings, key_matching, statements
from holdtrue.english import quantities

quick = tuned(max_examples=60, derandomize=True, deadline=None)
NAMES = st.sampled_from(["web", "replicas", "pool_size", "limits", "retries"])
TABLES = st.recursive(st.integers(0, 10**9), lambda inner: st.dictionaries(NAMES, inner, min_size=1), max_leaves=8)
PATHS = st.sampled_from(["a.yaml", "a.json", "a.toml", ".env.example", "Dockerfile", "a.py", "a.go", "go.mod"])
PIECES = st.sampled_from(
    [*"=:-{}[]()\"'#*&$.,`% \n", "  ", "a", "PORT", "image", "3", "1.2", "1e99", "s", " is ", "two"]
)
NOISE = st.lists(PIECES, max_size=40).map("".join)
WORDS = st.sampled_from(["web", "pool", "max", "size", "port", "timeout", "ms", "is", "at", "default", "retries"])
KEYS = st.lists(WORDS, min_size=1, max_size=3).map("_".join)


def leaves(table, key=()):
    for name, value in table.items():
        yield from leaves(value, (*key, name)) if isinstance(value, dict) else [((*key, name), str(value))]


@quick
@given(st.dictionaries(NAMES, TABLES, min_size=1), st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))
def test_every_format_gives_the_same_settings(table, mark, line_end):
    for path, dump in {"a.json": json.dumps, "a.yaml": yaml.safe_dump, "a.toml": tomlkit.dumps}.items():
        found = file_settings.read(path, (mark + dump(table).replace("\n", line_end)).encode())
        assert {(setting.key, setting.value) for setting in found} == set(leaves(table))


@quick
@given(PATHS, NOISE)
def test_any_file_gives_settings_that_have_a_key_and_a_line(path, text):
    for setting in file_settings.read(path, text.encode()) or ():
        assert setting.key
        assert 1 <= file_settings.line_of(setting, text.encode()) <= text.count("\n") + 1


@quick
@given(NOISE)
def test_a_statement_is_where_it_says(text):
    for claim in claims(text):
        for at, statement in statements.find(claim):
            assert text.replace("\n", " ")[claim.start + at :].startswith(statement.value)


@quick
@given(st.sampled_from(["three", "Twenty-five", "30s", "1,000", "5 minutes", "an hour", "2.5%"]), st.integers(0, 10**7))
def test_a_restated_number_reads_back(written, number):
    new = quantities.parse(quantities.restated(written, number))
    assert (new.number, new.measures) == (number, quantities.parse(written).measures)


@quick
@given(KEYS, KEYS, st.lists(WORDS, max_size=5), st.lists(WORDS, max_size=3), st.booleans())
def test_any_words_fit_a_key_whatever_its_value(table, key, before, after, is_named):
    def fit(statement, value):
        (setting,) = file_settings.read("a.json", json.dumps({table: {key: value}}).encode())
        return key_matching.fit(
            statement, setting, key_matching.SettingsFile("a.json", b"", [setting]), is_named=is_named
        )

    for claim in claims(" ".join([*before, "30", *after])):
        for _, statement in statements.find(claim):
            assert fit(statement, 30) == fit(statement, 45) >= 0


def test_a_yaml_file_that_never_ends_is_cut_short():
    laughs = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    assert len(file_settings.read("a.yaml", laughs.encode())) < 20_000
    assert file_settings.read("a.yaml", b"[" * 50_000) is None
