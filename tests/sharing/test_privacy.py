"""Whatever is done in whatever order, nothing private shows in anything shared."""

import random
from contextlib import suppress

import pytest

from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.snapshot import snapshot

PRIVATE = "zebra"  # in every private title and text, and in nothing that the user typed for others
HOME_PAGE = "okapi"  # in the home's wiki, which a snapshot publishes and nothing else does
STEPS = 60


class User:
    def __init__(self, store, chance):
        self.store, self.chance, self.count = store, chance, 0
        self.titles = {}  # by id

    def words(self, private):
        self.count += 1
        return f"{PRIVATE if private else 'heron'}{self.count} n{self.chance.getrandbits(40):x}"

    def name(self):
        id = self.chance.choice(list(self.titles))
        return self.chance.choice([id, self.titles[id]])

    def remember(self, **arguments):
        visibility = self.chance.choice(["private", "project", "team"])
        title, text = self.words(visibility == "private"), self.words(visibility == "private")
        if visibility == "private" and self.titles:
            text += f" [[{self.name()}]]"
        self.titles[self.store.remember(text, title=title, visibility=visibility, force=True, **arguments).id] = title

    def remember_with_links(self):
        self.remember(**{self.chance.choice(["links", "supersedes", "crystallizes"]): [self.name(), self.name()]})

    def revise(self):
        entry = self.store.require(self.name())
        self.store.remember(self.words(not entry.tree.shared), id=entry.record.id, links=[self.name()], force=True)

    def link(self):
        visibility = self.chance.choice([None, "project", "team"])
        self.store.link(self.name(), self.name(), self.chance.choice([None, "derived-from"]), visibility=visibility)

    def unlink(self):
        subject, target = self.name(), self.name()
        self.store.link(subject, target)
        self.store.unlink(subject, target)

    def merge(self):
        self.store.forget(self.name(), replaced_by=self.name())

    def move(self):
        entry = self.store.require(self.name())
        if entry.tree.shared:
            self.store.set_visibility(entry.record.id, self.chance.choice(["private", "project", "team"]))
        elif PRIVATE not in entry.record.title:
            self.store.remember(self.words(True), id=entry.record.id, title=self.words(True), force=True)

    def write_a_private_page(self):
        title = self.words(True).replace(PRIVATE, HOME_PAGE)
        (self.store.home / f"wiki/{title}.md").write_text(f"# {title}\n[[{self.name()}]]")


ACTIONS = [name for name in vars(User) if name[0] != "_" and name not in ("words", "name")]


def leaks(text):
    return PRIVATE in text or HOME_PAGE in text


def everything_in(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return "".join(f"{path.relative_to(folder)}\n{path.read_text(errors='replace')}" for path in found).lower()


@pytest.mark.parametrize("seed", range(3))
def test_nothing_private_shows_in_anything_shared(store, repo, person, bare, git, tmp_path, seed):
    remote, chance = bare("acme"), random.Random(seed)
    store.init()
    store.team_sync(remote)
    user = User(store, chance)
    user.remember()
    for step in range(1, STEPS + 1):
        with suppress(HoldtrueError):
            getattr(user, chance.choice(ACTIONS))()
        assert not leaks(everything_in(repo / ".holdtrue") + everything_in(store.home / "teams"))
        if step % 30 == 0:
            assert store.team_sync().ready
    store.remember(user.words(True), visibility="private", links=list(user.titles), force=True)  # the biggest hub
    snapshot(store, tmp_path / "site", include_memories=True)
    teammate = person("teammate", repo)
    teammate.team_sync(remote)
    teammate.approve(all=True)

    assert PRIVATE in store.export_graph()
    site = everything_in(tmp_path / "site").replace(HOME_PAGE, "")
    shared = [git(remote, "log", "--all", "-p"), site, teammate.export_graph()]
    shared += [store.export_graph(format, shared=True) for format in ("json", "graphml", "mermaid")]
    assert [("heron" in text, leaks(text)) for text in shared] == [(True, False)] * len(shared)
    # The teammate has only what is shared, so equal counts owe nothing to what is private.
    mine, theirs = store.graph(limit=STEPS, shared=True), teammate.graph(limit=STEPS)
    assert (mine.nodes, mine.edges, set(mine.hubs)) == (theirs.nodes, theirs.edges, set(theirs.hubs))
