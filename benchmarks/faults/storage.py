"""Crowds, kills and bad disks. Each trial asserts that nothing acknowledged was lost, and says what it did."""

import json
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

from holdtrue import Holdtrue

HOLDTRUE = Path(sys.executable).with_name("holdtrue")
PATIENCE = 300  # seconds after which a process counts as hung

# Each memory supersedes the one before, so every write changes two files. A printed id is acknowledged.
WRITER = """
import sys
from holdtrue import Holdtrue
store, last = Holdtrue(), None
for n in range(int(sys.argv[2])):
    last = store.remember(f"Counter {sys.argv[1]} stands at {n}", supersedes=last, force=True).id
    print(last, flush=True)
"""
READER = """
from holdtrue import Holdtrue
store = Holdtrue()
for _ in range(150):
    counters = [item.text.split()[1] for item in store.recall("counter stands", limit=12, budget="large").items]
    assert len(counters) == len(set(counters)), counters
"""


def start(program, *arguments):
    return subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)], stdout=subprocess.PIPE, text=True)


def command(*arguments, **options):
    call = [HOLDTRUE, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(call, capture_output=True, timeout=PATIENCE, **options).stdout)


def assert_whole(acknowledged):
    with Holdtrue() as store:
        assert store.validate().valid
        records = {record["id"]: record for record in map(json.loads, store.export())}
    assert set(acknowledged) <= records.keys()
    for record in records.values():
        assert all(records[old]["superseded_by"] == record["id"] for old in record.get("supersedes", ()))
        assert record.get("superseded_by", record["id"]) in records


def crowd(home):
    writers = [start(WRITER, f"w{number}", 50) for number in range(8)]
    readers = [start(READER) for _ in range(3)]
    acknowledged = [id for writer in writers for id in writer.communicate(timeout=PATIENCE)[0].split()]
    assert [process.wait(PATIENCE) for process in writers + readers] == [0] * 11
    assert_whole(acknowledged)
    return f"8 writers saved {len(acknowledged)} memories while 3 readers never saw half a change"


def kills(home):
    chance, acknowledged = random.Random(1), []
    for number in range(200):
        writer = start(WRITER, f"k{number}", 10_000)
        acknowledged.append(writer.stdout.readline().strip())
        time.sleep(chance.uniform(0, 0.04))
        writer.kill()
        acknowledged += writer.stdout.read().split()
        writer.wait()
    assert_whole(acknowledged)
    return f"200 kills; all {len(acknowledged)} acknowledged writes are there"


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True)


def fill(home, room):
    """Leave only so many bytes free."""
    (home / "filler").write_bytes(b"")
    free = os.statvfs(home)
    (home / "filler").write_bytes(bytes(max(free.f_bavail * free.f_frsize - room, 0)))


def full_disk(home):
    home.mkdir()
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", home)
    acknowledged = [command("remember", "The mascot is a heron")["id"]]
    refused = 0
    for room in range(0, 600_000, 20_000):  # so that the disk fills at a different step each time
        fill(home, room)
        reply = command("remember", f"Room {room} " + "word " * 2000, "--force")
        assert reply.get("error", {}).get("code") != "internal", reply
        acknowledged += [reply["id"]] if "id" in reply else []
        refused += "error" in reply
        assert "heron" in str(answer := command("recall", "mascot")), answer
    (home / "filler").unlink()
    assert_whole(acknowledged)
    assert command("status")["memories"] == len(acknowledged)
    return f"{refused} writes refused cleanly, {len(acknowledged)} kept; recall answered throughout"


def read_only(home):
    home.mkdir()
    mount("-t", "tmpfs", "tmpfs", home)
    command("remember", "The mascot is a heron")
    for with_index in (True, False):
        (home / "memories/late.md").write_text(f"The anthem is a polka, {with_index}")
        for file in () if with_index else (home / "cache").glob("index-*"):
            file.unlink()
        mount("-o", "remount,ro", home)
        assert "heron" in str(command("recall", "mascot"))
        assert str(with_index) in command("recall", "anthem")["memory"]["items"][0]["text"]
        assert command("remember", "Anything")["error"]["code"] == "read_only"
        mount("-o", "remount,rw", home)
    return "recall answers, with or without an index; a write is refused"


def damaged_cache(home):
    chance = random.Random(2)
    start(WRITER, "d", 200).communicate()
    for _ in range(40):
        (index,) = (home / "cache").glob("index-*.db")
        data = bytearray(index.read_bytes())
        page = chance.randrange(len(data) // 4096) * 4096
        data[page : chance.choice([page + 4096, len(data)])] = chance.choice([b"", bytes(4096), chance.randbytes(4096)])
        index.write_bytes(data)
        assert "199" in str(answer := command("recall", "counter stands")), answer
        command("rebuild")
    return "recall answered after each of 40 cuts and overwritten pages"


def limits(home):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (600_000_000, 600_000_000))

    def capped(*arguments, **options):
        return command(*arguments, preexec_fn=cap_memory, **options)

    capped("remember", "The mascot is a heron")
    assert "65,536" in capped("remember", "x" * 65_537)["error"]["cause"]
    assert "300" in capped("remember", "x", "--title", "t" * 301)["error"]["cause"]
    with open("/dev/zero", "rb") as endless:
        assert capped("remember", "-", stdin=endless)["error"]["code"] == "too_large"
    aliases = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(30))
    (home / "memories/aliases.md").write_text(f"---\nl0: &l0 x\n{aliases}---\ntext")
    (home / "memories/deep.md").write_text("---\na: " + "[" * 400_000 + "\n---\ntext")
    (home / "memories/long.md").write_text("word " * 20_000)
    for path in ("memories/huge.md", "raw/huge.txt"):
        with open(home / path, "wb") as file:
            file.truncate(2_000_000_000)
    (home / "memories/link.md").symlink_to("/dev/zero")
    os.mkfifo(home / "memories/pipe.md")
    assert len(findings := capped("validate")["findings"]) == 7, findings
    assert "heron" in str(capped("recall", "mascot"))
    return "10 limits exceeded under a 600 MB cap; each was refused or named"
