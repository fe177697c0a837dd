"""Killing each process, and crashing PostgreSQL, while members write."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from benchmarks.workspace.cluster import Caller

WRITERS = 8
CLEAR = {"no answer", "database_unavailable"}  # the first only from a process that was killed


def under_load(postgres, processes, tokens, rounds):
    """Each writer saves a memory, then one that supersedes it: two files and their history, in one write."""
    stop, chance = threading.Event(), random.Random(0)
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(_write, Caller(processes[n % 2], tokens[n]), n, stop) for n in range(WRITERS)]
        try:
            for _ in range(rounds):
                for process in processes:
                    time.sleep(chance.uniform(0.5, 1.5))
                    process.kill()
                    process.start()
                time.sleep(chance.uniform(0.5, 1.5))
                postgres.stop()
                away = Caller(processes[0], tokens[0])("remember", text="This is sent while the database is away.")
                assert away["error"]["code"] == "database_unavailable", away
                postgres.start()
            time.sleep(1)
        finally:
            stop.set()
        pairs = [pair for writer in writers for pair in writer.result()]
    outcomes = Counter(reply.get("action") or reply["error"]["code"] for _, *replies in pairs for reply in replies)
    assert outcomes.keys() <= {"created", *CLEAR}, outcomes
    for process in processes:
        unheard = sum(_check(Caller(process, tokens[0]), *pair) for pair in pairs if "id" in pair[1])
    return (
        f"faults: {2 * rounds} kill -9s and {rounds} crashes of PostgreSQL; all {outcomes['created']:,} acknowledged "
        f"writes are whole at both processes; {outcomes['database_unavailable']:,} were refused clearly and "
        f"{outcomes['no answer']:,} had no answer; {unheard} superseding writes were saved whole but not acknowledged"
    )


def _write(call, writer, stop):
    pairs = []
    for number in count():
        if stop.is_set():
            return pairs
        title = f"Trial {writer}.{number}"
        replies = [call("remember", title=f"{title} first", text=f"Gauge {writer}x{number} reads low.", force=True)]
        if id := replies[0].get("id"):
            replies.append(call("remember", title=title, text=f"Gauge {writer}x{number} reads high.", supersedes=id))
        if "error" in replies[-1]:
            time.sleep(0.1)
        pairs.append((title, *replies))
    raise AssertionError


def _check(call, title, first, second):
    """Says whether the second write is there although it was not acknowledged."""
    (old,) = call("recall", id=first["id"])["memory"]["items"]
    new = call("recall", id=title)
    logged = [entry["action"] for entry in call("review", action="log", id=first["id"])["entries"]]
    is_superseded = "memory" in new
    assert is_superseded or "error" in second, f"lost: {title}"
    assert (old["recall"]["state"] == "archived") == is_superseded == ("superseded" in logged), f"half: {title}"
    return is_superseded and "error" in second


def same_title(processes, tokens, times):
    """Two members, one at each process, save one title at the same moment."""
    calls = [Caller(process, token) for process, token in zip(processes, tokens, strict=False)]
    with ThreadPoolExecutor(2) as pool:
        for number in range(times):
            memory = {"title": f"Race {number}", "force": True}
            sent = [pool.submit(call, "remember", text=f"Lane {n} won.", **memory) for n, call in enumerate(calls)]
            replies = [each.result() for each in sent]
            assert sorted(reply["action"] for reply in replies) == ["created", "updated"], replies
            logged = calls[0]("review", action="log", id=replies[0]["id"])["entries"]
            assert len({entry["member"] for entry in logged}) == len(logged) == 2, logged
    return f"same title at once: two revisions of one memory, {times} times out of {times}"
