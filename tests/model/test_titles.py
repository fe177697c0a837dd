"""The titles of memories that were not given one."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.model.titles import derived_title, repeats


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Never add a heavy ORM, e.g. SQLAlchemy", "Never add a heavy ORM, e.g. SQLAlchemy"),
        (
            "**No guessing**: Do not say that it works before you ran it",
            "No guessing: Do not say that it works…",
        ),
        ("- **Never push. Ever.** It breaks CI", "Never push"),
        ("## Releases\nThey ship on Tuesdays", "Releases"),
        ("Read [the guide](https://example.test/a/long/way/off) and [[Cache plan|this]]", "Read the guide and this"),
        ("Before a release run `make smoke-tests ENVIRONMENT=staging`", "Before a release run make smoke-tests…"),
        ("Edit src/holdtrue/writing/gates/claims/predicate.py last", "Edit…"),
        ("The pool is kept small (ten connections for each of the workers)", "The pool is kept small…"),
        ("Skip db/** and *.pyc and __init__.py", "Skip db/** and *.pyc and __init__.py"),
        ("```sh\nmake test\n```", "make test"),
        ("部署之前必须备份数据库。然后重启。", "部署之前必须备份数据库"),
    ],
)
def test_a_derived_title_is_plain_and_ends_at_a_word(text, title):
    assert derived_title(text) == title


@given(st.lists(st.sampled_from(["alpha", "**beta gamma**", "`delta x`", "[[page]]", "(aside here)"]), min_size=1))
def test_a_derived_title_has_whole_words_and_no_broken_markup(words):
    title = derived_title(text := " ".join(["See", *words]))
    assert len(title) <= 48
    assert not set(title) & set("*`[]")
    assert title.count("(") == title.count(")")
    assert {word.strip("()…") for word in title.split()} <= set(re.findall(r"\w+", text))
    assert repeats(title, text)


def test_a_link_to_a_title_as_it_was_once_derived_still_resolves(store):
    target = store.remember("Never add a heavy ORM, e.g. SQLAlchemy").id
    linking = store.remember("Queries are plain SQL: see [[Never add a heavy ORM, e.g]]").id
    assert [link.id for link in store.show(linking).links] == [target]


def test_recall_sends_a_title_only_if_it_adds_to_the_text(store):
    store.remember("**Zebras** are the staging cluster")
    store.remember("Giraffes are the build farm", title="Giraffes")
    assert "title" not in store.recall("zebras").to_json()["memory"]["items"][0]
    assert store.recall("giraffes").to_json()["memory"]["items"][0]["title"] == "Giraffes"


def test_claims_imported_under_a_long_heading_are_told_apart(repo, store):
    rules = "- Money is stored in whole cents.\n- Timestamps are always in UTC.\n"
    headings = ("Database conventions for the billing and invoicing services", "Things that you must never do here")
    (repo / "AGENTS.md").write_text(
        f"## {headings[0]}\n{rules}\n## {headings[1]}\n- Push straight to the main branch.\n"
    )
    store.import_path(repo / "AGENTS.md")
    cents, utc, push = sorted(each.title for each in store.list_memories().items)
    assert cents == "Database conven…: Money is stored in whole cents"
    assert utc.endswith("always in UTC")
    assert push.startswith(headings[1])


def test_a_cut_title_stops_at_a_word_that_says_something():
    text = "We decided to keep the payment retries in the worker rather than the API"
    assert derived_title(text) == "We decided to keep the payment retries…"
