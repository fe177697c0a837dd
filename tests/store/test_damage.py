"""A journal with one page overwritten, whichever page that is."""

import random
import shutil

import pytest

from benchmarks.inside import Inside
from holdtrue import HoldtrueError

PAGE = 4096


@pytest.mark.parametrize("without_cache", [False, True])
def test_recall_answers_and_a_backup_mends_it(home, repo, without_cache):
    with Inside(home) as store:
        store.init()
        store.remember("Staging listens on port 8443", visibility="private")
        store.remember("Invoices are due in thirty days")
        store.remember("A long note. " * 900, visibility="private")
        backup = store.backup(home.parent / "backup.tar.gz").path
    journal, shared_was_served = home / "history/journal.db", []
    sound = journal.read_bytes()
    for start in range(0, len(sound), PAGE):
        for side in home.glob("history/*"):
            side.unlink()
        journal.write_bytes(sound[:start] + random.Random(start).randbytes(PAGE) + sound[start + PAGE :])
        if without_cache:
            shutil.rmtree(home / "cache")
        with Inside(home) as store:
            assert "8443" in store.recall("staging port").items[0].text
            shared_was_served.append(bool(store.recall("invoices").items))
            if store.status().ready:  # the page was a free one
                continue
            with pytest.raises(HoldtrueError, match=r"journal\.db") as refusal:
                store.remember("The mascot is a heron")
            assert "backup --restore" in refusal.value.next_step
            assert [finding.path for finding in store.validate().findings] == [str(journal)]
        with Inside(home) as store:
            store.restore_backup(backup)
            assert store.status().ready
    # Only the first page, or that of the approvals, takes approved records out of recall, and only with no index.
    assert shared_was_served.count(False) <= (2 if without_cache else 0)


def test_a_write_that_meets_the_damage_names_the_journal(home):
    with Inside(home) as store:
        store.remember("Staging listens on port 8443")
        (page,) = store.journal.db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'log'").fetchone()
    with (home / "history/journal.db").open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)
    with Inside(home) as store, pytest.raises(HoldtrueError) as refusal:
        store.remember("The mascot is a heron")
    assert refusal.value.code == "journal_damaged"
    assert len(list(home.glob("memories/*"))) == 1
