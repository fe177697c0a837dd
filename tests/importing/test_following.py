"""An import remembers its source: copies say when it has changed, and importing again or undoing it keeps edits."""

import json
import shutil

import pytest

from holdtrue.content.importing.undo import undo_import
from holdtrue.core.store.imported import BUCKET
from holdtrue.model.errors import HoldtrueError

RULES = "## Deploys\n\n- Staging listens on port 8443\n- Never deploy on Fridays\n- Always tag a release by hand\n"
NOTES = {
    "cache.md": "The cache holds sessions for thirty minutes and is emptied at each deploy.",
    "queue.md": "The queue retries a failed job three times before it gives up.",
}


@pytest.fixture
def agents(store, repo):
    store.init()
    (repo / "AGENTS.md").write_text(RULES)
    store.import_path(repo / "AGENTS.md")
    return repo / "AGENTS.md"


def hit(store, query):
    return store.recall(query).items[0]


def active(stored):
    return {text for text, record in stored().items() if not record.archived}


def files_of(*roots):
    found = (file for root in roots for file in root.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in found if not {"cache", "history", "state"} & set(file.parts[-3:])}


def test_only_the_copy_whose_words_changed_says_so(store, agents, cli):
    agents.write_text(RULES.replace("8443", "9443").replace("\n", "\r\n"))
    port = hit(store, "staging port")
    assert (port.changed_sources, port.confidence) == (("AGENTS.md",), "moderate")
    assert "source has changed" in store.recall("staging port").agent_guidance
    assert "its source has changed: AGENTS.md" in cli("recall", "staging port").stdout
    assert hit(store, "deploy Fridays").changed_sources == ()
    agents.unlink()
    assert store.show(port.id).changed_sources == ("AGENTS.md (gone)",)
    store.remember("Staging listens on port 7000", id=port.id)
    assert hit(store, "staging port").changed_sources == ()


def test_the_source_is_found_in_a_renamed_checkout(store, agents, repo, monkeypatch):
    monkeypatch.chdir(repo.rename(repo.with_name("moved")))
    assert hit(store, "staging port").changed_sources == ()
    assert store.import_path("AGENTS.md").unchanged == 3


def test_importing_again_updates_archives_and_brings_back(store, agents, stored):
    id = hit(store, "staging port").id
    agents.write_text("## Deploys\n\n- Staging listens on port 9443\n- Never deploy on Fridays\n- Use pnpm for scripts")
    result = store.import_path(agents)
    assert (result.imported, result.updated, result.unchanged, result.dropped) == (1, 1, 1, 1)
    port = hit(store, "staging port")
    assert (port.id, port.text, port.changed_sources) == (id, "Deploys: Staging listens on port 9443", ())
    assert stored()["Deploys: Always tag a release by hand"].archived
    assert store.import_path(agents).unchanged == 3
    agents.write_text(f"{RULES}- Staging listens on port 9443\n")
    store.import_path(agents)
    assert active(stored) == {f"Deploys: {line[2:]}" for line in agents.read_text().splitlines()[2:]}
    assert len(stored()) == 5


def test_a_renamed_rule_file_is_followed(store, agents, stored):
    ids = {record.id for record in stored().values()}
    renamed = agents.rename(agents.with_name("CLAUDE.md"))
    renamed.write_text(RULES.replace("8443", "9443"))
    result = store.import_path(renamed)
    assert (result.imported, result.renamed, result.updated) == (0, 2, 1)
    assert {(record.id, record.source) for record in stored().values()} == {(id, "CLAUDE.md") for id in ids}


def test_what_two_files_say_is_one_memory_until_neither_says_it(store, agents, stored, repo):
    (repo / "Makefile").touch()
    (repo / "CLAUDE.md").write_text(RULES)
    (repo / ".cursorrules").write_text(RULES)
    assert store.import_path(repo / "CLAUDE.md").imported == store.import_path(repo).imported == 0
    agents.unlink()
    store.import_path(repo)
    assert len(active(stored)) == len(stored()) == 3


def test_notes_are_followed_through_renames_edits_and_a_move(store, folder, stored):
    vault = folder("vault", {**NOTES, "old.md": "Faxes arrive on the second floor."})
    store.import_path(vault)
    ids = {title: record.id for title, record in stored().items()}
    moved = vault.rename(vault.with_name("notes"))
    (moved / "cache.md").rename(moved / "sessions.md")
    (moved / "queue.md").rename(moved / "jobs.md").write_text(NOTES["queue.md"].replace("three", "five"))
    (moved / "old.md").unlink()
    result = store.import_path(moved)
    assert (result.imported, result.updated, result.dropped) == (0, 2, 1)
    assert {t: r.id for t, r in stored().items() if not r.archived} == {"sessions": ids["cache"], "jobs": ids["queue"]}
    assert "cache" in stored()["sessions"].aliases
    (moved / "cache.md").write_text("Thumbnails are kept for a year.")
    assert store.import_path(moved).imported == 1
    assert (store.import_path(moved).unchanged, len(stored())) == (3, 4)


def test_importing_one_source_archives_nothing_of_another(store, folder, stored):
    store.import_path(gone := folder("laptop", NOTES))
    shutil.rmtree(gone)
    store.import_path(folder("desk", {"printer.md": "The printer needs a code."}))
    assert active(stored) == {"cache", "queue", "printer"}


def test_a_file_that_cannot_be_read_archives_nothing(store, agents, stored):
    agents.write_bytes(b"\0\1\2")
    assert store.import_path(agents).skipped
    assert len(active(stored)) == 3


