"""`when`: the cues that a memory is saved with."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue import Holdtrue
from holdtrue.model.cues import cue_list

CUES = ("adding a column", "error: too many clients, already", "command: kubectl edit")


def cues_of(store, id):
    return store.show(id).memory.when


@pytest.mark.parametrize(
    ("typed", "cues"),
    [
        ("adding a column, renaming a table", ("adding a column", "renaming a table")),
        ("error: a, b", ("error: a, b",)),
        ("error: a, b, command: make x,path: db/**", ("error: a, b", "command: make x", "path: db/**")),
        ("command: pytest -k a,b, fixing a test", ("command: pytest -k a,b", "fixing a test")),
        ("command: cut -d, -f1", ("command: cut -d, -f1",)),
        ('command: git commit -m "a, b"', ('command: git commit -m "a, b"',)),
        ("path: src/{api,web}/**, docs/**, a release", ("path: src/{api,web}/**", "path: docs/**", "a release")),
        ("it's late, it's Friday", ("it's late", "it's Friday")),
        ("error: a\nreleasing", ("error: a", "releasing")),
        (["one, whole"], ("one, whole",)),
        (" , ", ()),
    ],
)
def test_a_single_string_is_split_only_between_cues(typed, cues):
    assert cue_list(typed) == cues


@given(st.text(alphabet="ab ,:\"'{}\n") | st.text())
def test_splitting_loses_no_word_and_is_settled_at_once(typed):
    cues = cue_list(typed)
    assert {c for c in typed if c.isalnum()} <= set("".join(cues))
    assert cue_list(cues) == cues


def test_cues_are_kept_replaced_and_cleared_by_revisions(store):
    id = store.remember("The pool is small", when=CUES).id
    store.remember("The pool is tiny", id=id)
    assert cues_of(store, id) == CUES
    store.remember("", id=id, when="never")
    assert cues_of(store, id) == ("never",)
    store.remember("", id=id, when="none")
    assert cues_of(store, id) == ()


def test_cues_arrive_from_the_command_line_and_through_a_proposal(store, cli, call):
    typed = cli("remember", "The pool is small", "--when", CUES[0], "--when", CUES[1], "--json")
    assert cues_of(store, json.loads(typed.stdout)["id"]) == CUES[:2]
    proposed = call("remember", text="Pods are edited through Argo", when=", ".join(CUES), learned=True)
    store.approve(proposed["id"])
    assert cues_of(store, proposed["id"]) == CUES


def test_cues_pass_the_secret_gate(store):
    reply = store.remember("The replica lags", when="command: psql postgres://app:hunter2pass@db.example.test/app")
    assert reply.redacted
    assert "hunter2pass" not in str(cues_of(store, reply.id))


def test_cues_survive_export_and_import(store, tmp_path):
    id = store.remember("The pool is small", when=CUES).id
    store.export_to(tmp_path / "all.jsonl")
    with Holdtrue(tmp_path / "other") as other:
        other.import_path(tmp_path / "all.jsonl")
        assert cues_of(other, id) == CUES


@pytest.mark.parametrize(
    ("header", "cues"),
    [
        ("when:\n  - adding a column\n  - command: kubectl edit", (CUES[0], CUES[2])),
        ('when: "error: too many clients, already"', (CUES[1],)),
        ("when: {from: May, to: June}", ()),
    ],
)
def test_cues_typed_by_hand(store, home, header, cues):
    (home / "memories").mkdir(parents=True, exist_ok=True)
    (home / "memories" / "pool.md").write_text(f"---\nid: pool\n{header}\n---\nThe pool is small\n")
    assert cues_of(store, "pool") == cues


def test_a_message_keeps_its_commas_under_any_label(store):
    id = store.remember("Run the suite with four workers", when="Errors: sorry, too many clients, cmd: pytest").id
    assert store.show(id).memory.when == ("Errors: sorry, too many clients", "cmd: pytest")


def test_a_muted_near_duplicate_does_not_silence_what_replaces_it(store):
    store.remember("Releases ship on Tuesday", when="never")
    store.config_set("auto.consolidate", "true")
    new = store.remember("We ship releases on Tuesday mornings", when="planning a release")
    assert (new.action, store.show(new.id).memory.when) == ("consolidated", ("planning a release",))
