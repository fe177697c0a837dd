"""Seeded random play on two laptops and a workspace, with backups, restores, purges, moves and offline edits.

Each wording is a word of its own, so the model needs only to know what became of each:

- Nothing acknowledged is lost: a wording that nobody replaced or retired is served somewhere in the end.
- Nothing retired returns: a wording that was replaced, archived, purged or withdrawn is not served to the team.
- Nothing private is readable by another: a wording that was never shared is in nothing that the other member has.

A restore does lose what only that store had. So it comes only when another store holds all of its own changes.
"""

import os
import random
import re
from dataclasses import dataclass, field, replace

import pytest

from holdtrue.workspace import operator

SEEDS = int(os.environ.get("MODEL_SEEDS", "2"))
STEPS = int(os.environ.get("MODEL_STEPS", "40"))


@dataclass(eq=False)
class Laptop:
    person: object
    store: object
    backups: list = field(default_factory=list)

    def records(self):
        return {entry.record.id: entry for entry in self.store.catalog.all(self.store.refresh().with_retired())}

    def served(self):
        return words(entry.record.text for entry in self.records().values() if not entry.record.archived)


def words(texts):
    return set(re.findall(r"wording\d+x", " ".join(texts)))


class Play:
    def __init__(self, seed, server, laptops, join):
        self.dice, self.server, self.laptops, self.join = random.Random(seed), server, laptops, join
        self.step, self.server_backups = 0, []
        self.live, self.retired, self.withdrawn, self.purged = set(), set(), set(), set()
        self.edits = {}  # the id that each laptop's edit was made to
        self.private = {}  # who alone may read each wording
        self.authors, self.order = {}, {}  # by id
        self.unsent = {}  # by id, the laptop that has changed it and not synced since
        self.raced = set()  # ids that two stores changed at once: both wordings are kept, until somebody decides
        for laptop in laptops:
            self.sync(laptop)

    def new(self, owner=None):
        word = f"wording{self.step}x"
        self.live.add(word)
        if owner:
            self.private[word] = owner
        return f"Note {word}"

    def retire(self, text):
        self.live -= words([text])
        self.retired |= words([text])

    def on_server(self):
        session = self.server.workspace.session()
        with session.turn():
            return {entry.record.id: entry for entry in session.catalog.all(session.view().with_retired())}

    def pick(self, entries, laptop=None, *, may_race=False):
        """A memory that is served here. Unless it `may_race`, one that is as the workspace has it, everywhere."""
        theirs = self.on_server()

        def is_current(id, entry):
            same = id in theirs and theirs[id].record.text == entry.record.text and not theirs[id].record.archived
            return id not in self.raced and self.unsent.get(id, laptop) is laptop and (same or id in self.unsent)

        ids = [
            id for id, entry in entries.items() if id in self.order and entry.tree.shared and not entry.record.archived
        ]
        ids = [id for id in ids if may_race or is_current(id, entries[id])]
        if not ids:
            return None
        id = self.dice.choice(sorted(ids, key=self.order.get))
        if not is_current(id, entries[id]):
            self.raced.add(id)
        if laptop:
            self.unsent[id] = laptop
        return entries[id].record

    def sync(self, laptop):
        synced = self.join(laptop.person, laptop.store)
        assert synced.ready, synced.findings
        self.unsent = {id: other for id, other in self.unsent.items() if other is not laptop}

    def save_on_laptop(self, laptop):
        id = laptop.store.remember(self.new(), visibility="team", force=True).id
        self.authors[id], self.order[id], self.unsent[id] = laptop, self.step, laptop

    def save_on_server(self, laptop):
        id = laptop.person.saves(self.new(), force=True)
        self.authors[id], self.order[id] = laptop, self.step

    def keep_a_note(self, laptop):
        text = self.new(laptop)
        self.live -= words([text])  # a restore takes it, as it should
        if self.dice.random() < 0.5:
            laptop.person.saves(text, visibility="private", force=True)
        else:
            laptop.store.remember(text, visibility="private", force=True)

    def edit_on_laptop(self, laptop):
        if record := self.pick(laptop.records(), laptop, may_race=self.dice.random() < 0.3):
            self.live -= words([record.text])
            self.retired |= set() if record.id in self.raced else words([record.text])
            laptop.store.remember(text := self.new(), id=record.id, force=True)
            self.edits |= dict.fromkeys(words([text]), record.id)

    def edit_on_server(self, laptop):
        if record := self.pick(self.on_server()):
            self.retire(record.text)
            laptop.person.saves(self.new(), id=record.id, force=True)

    def archive_on_laptop(self, laptop):
        if record := self.pick(laptop.records(), laptop):
            self.retire(record.text)
            laptop.store.forget(record.id)

    def archive_on_server(self, laptop):
        if record := self.pick(self.on_server()):
            self.retire(record.text)
            laptop.person("review", action="forget", id=record.id)

    def make_private(self, laptop):
        own = {id: entry for id, entry in laptop.records().items() if self.authors.get(id) is laptop}
        if record := self.pick(own, laptop):
            self.live -= words([record.text])
            laptop.store.set_visibility(record.id, "private")
            self.withdrawn |= words([record.text])

    def purge(self, laptop):
        own = {id: entry for id, entry in laptop.records().items() if self.authors.get(id) is laptop}
        by_operator = self.dice.random() < 0.5
        if record := self.pick(self.on_server()) if by_operator else self.pick(own, laptop):
            self.retire(record.text)
            self.purged.add(record.id)
            operator.purge_memory(self.server.workspace, record.id) if by_operator else laptop.store.purge(record.id)

    def move_file(self, laptop):
        if record := self.pick(laptop.records(), laptop):
            file = laptop.store.require(record.id).file
            file.rename(file.with_name(f"moved-{self.step}.md"))

    def lose_file(self, laptop):
        self.sync(laptop)
        if record := self.pick(laptop.records()):
            laptop.store.require(record.id).file.unlink()

    def back_up(self, laptop):
        laptop.backups.append(laptop.store.backup().path)
        self.server_backups.append(self.server.back_up())

    def restore_laptop(self, laptop):
        if laptop.backups:
            self.sync(laptop)
            self.live -= words(entry.record.text for entry in laptop.records().values() if not entry.tree.shared)
            laptop.store.restore_backup(self.dice.choice(laptop.backups))
            self.sync(laptop)

    def restore_server(self, laptop):
        if self.server_backups:
            self.sync(laptop)
            self.dice.choice(self.server_backups)()
            for each in self.dice.sample(self.laptops, 2):
                self.sync(each)

    def check_the_end(self):
        for laptop in self.laptops * 2:
            self.sync(laptop)
        shared = {id: (entry.record.text, entry.record.archived) for id, entry in self.on_server().items()}
        served = words(text for text, archived in shared.values() if not archived)
        assert not served & {*self.retired, *self.withdrawn, *self.private}
        assert not shared.keys() & self.purged
        for laptop in self.laptops:
            view = laptop.store.refresh().with_retired().only_in(laptop.store.tree("team"))
            held = {
                e.record.id: (e.record.text, e.record.archived)
                for e in laptop.store.catalog.all(replace(view, twins=True))
            }
            assert held == shared
            assert not any(laptop.store.journal.revisions(id) for id in self.purged if not laptop.store.find(id))
            readable = [
                path.read_bytes().decode(errors="replace") for path in laptop.store.home.rglob("*") if path.is_file()
            ]
            readable += [
                str(laptop.person("recall", query="Note", limit=50, budget="large")),
                laptop.person.page("/search").text,
            ]
            assert all(self.private.get(word, laptop) is laptop for word in words(readable))
        kept = served | {word for laptop in self.laptops for word in laptop.served()}
        assert {word for word in self.live if self.edits.get(word) not in self.purged} <= kept


MOVES = {
    Play.sync: 8,
    Play.save_on_laptop: 3,
    Play.save_on_server: 3,
    Play.edit_on_laptop: 4,
    Play.edit_on_server: 2,
    Play.archive_on_laptop: 1,
    Play.archive_on_server: 1,
    Play.keep_a_note: 1,
    Play.make_private: 1,
    Play.purge: 1,
    Play.move_file: 1,
    Play.lose_file: 1,
    Play.back_up: 2,
    Play.restore_laptop: 2,
    Play.restore_server: 2,
}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_is_lost_revived_or_leaked(serve, database, laptop, join, seed):
    server = serve(database)
    laptops = [Laptop(server.add(name), laptop(name)) for name in ("maria", "omar")]
    play = Play(f"{seed} {bool(database)}", server, laptops, join)
    for play.step in range(STEPS):
        actor = play.dice.choice(laptops)
        (move,) = play.dice.choices(list(MOVES), list(MOVES.values()))
        print(play.step, laptops.index(actor), move.__name__)
        move(play, actor)
    play.check_the_end()
