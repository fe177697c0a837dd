"""Search, long lists, imported pages and receipts."""

import re

import pytest

from holdtrue.guard import usage
from tests.web.pages import load, titles


def sections(ask, query):
    given, _, weaker = ask(f"/search?q={query}").text.partition("Weaker matches")
    return titles(given), titles(weaker)


@pytest.mark.parametrize("tier", ["store", "semantic"])
def test_what_an_agent_would_get_is_set_apart(ask, request, tier):
    store = request.getfixturevalue(tier)
    store.remember("Staging listens on port 8443.", title="Listener")
    store.remember("The portal is written in Elm, and the portal team owns it.", title="Portal")
    store.remember("Invoices are numbered by year, and the office prints them.", title="Invoices")
    for query in ("staging port", "who waters the office plants in the winter holidays"):
        assert sections(ask, query.replace(" ", "+"))[0] == [item.title for item in store.recall(query).items]
    given, weaker = sections(ask, "who+waters+the+office+plants+in+the+winter+holidays")
    assert (bool(weaker), (given + weaker).count("Invoices")) == (True, 1)
    assert "Searched for “staging port”" in ask("/search?q=staging+por").text
    assert sections(ask, "staging+por")[0][0] == "Listener"


def test_filters_apply_before_the_cut_and_every_list_has_a_pager(ask, store, tmp_path, home):
    notes = [
        {"title": f"N{n}", "text": f"Heron sighting {n} at the [[Pond]].", "date": "2025-03-01"} for n in range(130)
    ]
    rare = {
        "title": "Rare",
        "text": "A long account, which at last mentions one heron.",
        "tags": ["ops"],
        "type": "decision",
    }
    load(store, tmp_path, [{"title": "Pond", "text": "Water."}, rare, *notes])
    (home / "wiki" / "guide.md").write_text("# Guide\n\nMany birds live here, and among them all a heron.")
    id = store.show("Rare").id
    by_id = (f"q={id}", f"q=[{id.upper()}]", f"q={id[:7]}")
    for query in ("q=%23ops", "tag=%23ops", "q=heron+%23OPS", "q=heron&type=decision", *by_id):
        assert titles(ask(f"/search?{query}").text) == ["Rare"], query
    assert titles(ask("/search?q=heron&type=page").text) == ["Guide"]
    for query in ("as_of=2025-04-01", "q=sighting"):
        pages = [ask(f"/search?{query}&page={number}").text for number in range(1, 7)]
        assert sorted(t for page in pages for t in titles(page) if t != "Pond") == sorted(n["title"] for n in notes)
        assert [">Next<" in page for page in pages[::5]] == [True, False]
    assert [len(re.findall(r">N\d", ask(f"/memory/Pond/backlinks?page={n}").text)) for n in (1, 2)] == [100, 30]
    store.forget("N1")
    assert [titles(ask(f"/search?retired=yes&as_of={day}").text) for day in ("2025-04-01", "2099-01-01")] == [
        [],
        ["N1"],
    ]


def test_receipts_list_every_memory_and_do_not_count_what_never_arrived(ask, store, tmp_path, samples):
    load(store, tmp_path, [{"title": f"Note {n}", "text": f"Fact {n}."} for n in range(33)])
    *briefed, lost = (store.show(f"Note {n}").id for n in range(33))
    usage.record(str(store.home), "brief", surface="hook", ids=briefed)
    sent = {"transcript": str(samples / "claude-code/transcript-headless.jsonl"), **usage.fingerprint("LOST")}
    usage.record(str(store.home), "guard", surface="hook", ids=[lost, briefed[0]], moment="command", **sent)
    (sitting,) = store.receipt().sessions
    assert {(one.count, one.via) for one in sitting.memories} == {(1, ("brief",))}
    assert [(one.id, one.via) for one in sitting.never_arrived] == [(lost, ("reminder (command)",))]
    assert not store.receipt(memory=lost).sessions
    given, _, missed = ask("/receipts").text.partition("never arrived")
    assert (len(re.findall(r">Note \d+<", given)), "Note 32" in missed, "Reminder (command)" in given) == (
        32,
        True,
        True,
    )


def test_a_long_receipt_leads_to_all_its_memories(ask, store, tmp_path):
    load(store, tmp_path, [{"title": f"Note {n}", "text": f"Fact {n}."} for n in range(60)])
    usage.record(
        str(store.home), "brief", surface="hook", ids=[store.require(f"Note {n}").record.id for n in range(60)]
    )
    assert 'all=yes">All 60<' in ask("/receipts").text
    assert len(re.findall(r">Note \d+<", ask("/receipts?all=yes").text)) == 60
