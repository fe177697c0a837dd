"""Seeded random play on three devices of one person, against a model of what each should hold.

The model knows nothing of files or git. A device holds some memories and lines; a sync is a three-way merge of
plain dictionaries. Edits of one memory on two devices at once are left out: test_sync.py has those.
"""

import os
import random
import re
from dataclasses import dataclass, field

import pytest

SEEDS = int(os.environ.get("MODEL_SEEDS", "4"))
STEPS = 45


@dataclass
class Copy:
    """What a device, or the remote, holds. A memory is (text, archived) by id; a line is True by text."""

    items: dict = field(default_factory=dict)
    purges: set = field(default_factory=set)  # (name, step)

    def clone(self):
        return Copy(dict(self.items), set(self.purges))


@dataclass
class Device:
    store: object
    now: Copy = field(default_factory=Copy)
    base: Copy = field(default_factory=Copy)  # as of its last sync
    restored: bool = False
    backups: list = field(default_factory=list)

    def memories(self):
        return sorted(name for name, value in self.now.items.items() if value is not True)

    def lines(self):
        return sorted(name for name, value in self.now.items.items() if value is True)


class Play:
    def __init__(self, seed, stores, remote):
        self.random = random.Random(seed)
        self.devices = [Device(store) for store in stores]
        self.remote = Copy()
        self.order = {}  # ids are random, so choices go by the order of writing
        self.step = 0
        for store in stores:
            store.sync(remote)

    def pick(self, names):
        return self.random.choice(sorted(names, key=self.order.get)) if names else None

    def editable(self, device):
        """The memories that every device has in the same state, or has not heard of."""
        copies = [self.remote, *(copy for other in self.devices for copy in (other.now, other.base))]
        copies += [copy for other in self.devices for _, *backed_up in other.backups for copy in backed_up]
        return [id for id in device.memories() if len({copy.items[id] for copy in copies if id in copy.items}) == 1]

    def remember(self, device):
        text = f"Note {self.step} of the play"
        id = device.store.remember(text, force=True).id
        self.order[id], device.now.items[id] = self.step, (text, False)

    def revise(self, device):
        if id := self.pick(self.editable(device)):
            text = f"Wording {self.step} of the play"
            device.store.remember(text, id=id, force=True)
            device.now.items[id] = (text, device.now.items[id][1])

    def archive(self, device):
        if id := self.pick([id for id in self.editable(device) if not device.now.items[id][1]]):
            device.store.forget(id)
            device.now.items[id] = (device.now.items[id][0], True)

    def delete_file(self, device):
        if id := self.pick(device.memories()):
            device.store.require(id).file.unlink()
            del device.now.items[id]

    def purge(self, device):
        if name := self.pick(list(device.now.items)):
            is_line = device.now.items.pop(name) is True
            device.store.purge(device.store.lines_search(name, touch=False).entries[0].handle if is_line else name)
            device.now.purges.add((name, self.step))

    def add_line(self, device):
        text = f"Line {self.step} of the play"
        device.store.lines_add(text)
        self.order[text], device.now.items[text] = self.step, True

    def touch_line(self, device):
        if text := self.pick(device.lines()):
            device.store.lines_touch(text)

    def remove_line(self, device):
        if text := self.pick(device.lines()):
            self.random.choice([device.store.lines_remove, device.store.lines_archive])(text, confirm=True)
            del device.now.items[text]

    def back_up(self, device):
        self.sync(device)
        device.backups = [(device.store.backup().path, device.now.clone(), device.base.clone())]

    def restore(self, device):
        if device.backups:
            path, now, base = device.backups.pop()
            device.store.restore_backup(path)
            purged_since = {name for name, _ in device.now.purges - now.purges}
            items = {name: value for name, value in now.items.items() if name not in purged_since}
            device.now, device.base = Copy(items, now.purges | device.now.purges), base
            device.restored = True

    def sync(self, device):
        ours, theirs = device.now, self.remote
        purged_here, purged_there = (
            {name for name, _ in one.purges - other.purges} for one, other in ((ours, theirs), (theirs, ours))
        )
        merged = {}
        for name in {*ours.items, *theirs.items}:
            was, mine, other = (copy.items.get(name) for copy in (device.base, ours, theirs))
            if device.restored and other is None:
                was = None
            if (name in purged_there and other is None) or (name in purged_here and mine is None):
                continue
            merged[name] = other if mine == was else mine if other == was else mine or other
        lost = {name for name in device.memories() if not merged.get(name)}
        result = device.store.sync()
        assert len(result.deleted) == len(lost)
        for name in purged_there & lost:
            assert device.store.journal.revisions(name) == []
        self.remote = Copy({name: value for name, value in merged.items() if value}, ours.purges | theirs.purges)
        device.now, device.base, device.restored = self.remote.clone(), self.remote.clone(), False

    def check(self, device):
        store = device.store
        entries = store.catalog.all(store.refresh().with_retired())
        held = {entry.record.id: (entry.record.text, entry.record.archived) for entry in entries}
        held |= {line.text: True for line in store.lines_list(limit=999, touch=False).entries}
        assert held == device.now.items


