"""The reader says which of two close memories stands."""

import pytest

from tests.learning.test_reader_books import end

OLD, NEW = "Product search runs on Postgres trigram indexes.", "Meilisearch is what serves product search."
QUOTE = "what serves product search"


def outdates(id, quote=QUOTE):
    return {"verdicts": [{"id": id, "verdict": "outdated", "quote": quote}]}


def active(store):
    return sorted(entry.record.text for entry in store.catalog.all(store.refresh()))


@pytest.fixture
def pair(store, reader):
    store.remember("The office closes at six.")
    return [store.remember(text).id for text in (OLD, NEW)]


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_persons_memory_waits_as_a_diff(store, reader, cli, pair, decision):
    assert cli("consolidate", "--json").json["reader"]["jobs"] == 1
    assert reader.jobs == []
    reader.will_answer(outdates(pair[0]))
    (item,) = cli("consolidate", "--yes", "--json").json["items"]
    assert ("office" in reader.jobs[0], item["keep"], len(active(store))) == (False, pair[1], 3)
    (card,) = store.inbox().items
    assert card.diff.splitlines()[1:] == [f"-{OLD}", f"+{NEW}"]
    getattr(store, decision)(card.id)
    assert (OLD in active(store), store.inbox().count, store.consolidate().count) == (decision == "reject", 0, 0)
    assert store.settle().jobs == 0


def test_its_own_finding_is_retired_at_once_in_the_background(store, repo, talk, reader):
    talk("one", "we search with trigram indexes")
    reader.will_find({"text": OLD, "quote": "we search with trigram indexes"})
    (old,) = store.learn().findings
    store.remember(NEW, when="never")
    reader.will_answer({}, outdates(old.id))
    end(store, repo, talk("two", "hello there"))
    assert (active(store), store.inbox().count) == ([NEW], 0)
    store.undo_learning()
    assert active(store) == [NEW, OLD]


@pytest.mark.parametrize("answer", ["invented quote", "both outdated", "unnamed"])
def test_a_verdict_that_leaves_nothing_standing_is_dropped(store, reader, pair, answer):
    verdicts = {
        "invented quote": outdates(pair[0], "Elasticsearch does it")["verdicts"],
        "both outdated": [{"id": id, "verdict": "outdated"} for id in pair],
        "unnamed": outdates(store.recall("office").items[0].id)["verdicts"],
    }
    reader.will_answer({"verdicts": verdicts[answer]})
    assert (len(store.settle().dropped), store.inbox().count) == (len(verdicts[answer]), 0)


def test_a_dispute_ends_if_both_are_true(store, home, reader, pair):
    (file,) = (home / "memories").glob(f"*{pair[1]}.md")
    file.write_text(file.read_text().replace("status:", f"review_note: It may contradict {pair[0]} (0.80).\nstatus:"))
    assert [item.kind for item in store.inbox().items] == ["dispute"]
    reader.will_answer({"verdicts": [{"id": id, "verdict": "still_true"} for id in pair]})
    store.settle()
    assert ("(disputed)" in reader.jobs[0], store.inbox().count) == (True, 0)


TWO_FACTS = (f"{OLD} Invoices are rounded per line.", f"{OLD[:-1]}, and invoices are rounded per line.")


def found(store, talk, reader, text):
    talk("one", "we search with trigram indexes")
    reader.will_find({"text": text, "quote": "we search with trigram indexes"})
    (finding,) = store.learn().findings
    return finding.id


def outdates_but_for(id, rest):
    return {**outdates(id), "findings": [{"replaces": id, "text": rest, "quote": "rounded per line"}]}


@pytest.mark.parametrize("text", TWO_FACTS)
def test_an_outdated_finding_keeps_its_other_fact(store, talk, reader, text):
    old = found(store, talk, reader, text)
    new = store.remember(NEW, force=True).id
    reader.will_answer(outdates_but_for(old, rest := "Invoices are rounded per line."))
    report = store.settle()
    assert [(each.id, each.successor) for each in report.verdicts] == [(old, new)]
    assert (active(store), [each.origin for each in report.findings]) == ([rest, NEW], ["you, 2 March 2026"])


def test_a_persons_memory_that_changed_in_part_waits_whole(store, reader):
    old = store.remember(TWO_FACTS[0]).id
    store.remember(NEW, force=True)
    reader.will_answer(outdates_but_for(old, "Invoices are rounded per line."))
    assert [verdict.state for verdict in store.settle().verdicts] == ["waiting"]
    assert (active(store), [item.kind for item in store.inbox().items]) == ([NEW, TWO_FACTS[0]], ["outdated"])


def test_the_reader_adds_nothing_to_the_rest_of_a_finding(store, talk, reader):
    old = found(store, talk, reader, TWO_FACTS[0])
    store.remember(NEW, force=True)
    reader.will_answer(outdates_but_for(old, "Invoices are never rounded per line."))
    assert (len(store.settle().dropped), active(store)) == (1, [NEW])
