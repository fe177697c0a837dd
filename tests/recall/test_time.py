"""`as_of` and time phrases."""

import shutil

import pytest

from holdtrue import Holdtrue
from holdtrue.english import time_phrases


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("yesterday", "2026-02-10", "2026-02-10"),
        ("this week", "2026-02-09", "2026-02-15"),
        ("last week", "2026-02-02", "2026-02-08"),
        ("last month", "2026-01-01", "2026-01-31"),
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("This Year", "2026-01-01", "2026-12-31"),
        ("3 weeks ago", "2026-01-19", "2026-01-25"),
        ("two months ago", "2025-12-01", "2025-12-31"),
        ("in the last 3 days", "2026-02-08", "2026-02-11"),
        ("in March", "2025-03-01", "2025-03-31"),
        ("in Feb 2024", "2024-02-01", "2024-02-29"),
        ("in 2025", "2025-01-01", "2025-12-31"),
        ("on 2025-06-03", "2025-06-03", "2025-06-03"),
        ("on 3rd June, 2025", "2025-06-03", "2025-06-03"),
        ("as of June 3", "2025-06-03", "2025-06-03"),
        ("back then", "2025-10-29", "2025-11-28"),
    ],
)
def test_phrases(phrase, start, end):
    read, rest = time_phrases.read(f"the port {phrase} please", "2026-02-11")
    assert (read.start, read.end, rest) == (start, end, "the port please")


@pytest.mark.parametrize(
    "query", ["before the migration", "on 2025-02-30", "in 2048", "in 2000 ms", "date.today()", "in marketing"]
)
def test_other_phrases_stay_words(query):
    assert time_phrases.read(query, "2026-02-11") == (None, query)


def test_as_of_gives_the_words_of_that_day(store, load, texts, ago):
    load({"id": "port", "text": "Staging listens on 8443", "date": ago(100)})
    store.remember("The test cluster is at 9443", id="port")
    assert texts("staging", as_of=ago(50)) == texts(id="port", as_of=ago(50)) == ["Staging listens on 8443"]
    assert texts("staging originally") == texts(as_of=ago(50)) == ["Staging listens on 8443"]
    assert texts("cluster", as_of=ago(50)) == texts("staging", as_of=ago(101)) == texts("staging") == []
    assert texts("staging 3 weeks ago", as_of=ago(50)) == ["Staging listens on 8443"]
    assert texts("cluster", as_of=ago(0)) == ["The test cluster is at 9443"]
    assert store.recall("staging", as_of=ago(50)).to_json()["time"] == {"as_of": ago(50)}


def test_lineage_is_followed_backwards(store, load, texts, ago):
    load({"id": "old", "text": "Orders are kept in SQLite", "date": ago(100)})
    store.remember("We moved to Postgres", supersedes="old")
    for query in ("postgres", "orders"):
        (item,) = store.recall(query, as_of=ago(50)).items
        assert (item.id, item.recall["state"]) == ("old", "ready")
    assert texts("orders this year") == ["We moved to Postgres"]


def test_a_period_covers_all_that_held_in_it_and_favours_what_it_captured(load, texts):
    load(
        {"text": "Deploys use rsync", "date": "2023-01-01", "status": "archived", "archived_at": "2024-03-10"},
        {"text": "Deploys use Helm", "date": "2024-03-10"},
        {"text": "Deploys use FTP", "date": "2020-01-01", "expires_at": "2023-01-01"},
        {"text": "Deploys use Argo", "date": "2025-01-01"},
    )
    assert texts("deploys in March 2024") == ["Deploys use Helm", "Deploys use rsync"]
    assert texts("deploys", as_of="2024-03-10") == ["Deploys use Helm"]
    assert texts("deploys as of 2022-05-01") == ["Deploys use FTP"]


def test_what_did_we_decide_this_week(store, load, texts, ago):
    load({"text": "We decided on tabs", "date": ago(30)}, "The office is in Lisbon")
    decisions = {"Postgres is the database", "Releases go out weekly", "Typer builds the command line"}
    for text in decisions:
        store.remember(text, type="decision")
    assert set(texts("what did we decide this week?")) == decisions


def test_a_phrase_that_finds_nothing_falls_back_to_the_present(store, load):
    load({"text": "The trip to Porto in March cost 400 euros", "date": "2024-04-20"})
    packet = store.recall("what did the trip cost in March 2024?")
    assert (len(packet.items), packet.time.fell_back) == (1, True)


def test_without_history_the_packet_says_so(store, load, home, tmp_path, ago):
    load({"id": "port", "text": "Staging listens on 8443", "date": ago(100)})
    store.remember("Staging listens on 9443", id="port")
    shutil.copytree(home / "memories", tmp_path / "clone" / "memories")
    with Holdtrue(tmp_path / "clone") as clone:
        packet = clone.recall("staging", as_of=ago(50))
    assert (packet.items[0].text, packet.time.no_history) == ("Staging listens on 9443", True)


def test_the_phrase_stays_dropped_when_it_falls_back(load, texts):
    load("Kafka carries the events", "Payroll ran twice last March 3, in a leap year")
    assert texts("kafka last year") == texts("kafka on March 3 2020") == ["Kafka carries the events"]
