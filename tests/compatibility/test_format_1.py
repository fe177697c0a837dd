"""What was stored in format 1 opens whole. Never edit or regenerate the files in format-1/."""

import shutil
from pathlib import Path

import pytest

from benchmarks.inside import Inside

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def old(home):
    shutil.copytree(STORED / "home", home)
    with Inside() as store:
        store.migrate()
        yield store


def test_memories_keep_their_words_lineage_and_history(old):
    assert old.validate().valid
    assert [item.text for item in old.recall("preprod port").items] == ["Staging listens on port 9443"]
    assert old.recall(id="t5rppcaapf").items[0].superseded_by == "ze2w32dy7e"
    assert "short commit messages" in old.brief().brief
    old.revert("cj3z68kfr9", 1)
    assert old.recall("release day").items[0].text == "Releases ship on Tuesday mornings"


def test_links_documents_and_lines_are_found(old):
    assert {link.id for link in old.show("cj3z68kfr9").links} == {"yspk2x5zhy", "dt08p1dvy5"}
    assert old.recall("rollback").pages[0].path == "raw/handbook.md"
    assert old.recall("canary").pages[0].changed_sources == ()
    assert [line.text for line in old.lines_list().entries] == ["The mascot is a heron"]
    assert old.lines_remove("The anthem is a polka", confirm=True).already_applied


def test_rules_proposals_settings_and_receipts_hold(old):
    assert old.check_rules("git push -f").verdict == "deny"
    assert ["run the linter" in item.text.lower() for item in old.inbox().items] == [True]
    assert old.config_get("lines.max_lines").settings[0].value == 50
    assert "cj3z68kfr9" in str(old.receipt().to_json())


def test_a_projects_tree_opens_once_approved(store, repo):
    shutil.copytree(STORED / "project", repo / ".holdtrue")
    assert store.approve(all=True).ok
    assert [item.title for item in store.recall("tax").items] == ["Cart totals", "Prices"]
    assert store.recall("Sundays").items[0].type == "line"


def test_reading_changes_no_file(old, home):
    old.recall("staging")
    old.rebuild()
    for file in (STORED / "home").glob("[mwre]*/**/*.*"):
        assert (home / file.relative_to(STORED / "home")).read_bytes() == file.read_bytes()


def test_files_in_the_encodings_that_the_release_read_still_open(home):
    shutil.copytree(Path(__file__).parent / "format-1/home", home)
    (home / "memories/cafe.md").write_bytes("The café opens at nine".encode("cp1252"))
    (home / "raw/page.html").write_bytes('<meta charset="windows-1251"><p>Пароход уходит'.encode("cp1251"))
    (home / "memories/garbled.md").write_bytes(garbled := "Релиз по вторникам".encode("cp1251"))
    with Inside(home) as store:
        assert "café opens" in str(store.recall("café"))
        assert "Пароход уходит" in str(store.recall("пароход"))
        assert [Path(problem.path).read_bytes() for problem in store.status().validation.problems] == [garbled]
