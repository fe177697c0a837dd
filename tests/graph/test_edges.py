"""The edge log: where edges land, how they merge, and who may make a rule of one."""

import json
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdtrue import Holdtrue, HoldtrueError
from holdtrue.core.store import rulebook


def edges(store):
    network = store.network()
    titles = {node.id: node.title for node in network.nodes}
    return {(titles[edge.subject], edge.rel, titles[edge.target]) for edge in network.edges}


def rules(home):
    return [rule for entry in rulebook.load(home).values() for rule in entry["rules"]]


def commit(git, root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change")


@pytest.fixture
def abc(store, repo):
    store.init()
    for title, text in (("A", "Apples ripen"), ("B", "Boats float"), ("C", "Clocks tick")):
        store.remember(text, title=title)


@pytest.fixture
def teammate(tmp_path, repo):
    """Another person's store on the same checkout: what they commit has come through git."""
    with Holdtrue(tmp_path / "theirs", project=repo) as theirs:
        yield theirs


def test_an_edge_lands_in_the_project_unless_an_end_is_private(store, repo):
    assert store.link("X", "Y").tree == "private"
    store.init()
    shared, private = store.remember("Boats float").id, store.remember("Clocks tick", visibility="private").id
    assert store.link(shared, private, visibility="project").tree == "private"
    reply = store.link(shared, "ask ana@example.test, password=hunter2pass", "Derived from")
    assert (reply.tree, reply.rel, set(reply.redacted)) == ("project", "derived-from", {"email", "password"})
    assert "commit" in reply.published
    (file,) = (repo / ".holdtrue/edges").iterdir()
    assert json.loads(file.read_text()).keys() == {"subject", "rel", "target", "at", "writer", "nonce"}
    assert not any(word in file.read_text() for word in ("ana@", "hunter2", private))


def test_the_shared_graph_has_nothing_private(store, abc):
    private = store.remember("Dogs bark at [[A]] and [[Nothing]]", title="D", visibility="private").id
    store.link("A", "B", visibility="private")
    store.link("B", "C")
    graph = store.graph(shared=True)
    assert (graph.nodes, graph.edges, graph.unresolved) == (3, 1, 0)
    assert private not in store.export_graph(shared=True) + store.export_graph(id=private, shared=True)


def test_an_end_resolves_when_it_appears_and_no_status_changes(store):
    old = store.remember("Boats float", title="B").id
    assert store.link("Later", old, "supersedes").unresolved == ("Later",)
    store.remember("Clocks tick", title="Later")
    assert edges(store) == {("Later", "supersedes", "B")}
    assert store.show(old).state == "ready"
    assert store.link("later", "B", "supersedes").action == "exists"
    assert store.unlink("Later", "B", "supersedes").action == "retracted"
    assert edges(store) == set()


def test_the_default_label_runs_both_ways(store, abc, cli):
    assert cli("link", "A", "B", "--json").json["rel"] == "relates-to"
    assert [link.title for link in store.show("B").links] == ["A"]
    assert store.link("B", "A").action == "exists"
    store.unlink("B", "A", dry_run=True)
    assert cli("unlink", "B", "A").returncode == 0
    assert cli("unlink", "B", "A").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("A", " "), "empty_end"),
        (("A", "A"), "self_link"),
        (("A", "B", "!!"), "bad_rel"),
        (("A", "../up/**", "governs"), "bad_path"),
        (("A", "/etc/**", "refuses-a-write"), "bad_path"),
        (("A", "ADR-7"), "unknown_label"),
        (("A", "x" * 70_000), "too_large"),
    ],
)
def test_bad_input(store, arguments, code):
    with pytest.raises(HoldtrueError) as caught:
        store.link(*arguments)
    assert caught.value.code == code


def test_a_decision_label_must_be_unique(store):
    one = store.remember("Boats float", type="decision", aliases="ADR-007").id
    assert store.link("adr 7", "X").subject == one
    store.remember("ADR-7 was hard to agree", type="decision", force=True)
    assert store.link("ADR-7", "Y").subject == one
    store.remember("Clocks tick", type="decision", title="ADR-7: Clocks")
    with pytest.raises(HoldtrueError, match="2 decisions"):
        store.link("ADR-7", "X")


