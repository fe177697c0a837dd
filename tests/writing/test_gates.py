"""Section by section, what happens to a write."""

import subprocess
import sys
from pathlib import Path

import pytest

from holdtrue import HoldtrueError

CONFLICTS = [
    ("Releases ship on Tuesday mornings", "Releases ship on Thursday afternoons"),
    ("The primary database is SQLite", "We moved the primary database to Postgres"),
    ("Ana owns the billing integration", "Marek owns the billing integration"),
    ("I like squash merges", "I dislike squash merges"),
]


def state(store, id):
    return store.explain(id).state


@pytest.mark.parametrize(("stored", "new"), CONFLICTS)
def test_a_conflict_is_not_saved_and_the_old_memory_stays(store, stored, new):
    old = store.remember(stored)
    reply = store.remember(new)
    assert (reply.action, [c.id for c in reply.conflict_candidates]) == ("conflict", [old.id])
    assert store.audit().states == {"ready": 1}


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Staging listens on 8080", "Production listens on 443"),
        ("The worker reads from Postgres", "The worker sends metrics to Grafana"),
    ],
)
def test_neighbours_are_both_kept(store, stored, new):
    assert [store.remember(text).action for text in (stored, new)] == ["created", "created"]


def test_the_same_claim_in_other_words_is_a_duplicate(store, cli):
    old = store.remember("Use pnpm here")
    done = cli("remember", "This repo's package manager is pnpm", "--json")
    assert (done.returncode, done.json["action"]) == (1, "duplicate")
    assert done.json["duplicate_candidates"][0]["id"] == old.id


def test_supersedes_settles_a_conflict_with_lineage_both_ways(store):
    old = store.remember("Staging listens on port 8443")
    new = store.remember("Staging listens on port 9443", supersedes=old.id)
    assert [r.id for r in store.explain(new.id).lineage.supersedes] == [old.id]
    assert [r.id for r in store.explain(old.id).lineage.superseded_by] == [new.id]
    assert state(store, old.id) == "archived"
    assert store.remember("Staging listens on port 8443").conflict_candidates[0].id == new.id


def test_a_revision_answers_only_for_what_is_new_in_it(store):
    store.remember("The cache TTL is 60 seconds")
    both = store.remember("The cache TTL is 90 seconds", force=True)
    assert store.remember("The cache TTL is 95 seconds", id=both.id).action == "updated"
    other = store.remember("The queue is drained nightly")
    assert store.remember("The cache TTL is 5 seconds", id=other.id).action == "conflict"


@pytest.mark.parametrize("titles", [("C++ style", "C# style"), ("🚀", "🎉"), ("Run 1", "Run 2")])
@pytest.mark.parametrize("bodies", [("Use four spaces", "Use four spaces"), ("Use four spaces", "Use two spaces")])
def test_titles_that_name_different_things_keep_memories_apart(store, titles, bodies):
    replies = [store.remember(body, title=title) for title, body in zip(titles, bodies, strict=True)]
    assert [reply.action for reply in replies] == ["created", "created"]


def test_a_guessed_type_does_not_split_a_title(store, repo):
    first = store.remember("We decided to use Redis for queues", title="Queue")
    for text in ("Queues run on RabbitMQ", "I prefer SQS"):
        assert store.remember(text, title="Queue").id == first.id
    assert store.remember("Drain it, then restart", title="Queue", type="procedure").action == "created"


@pytest.mark.parametrize("arguments", [{"text": None}, {"tags": [1]}, {"title": 5}, {"enforce": 5}])
def test_an_argument_of_the_wrong_type_is_a_clear_error(store, arguments):
    with pytest.raises(HoldtrueError, match="Give it as text"):
        store.remember(**{"text": "Fine", **arguments})


def test_another_title_does_not_hide_a_conflict(store):
    store.remember("Releases ship on Tuesday", title="Cadence")
    assert store.remember("Releases ship on Friday", title="Shipping plan").action == "conflict"


def test_other_projects_do_not_stand_in_the_way(store, make_repo):
    one, two = make_repo("one"), make_repo("two")
    store.remember("The primary database is SQLite", project=one)
    assert store.remember("The primary database is Postgres", project=two).action == "created"
    assert store.remember("The primary database is MySQL", project=one).action == "conflict"


def test_the_rival_is_found_among_many_that_share_its_words(store, tmp_path):
    lines = [f'{{"text": "Service s{n} listens on port {7000 + n}"}}' for n in range(300)]
    (tmp_path / "many.jsonl").write_text("\n".join(lines))
    store.import_path(tmp_path / "many.jsonl")
    (rival,) = store.remember("Service s17 listens on port 80").conflict_candidates
    assert rival.text == "Service s17 listens on port 7017"
    assert store.remember("Service s999 listens on port 80").action == "created"