def test_an_edit_made_here_is_neither_overwritten_nor_archived_nor_brought_back(store, agents, stored):
    store.remember("Staging listens on port 7000", id=hit(store, "staging port").id)
    store.remember("Never deploy on Fridays or holidays", id=hit(store, "Fridays").id)
    store.forget(hit(store, "tag release").id)
    agents.write_text("## Deploys\n\n- Staging listens on port 9443\n- Always tag a release by hand\n")
    result = store.import_path(agents)
    assert active(stored) == {"Staging listens on port 7000", "Never deploy on Fridays or holidays"}
    assert (len(result.skipped), len(result.warnings)) == (1, 1)


def test_a_changed_glob_takes_its_cue_and_edge_along(store, folder, stored, repo):
    for glob in ("src/**", "lib/**"):
        store.import_path(folder("repo", {"a.mdc": f"---\nglobs: {glob}\n---\nNever export a default."}) / "a.mdc")
    (rule,) = stored().values()
    assert (rule.when, [edge.target for edge in store.show(rule.id).paths]) == (("path: lib/**",), ["lib/**"])


def test_what_the_first_release_imported_is_updated_and_not_doubled(store, repo, stored):
    """That release put no heading before a claim, and kept only two digests of each."""
    file = repo / "AGENTS.md"
    file.write_text("- Never deploy on Fridays\n\nFolder: api; Holds: handlers")
    store.import_path(file)
    with store.writing() as plan:
        for id, origin in BUCKET.items(store.journal).items():
            plan.changes.state[BUCKET.name, id] = ["another digest", origin.written]
    file.write_text("## Deploys\n\n- Never deploy on Fridays\n\n| Path | Use |\n|---|---|\n| api | code |")
    result = store.import_path(file)
    assert (result.imported, result.updated, result.dropped) == (1, 1, 1)
    assert len(active(stored)) == 2


def test_json_lines_are_moved_in_and_not_followed(store, folder):
    file = folder("in", {"a.jsonl": json.dumps({"text": "Staging listens on 9443", "source": "chat"})}) / "a.jsonl"
    store.import_path(file)
    file.unlink()
    assert hit(store, "staging").changed_sources == ()


def test_undo_puts_every_file_back(store, agents, repo, home, stored, cli):
    before = files_of(repo / ".holdtrue")
    agents.write_text("---\npaths: a/**\n---\n## Deploys\n\n- Staging listens on port 9443\n- Use pnpm for scripts")
    store.import_path(agents)
    store.import_path(agents)  # changes nothing, so it is not the last import
    assert "Would remove 2 files" in cli("import", "--undo", "--dry-run").stdout
    assert cli("import", "--undo", "--json").json == {"removed": 2, "restored": 3, "kept": []}
    assert files_of(repo / ".holdtrue") == before
    assert len(active(stored)) == 3
    assert not store.inbox().items
    with pytest.raises(HoldtrueError, match="no import to take back"):
        store.undo_import()
    result = store.import_path(agents)
    assert (result.imported, result.updated, result.dropped) == (1, 1, 2)


def test_undo_keeps_what_was_changed_since_and_takes_back_lines(store, folder, stored):
    store.lines_add("The old fact")
    lines = [{"text": "Ports start at 9000"}, {"text": "Logs last a week"}, {"kind": "line", "text": "A new fact"}]
    store.import_path(folder("in", {"a.jsonl": "\n".join(map(json.dumps, lines))}) / "a.jsonl")
    store.remember("Logs last a month", id=stored()["Logs last a week"].id)
    assert len(store.undo_import().kept) == 1
    assert set(stored()) == {"Logs last a month"}
    assert [entry.text for entry in store.lines_list().entries] == ["The old fact"]


def test_a_purge_reaches_what_undo_would_put_back(store, agents, home):
    agents.write_text(RULES.replace("8443", "9443"))
    store.import_path(agents)
    store.purge(hit(store, "staging port").id)
    assert not [file for file in home.rglob("*") if file.is_file() and b"port 8443" in file.read_bytes()]


@pytest.mark.parametrize("name", ["big.jsonl", "AGENTS.md", "note.md", "big.json"])
def test_a_file_of_two_gigabytes_is_refused_unread(tmp_path, cli, name):
    with (tmp_path / name).open("wb") as file:
        file.write(b'{"text": "a"}\n')
        file.truncate(1_900_000_000)
    done = cli("import", tmp_path / name)
    assert done.returncode == 1
    assert "1,900,000,000 bytes; the limit is" in done.stdout


def test_a_file_with_conflict_markers_is_refused_with_the_line(store, repo):
    (repo / "AGENTS.md").write_text("- Use tabs.\n<<<<<<< HEAD\n- Use npm.\n=======\n- Use pnpm.\n>>>>>>> side\n")
    result = store.import_path(repo / "AGENTS.md")
    assert (result.ok, result.imported, "AGENTS.md:2" in str(result.skipped)) == (False, 0, True)


def test_undo_takes_back_only_this_projects_import_and_all_of_it(store, make_repo, git, tmp_path):
    first, second = (make_repo(name, {"AGENTS.md": f"- Always lint {name}.\n"}) for name in ("first", "second"))
    store.init(project=second)
    store.import_path(first / "AGENTS.md")
    with pytest.raises(HoldtrueError, match="no import"):
        undo_import(store.at(second))
    store.import_path(second / "AGENTS.md")
    git(second, "worktree", "add", "-q", tmp_path / "task")
    with pytest.raises(HoldtrueError, match="in that checkout"):
        undo_import(store.at(tmp_path / "task"))
    assert [undo_import(store.at(root)).removed for root in (first, second)] == [1, 1]
