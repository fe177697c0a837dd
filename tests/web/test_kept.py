"""What a long-lived reader keeps up to date is what a fresh look would give."""

import random

import pytest

from holdtrue import HoldtrueError
from holdtrue.checks.stale import StaleList
from holdtrue.content.graph import KeptGraph


@pytest.mark.parametrize("seed", range(3))
def test_the_kept_graph_follows_any_change(store, seed):
    draw, kept, ids = random.Random(seed), KeptGraph(), []

    def name():
        return f"Note {draw.randrange(8)}"

    changes = [
        lambda: ids.append(store.remember(f"See [[{name()}]] and [[{name()}]].", title=name(), force=True).id),
        lambda: store.remember(f"Now [[{name()}]].", id=draw.choice(ids), title=name(), force=True),
        lambda: store.forget(draw.choice(ids), replaced_by=draw.choice([None, *ids])),
        lambda: store.restore(draw.choice(ids)),
        lambda: store.link(name(), draw.choice(ids), rel=draw.choice(["relates-to", "derived-from"])),
        lambda: store.unlink(name(), draw.choice(ids)),
        lambda: store.purge(ids.pop(draw.randrange(len(ids)))),
    ]
    for step in range(40):
        try:
            (changes[0] if len(ids) < 4 else draw.choice(changes))()
        except HoldtrueError:  # such as a memory that would replace itself
            continue
        store.refresh()
        now, fresh = kept.tally(store), KeptGraph().tally(store)
        assert (now.edges, now.unresolved, now.neighbours) == (fresh.edges, fresh.unresolved, fresh.neighbours), step


def test_the_kept_stale_list_follows_writes_and_commits(store, repo, git):
    kept = StaleList()
    first = store.remember("The intro is in `./README.md`.").id
    assert not kept.report(store).findings
    git(repo, "mv", "README.md", "INTRO.md")
    git(repo, "commit", "-qm", "Rename the intro")
    assert [finding.id for finding in kept.report(store).findings] == [first]
    second = store.remember("Badges go at the top of `./README.md`.", force=True).id
    store.forget(first)
    assert [finding.id for finding in kept.report(store).findings] == [second]
    assert kept.report(store).findings == store.stale(fix=True).findings


def test_the_kept_stale_list_follows_the_working_tree(store, repo):
    kept = StaleList()
    id = store.remember("The intro is in `./README.md`.").id
    assert not kept.report(store).findings
    (repo / "README.md").rename(repo / "aside")
    assert [finding.id for finding in kept.report(store).findings] == [id]
    (repo / "aside").rename(repo / "README.md")
    assert not kept.report(store).findings