def test_branches_that_add_and_retract_merge_to_the_right_graph(store, abc, repo, git):
    store.link("A", "B", "needs")
    store.link("A", "C", "needs")
    commit(git, repo)
    git(repo, "switch", "-qc", "side")
    store.unlink("A", "B", "needs")
    store.unlink("A", "C", "needs")
    store.link("A", "C", "needs")  # made again, so the other branch's retraction does not name it
    commit(git, repo)
    git(repo, "switch", "-q", "main")
    assert edges(store) == {("A", "needs", "B"), ("A", "needs", "C")}
    store.unlink("A", "C", "needs")
    store.link("B", "C", "needs")
    commit(git, repo)
    git(repo, "merge", "-q", "--no-edit", "side")
    assert edges(store) == {("A", "needs", "C"), ("B", "needs", "C")}
    store.rebuild()
    assert edges(store) == {("A", "needs", "C"), ("B", "needs", "C")}


def test_a_teammates_edges_and_retractions_wait_for_approval(store, abc, teammate, repo, git):
    store.link("A", "B", "needs")
    commit(git, repo)
    teammate.approve(all=True)
    teammate.unlink("A", "B", "needs")
    teammate.link("B", "C", "needs")
    commit(git, repo)
    assert edges(store) == {("A", "needs", "B")}
    store.approve(all=True)
    assert edges(store) == {("B", "needs", "C")}


def test_a_rule_edge_from_git_is_approved_singly_and_outlives_its_retraction(store, abc, teammate, repo, git, home):
    teammate.link("A", "db/**", "refuses-a-write")
    commit(git, repo)
    store.approve(all=True)
    assert rules(home) == []
    (waiting,) = store.inbox().items
    store.approve([waiting.id])
    assert rules(home) == ["deny write: db/**"]
    teammate.unlink("A", "db/**", "refuses-a-write")
    commit(git, repo)
    store.approve(all=True)
    assert rules(home) == ["deny write: db/**"]
    store.approve([item.id for item in store.inbox().items])
    assert rules(home) == []
    assert not store.inbox().items


def test_an_agent_can_neither_enforce_nor_retract_a_rule_edge(store, abc, call, home, repo):
    edge = {"subject": "A", "target": str(repo / "db") + "/", "rel": "Asks for a person"}
    assert call("link", **edge)["action"] == call("link", **edge)["action"] == "proposed"
    assert rules(home) == []
    (waiting,) = store.inbox().items
    assert "error" in call("review", action="approve", id=waiting.id)
    store.approve([waiting.id])
    assert rules(home) == ["ask write: db/**"]
    assert call("link", **edge, retract=True)["error"]["code"] == "user_only"
    assert rules(home) == ["ask write: db/**"]
    store.unlink(**edge)
    assert rules(home) == []
    assert not store.inbox().items


def test_a_damaged_log_file_is_named_and_the_rest_hold(store, abc, repo):
    store.link("A", "B", "needs")
    (repo / ".holdtrue/edges/bad.jsonl").write_text('\n{"subject": 1}\n')
    (finding,) = store.validate().findings
    assert (finding.path.endswith("bad.jsonl"), finding.line) == (True, 2)
    assert edges(store) == {("A", "needs", "B")}


@settings(max_examples=8)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["AB", "BA", "AC"])), min_size=3, max_size=8))
def test_the_log_replays_to_what_was_done(steps):
    with tempfile.TemporaryDirectory() as folder, Holdtrue(folder) as store:
        for title in "ABC":
            store.remember(title * 3, title=title, force=True)
        expected = set()
        for adding, (subject, target) in steps:
            (store.link if adding else store.unlink)(subject, target, "needs")
            (expected.add if adding else expected.discard)((subject, "needs", target))
        assert edges(store) == expected
        store.rebuild()
        assert edges(store) == expected
