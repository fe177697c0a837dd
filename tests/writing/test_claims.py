"""The word rules, on kinds of wording and on arbitrary text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.english import claim_words as vocabulary
from holdtrue.model.records import Record
from holdtrue.writing.gates.word_rules import judge

WORDS = sorted({*vocabulary.SMALL, *vocabulary.CHANGES.split()})
WORDS += ["we", "use", "owns", "replaced", "moved", "Ana", "pnpm", "port", "80", "1.2.3", "days", "9am", ",", "and"]
sentences = st.lists(st.sampled_from([*WORDS, ".", "\n", "`", "```", "now"]), max_size=9).map(" ".join)


def verdict(stored, new):
    return judge(Record(id="new", text=new), Record(id="old", text=stored)).kind


@pytest.mark.parametrize(
    ("stored", "new", "kind"),
    [
        ("The cache TTL is 300 seconds", "The cache TTL is 5 minutes", "duplicate"),
        ("Priya owns search", "Search is owned by Priya", "duplicate"),
        ("Never commit to main", "Do not commit to main", "duplicate"),
        ("Run lint before tests", "Run lint after tests", "conflict"),
        ("Timeout must be > 5s", "Timeout must be less than 5 seconds", "conflict"),
        ("服务端口是8080", "服务端口是9090", "conflict"),
        ("We use Jest", "We migrated from Jest to Vitest", "conflict"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", "conflict"),
        ("The app supports Python 3.9", "The app no longer supports Python 3.9", "conflict"),
        ("The frontend is written in Vue", "The frontend has been rewritten in React", "conflict"),
        ("The Node version is 18", "We upgraded Node to 22", "conflict"),
        ("Ana owns billing", "Marek owns billing", "conflict"),
        ("Dependabot is on for this repo", "Dependabot is off for this repo", "conflict"),
        ("Alerts are loud. The pager is Opsgenie.", "The pager is PagerDuty", "conflict"),
    ],
)
def test_wording_does_not_hide_a_claim(stored, new, kind):
    assert verdict(stored, new) == kind


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("The gateway calls the ledger", "The ledger calls the gateway"),
        ("The app supports Python 3.11", "The app supports Python 3.12"),
        ("Use tabs in Go", "Use spaces in Python"),
        ("Use tabs in Go", "Use tabs"),
        ("Deployed v1.2 on Monday", "Deployed v1.3 on Tuesday"),
        ("Use git branch -d for cleanup", "Use git branch -D for cleanup"),
        ("The parser handles UTF-8", "The parser handles UTF-16"),
        ("The worker count is 4", "Workers retry 3 times"),
        ("The Postgres port is 5432", "We upgraded Postgres to 16"),
        ("Check ticket 12", "Check ticket 13"),
        ("We use SQLite", "We use SQLite because it needs no server"),
        ("Stop the app. Run the script.", "Run the script. Stop the app."),
        ("Alpha is a proxy. The port is 80.", "Beta is a mailer. The port is 25."),
        ("Assert that a < b", "Assert that a > b"),
        ("x " * 3000 + "one", "x " * 3000 + "two"),
    ],
    ids=lambda text: text[:20],
)
def test_what_may_also_be_true_is_let_through(stored, new):
    assert verdict(stored, new) not in ("duplicate", "conflict")


@given(st.lists(sentences | st.text(max_size=60), min_size=2, max_size=8))
def test_any_text_repeats_itself_and_is_never_in_conflict_with_itself(texts):
    for text in texts:
        assert verdict(text, f"  {text} ") == "duplicate"
        assert verdict(f"{text}\nMore follows", f"{text}\nMore follows here too") != "conflict"
    assert verdict("\n".join(texts), texts[0]) != "conflict"


@given(st.integers(1, 65_535), st.integers(1, 65_535), st.sampled_from(["Staging", "The admin panel"]))
def test_a_port_conflicts_only_with_another_port_of_the_same_thing(one, other, thing):
    stored = f"{thing} listens on port {one}"
    assert verdict(stored, f"The port of {thing} is {other}") == ("duplicate" if one == other else "conflict")
    assert verdict(stored, f"The mailer listens on port {other}") not in ("duplicate", "conflict")