MOVES = {
    Play.sync: 9,
    Play.remember: 3,
    Play.add_line: 3,
    Play.revise: 2,
    Play.purge: 2,
    Play.remove_line: 2,
    Play.restore: 2,
    Play.back_up: 1,
    Play.archive: 1,
    Play.delete_file: 1,
    Play.touch_line: 1,
}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_device_holds_what_the_model_says(seed, person, bare):
    play = Play(seed, [person(name) for name in "abc"[: 2 + seed % 2]], bare())
    for play.step in range(STEPS):
        device = play.random.choice(play.devices)
        (move,) = play.random.choices(list(MOVES), list(MOVES.values()))
        print(play.step, play.devices.index(device), move.__name__)
        move(play, device)
        play.check(device)
    for device in play.devices * 2:
        play.sync(device)
        play.check(device)
        assert device.store.validate().valid
    assert all(device.now.items == play.remote.items for device in play.devices)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_branches_serve_the_newest_wording_and_share_no_private_one(seed, store, repo, git):
    """Each memory has at most one private copy, and one copy on each branch: (step, text, archived)."""
    dice = random.Random(seed)
    store.init()
    private, branches, here, published = {}, {"main": {}}, "main", set()

    def served():
        copies = sorted([*private.items(), *branches[here].items()], key=lambda pair: pair[1])
        return dict(copies)

    for step in range(STEPS):
        shared, now = branches[here], served()
        id = dice.choice(sorted(now, key=now.get)) if now else None
        holder = private if id and private.get(id) == now[id] else shared
        move = dice.choice(["remember", "revise", "revise", "move", "move", "forget", "switch", "switch"])
        print(step, move, id)
        text = f"Wording {step} of the play"
        if move == "switch":
            git(repo, "add", "-A")
            git(repo, "commit", "-q", "--allow-empty", "-m", "Play")
            here = dice.choice(["main", "one", "two"])
            git(repo, "checkout", "-q", *([] if here in branches else ["-b"]), here)
            branches.setdefault(here, dict(shared))
        elif move == "remember" or not id:
            holder = dice.choice([private, shared]) if private != shared else shared
            id = store.remember(text, force=True, visibility="private" if holder is private else "project").id
            holder[id] = (step, text, False)
        elif move == "revise":
            store.remember(text, id=id, force=True)
            holder[id] = (step, text, now[id][2])
        elif move == "forget" and not now[id][2]:
            store.forget(id)
            for copies in (private, shared):
                if id in copies:
                    copies[id] = (step - (copies is not holder) / 2, copies[id][1], True)
        elif move == "move" and not (id in private and id in shared):
            store.set_visibility(id, "project" if holder is private else "private")
            (shared if holder is private else private)[id] = (step, *holder.pop(id)[1:])
        published |= {text for _, text, _ in branches[here].values()}

        in_repository = " ".join(f"{file.name} {file.read_text()}" for file in repo.glob(".holdtrue/memories/*"))
        assert {f"Wording {n} of the play" for n in re.findall(r"(?i)wording[ -](\d+)", in_repository)} <= published
        entries = list(store.catalog.all(store.refresh().with_retired()))
        held = sorted((entry.record.id, entry.record.text, entry.record.archived) for entry in entries)
        assert held == sorted((id, *copy[1:]) for id, copy in served().items())
        assert len(store.validate().findings) == len(private.keys() & branches[here].keys())