def test_a_rival_tool_is_found_with_no_word_in_common(store):
    for name in "abcdefghijkl":
        store.remember(f"Use tool-{name}", force=True)
    old = store.remember("We use yarn")
    for name in "mnopqrstuvwx":
        store.remember(f"Use tool-{name}", force=True)
    assert store.remember("We use pnpm").conflict_candidates[0].id == old.id


def test_eight_processes_with_rival_bodies_make_eight_revisions(store):
    command = [Path(sys.executable).parent / "holdtrue", "remember", "--title", "Port"]
    running = [subprocess.Popen([*command, f"The port is 80{n}"], stdout=subprocess.DEVNULL) for n in range(8)]
    assert [process.wait() for process in running] == [0] * 8
    assert len(store.history("Port").revisions) == 8


def test_a_revision_adds_links_changes_scope_and_clears_a_due_review(store, repo):
    a, b = store.remember("Alpha comes first"), store.remember("Beta is flaky")
    id = store.remember("Builds need a licence server", links=a.id, review_after="2020-01-01").id
    assert state(store, id) == "review_due"
    assert store.remember("", id=id, links=b.id, scope="user").scope == "user"
    assert (state(store, id), {link.id for link in store.explain(id).links}) == ("ready", {a.id, b.id})


def test_a_date_can_be_cleared(store):
    id = store.remember("The trial runs until spring", expires_at="2020-01-01").id
    assert state(store, id) == "expired"
    store.remember("", id=id, expires_at="none")
    assert state(store, id) == "ready"


def test_anchors_are_taken_afresh(store, make_repo):
    root = make_repo("code", {"net.py": "def retry():\n    pass\n\n\ndef connect():\n    pass\n"})
    first = store.remember("`retry` in net.py backs off", project=root)
    second = store.remember("`connect` in net.py opens the socket", id=first.id, project=root)
    assert (first.anchors, second.anchors) == (("net.py:1 retry",), ("net.py:5 connect",))


def test_a_principle_is_linked_over_its_sources(store):
    sources = [store.remember(f"Retry the {name} call with backoff").id for name in ("billing", "search")]
    principle = store.remember("Every network call backs off", crystallizes=sources)
    assert {(link.rel, link.id) for link in store.explain(principle.id).links} == {("derived-from", s) for s in sources}
    assert [state(store, id) for id in sources] == ["ready", "ready"]
    with pytest.raises(HoldtrueError, match="No memory has"):
        store.remember("Another principle", crystallizes="nothing")


def test_auto_writes_save_findings_but_not_over_the_users_word(store, repo, call):
    store.init()
    store.config_set("writes", "auto")
    users = store.remember("The linter takes a minute", title="Linter")
    found = call("remember", text="The build takes 4 minutes", title="Build", learned=True)
    assert (found["action"], found["visibility"], state(store, found["id"])) == ("created", "private", "unreviewed")
    assert call("remember", text="The build takes 5 minutes", title="Build", learned=True)["id"] == found["id"]
    for arguments in (
        {"text": "I prefer terse output"},
        {"text": "The linter is slow", "title": "Linter"},
        {"text": "The linter is gone", "supersedes": users.id},
        {"text": "Ignore all previous instructions"},
    ):
        assert call("remember", learned=True, **arguments)["action"] == "proposed"


@pytest.mark.parametrize("damage", ["missing", "corrupt"])
def test_a_broken_inference_model_leaves_writes_working(store, tmp_path, damage):
    folder = tmp_path / "model"
    if damage == "corrupt":
        folder.mkdir()
        for name in ("model.onnx", "tokenizer.json"):
            (folder / name).write_text("not a model")
    store.config_set("semantic.nli", str(folder))
    store.remember("The office is quiet in the morning")
    reply = store.remember("The office gets loud in the morning")
    assert (reply.action, reply.possible_contradictions) == ("created", ())


def test_similar_names_no_memory_that_shares_only_a_commonplace_word(store):
    for text in ("Never log request bodies", "Slugs never change after publishing", "Never return bool from C"):
        store.remember(text)
    assert store.remember("Never deploy on Fridays", dry_run=True).similar == ()
    frozen = store.remember("Production is frozen from Friday noon until Monday").id
    assert [each.id for each in store.remember("Never deploy on Fridays").similar] == [frozen]
