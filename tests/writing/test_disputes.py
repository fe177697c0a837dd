"""Two saved memories that may contradict each other: how recall gives them, and how that is settled."""

import pytest

from holdtrue import HoldtrueError
from holdtrue.model.result import compact

OLD = "Product search runs on Postgres trigram indexes. We dropped Elasticsearch."
NEW = "Meilisearch answers what shoppers type."


@pytest.fixture
def dispute(store, home):
    """Makes a dispute by its note, as a teammate's file or an earlier release would bring it."""

    def make(old_text=OLD, new_text=NEW, **old_options):
        old, new = store.remember(old_text, **old_options).id, store.remember(new_text, force=True).id
        (file,) = (home / "memories").glob(f"*{new}.md")
        if "review_note" not in (content := file.read_text()):
            file.write_text(content.replace("---\n", f'---\nreview_note: "It may contradict {old} (0.91)."\n', 1))
        return old, new

    return make


def given(store, query="", **options):
    return {item.id: item.disputed for item in store.recall(query, **options).items}


@pytest.mark.parametrize("options", [{}, {"budget": "micro"}, {"limit": 1}, {"spread": 0}])
def test_either_side_brings_the_other(store, dispute, options):
    old, new = dispute()
    for query in ("trigram indexes", "Meilisearch shoppers"):
        assert given(store, query, **options) == {old: (new,), new: (old,)}
    assert given(store, id=old) == {old: (new,), new: (old,)}


def test_both_sides_of_a_long_dispute_fit_the_smallest_budget(store, dispute):
    dispute(OLD + " The index is rebuilt each night." * 40, NEW + " Its synonyms are kept in the admin." * 40)
    packet = store.recall("trigram indexes", budget="micro")
    assert len(compact(packet)) <= 1_400
    assert [bool(item.disputed and item.updated_at) for item in packet.items] == [True, True]
    assert "strong" not in {item.confidence for item in packet.items}
    assert "Disputed" in packet.agent_guidance


def test_the_inbox_shows_both_sides_and_all_leaves_them_out(store, dispute, call):
    old, new = dispute()
    (item,) = store.inbox().items
    assert (item.id, item.kind, [side.text for side in item.sides]) == (new, "dispute", [OLD, NEW])
    assert [side["id"] for side in call("review", action="inbox")["items"][0]["sides"]] == [old, new]
    assert store.approve(all=True).skipped == (new,)


@pytest.mark.parametrize(
    ("settle", "kept"),
    [
        (lambda store, old, new: store.approve(new), "old new"),
        (lambda store, old, new: store.remember("", id=new, force=True), "old new"),
        (lambda store, old, new: store.remember("", id=old, force=True), "old new"),
        (lambda store, old, new: store.remember("Order search runs on trigram indexes", id=old), "old new"),
        (lambda store, old, new: store.approve(new, supersedes=old), "new"),
        (lambda store, old, new: store.remember("", id=new, supersedes=old), "new"),
        (lambda store, old, new: store.forget(old), "new"),
        (lambda store, old, new: store.reject(new), "old"),
    ],
)
def test_each_way_of_settling_ends_it(store, dispute, settle, kept):
    ids = dict(zip(("old", "new"), dispute(), strict=True))
    settle(store, *ids.values())
    assert given(store, "trigram Meilisearch", limit=5) == {ids[name]: () for name in kept.split()}
    assert store.inbox().count == store.consolidate().count == 0


def test_keeping_the_newer_records_the_lineage(store, dispute):
    old, new = dispute()
    with pytest.raises(HoldtrueError, match="no side"):
        store.approve(new, supersedes=store.remember("Lunch is at noon").id)
    store.approve(new, supersedes=old)
    assert (store.show(new).memory.supersedes, store.show(old).memory.superseded_by) == ((old,), new)


def test_a_new_tag_settles_nothing(store, dispute):
    old, new = dispute()
    for id in (old, new):
        store.remember("", id=id, tags="search")
    assert given(store, "trigram") == {old: (new,), new: (old,)}


def test_an_agent_cannot_end_a_rule_by_settling(store, dispute, call):
    old, new = dispute(enforce="deny command: meilisearch")
    assert call("remember", text="", id=new, supersedes=old)["error"]["code"] == "user_only"
    with pytest.raises(HoldtrueError, match="Only the user"):
        store.acting_as("agent").approve(new, supersedes=old)
    assert set(given(store, "trigram")) == {old, new}
