"""Folders of notes, and what holds for every import."""

import shutil
from dataclasses import replace

import pytest

from holdtrue import HoldtrueError

NOTE = """---
tags: [ops, café]
aliases: [Runbook]
created: 2024-03-15
serves: 4
---
# Déploiement

Ship on Tuesday. #release See [[other]].
"""
VAULT = {
    "a/Deploy.md": NOTE,
    "a/other.md": "Near [x](../b/other.md) ![[pic.png]]",
    "b/other.md": "---\ntitle: Far\nstatus: Superceded\nup: '[[Runbook]]'\n---\nFar away, password=hunter2pass",
    "pic.png": b"\x89PNG",
    "broken.md": "---\ntitle: [\n---\nText",
    ".obsidian/app.json": "{}",
}


def snapshot(root):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in root.rglob("*") if file.is_file()}


def test_a_vault_keeps_its_dates_tags_links_and_lifecycle(store, folder, stored, home):
    before = snapshot(vault := folder("vault", VAULT))
    assert store.import_path(vault, dry_run=True).imported == 3
    assert not stored()
    steps = []
    result = store.import_path(vault, progress=lambda done, total: steps.append((done, total)))
    assert (result.format, result.imported, result.redacted, steps[-1]) == ("markdown", 3, ("password",), (3, 3))
    assert {s.origin.partition(":")[0] for s in result.skipped} == {
        "vault/pic.png",
        "vault/broken.md",
        "vault/.obsidian/",
    }
    note, far = stored()["Déploiement"], stored()["Far"]
    assert (note.date_captured, note.tags, note.type) == ("2024-03-15", ("ops", "café", "release"), "note")
    assert (far.archived, far.links) == (True, ("Runbook",))
    assert [link.title for link in store.show("Deploy").links] == ["other"]
    assert "serves" in store.source(note.id).content
    assert not any(b"hunter2pass" in data for data, _ in snapshot(home).values())
    assert snapshot(vault) == before


def test_importing_again_follows_the_source_but_never_overwrites_a_change_made_here(store, folder, stored, home):
    vault = folder("vault", {"One.md": "First", "Two.md": "Second", "Three.md": "Third"})
    store.import_path(vault)
    before = snapshot(home / "memories")
    assert store.import_path(vault).unchanged == 3
    assert store.import_path(vault / "One.md").unchanged == 1
    assert store.import_path(shutil.copytree(vault, vault.with_name("moved"))).unchanged == 3
    assert snapshot(home / "memories") == before
    store.remember("Mine", id=stored()["Two"].id)
    store.forget(stored()["Three"].id)
    result = store.import_path(folder("vault", {"One.md": "First, revised", "Two.md": "Second, revised"}))
    assert (result.updated, result.unchanged, [skipped.origin for skipped in result.skipped]) == (
        1,
        1,
        ["vault/Two.md"],
    )
    assert [(r.text, r.archived) for _, r in sorted(stored().items())] == [
        ("First, revised", False),
        ("Third", True),
        ("Mine", False),
    ]


def test_two_folders_of_one_name_are_two_sources(store, folder):
    for place, text in (("a/notes", "Apples"), ("b/notes", "Boats")):
        assert store.import_path(folder(place, {"index.md": text})).imported == 1


@pytest.mark.parametrize(
    "saved",
    [
        NOTE.encode("utf-8-sig"),
        NOTE.encode("utf-16"),
        NOTE.replace("\n", "\r\n"),
        f"\n\n{NOTE}\n\n",
        NOTE.replace("tags:", "Tags:").replace("created:", "Created:"),
        NOTE.replace("[ops, café]", "ops, café").replace("[Runbook]", "Runbook"),
        NOTE.replace("[ops, café]", "'#ops #café'"),
        NOTE.replace("2024-03-15", "15 March 2024"),
        NOTE.replace("created: 2024-03-15", "date: 03/15/2024"),
    ],
    ids=range(9),
)
def test_a_note_as_people_save_it_reads_like_the_clean_one(store, folder, stored, saved):
    store.import_path(folder("a/vault", {"n.md": NOTE}))
    clean = stored()["Déploiement"]
    store.purge(clean.id)
    assert not store.import_path(folder("b/vault", {"n.md": saved})).warnings
    assert replace(stored()["Déploiement"], id=clean.id) == clean


def test_what_cannot_be_carried_over_is_reported(store, folder, stored):
    vault = folder("v", {"a.md": "---\ndate: 01/02/2024\n---\nText", "long.md": "word " * 20_000, "empty.md": ""})
    (vault / "link.md").symlink_to(vault / "a.md")
    result = store.import_path(vault)
    assert "01/02/2024" in result.warnings[0].reason
    assert stored()["long"].kind == "page"
    assert [skipped.origin for skipped in result.skipped] == ["v/empty.md:1", "v/link.md:1"]


def test_only_what_the_repository_already_has_is_shared_by_default(store, folder, repo):
    store.init()
    folder("repo", {"notes/a.md": "Apples", "secret/b.md": "Boats", ".gitignore": "secret/\n*.png", "notes/x.png": "x"})
    assert store.import_path(repo / "notes").trees == {"project": 1}
    assert store.import_path(repo / "secret").trees == {"private": 1}
    assert store.import_path(folder("diary", {"c.md": "Clocks"})).trees == {"private": 1}
    shared = store.import_path(folder("handbook", {"d.md": "Ask ana@example.test"}), visibility="project")
    assert (shared.trees, shared.redacted) == ({"project": 1}, ("email",))
    assert not store.inbox().items


def test_bad_sources(store, folder, home, cli):
    for path, code in (
        ("nowhere", "bad_source"),
        (home, "bad_source"),
        (folder("x", {"a.png": "x"}), "unknown_format"),
    ):
        with pytest.raises(HoldtrueError) as caught:
            store.import_path(path)
        assert caught.value.code == code
    done = cli("import", folder("y", {"\x1b[2J.md": ""}))
    assert (done.returncode, "\x1b" in done.stdout, "It is empty" in done.stdout) == (1, False, True)
