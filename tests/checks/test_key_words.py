"""Prose that shares no word with the tree's keys is passed over, and no other."""

import subprocess
import sys

import pytest

from holdtrue.checks.first_look import KEY_WORDS
from holdtrue.checks.marking import open_cache

APP = "replicas: 3\nport: 8080\ntimeout: 30s\nloglevel: info\npool: {max: 20}\nimage: postgres:15\n"
OTHER_APP = "replicas: 4\nport: 9090\ntimeout: 45s\nloglevel: warn\npool: {max: 30}\nimage: postgres:16\n"
PROSE = "Mel has 2 dogs and just wants to make three more friends"


def collect(code):
    """Each recall of plain prose collects for a moment, and a busy machine may need several."""
    for attempt in range(50):
        code.marks(code.remember(f"{PROSE} in {attempt} days"))
        session = code.store.at(None)
        if open_cache(session, session.project).known(KEY_WORDS):
            return
    pytest.fail("The key words were never complete")


def test_every_plain_wording_is_still_checked(code):
    texts = (
        "We run three instances",
        "The server is on 8080",
        "Requests time out after 30 seconds",
        "The log level is info",
        "The pool holds up to 20",
        "We are on Postgresql 15",
    )
    code.commit({"app.yaml": APP})
    code.commit({"app.yaml": OTHER_APP})
    collect(code)
    assert {text: code.verdict(code.remember(text)) for text in texts} == dict.fromkeys(texts, "changed")
    assert len(code.store.stale().findings) == len(texts)


def test_a_new_key_is_seen_before_it_is_committed(code):
    code.commit({"conf/app.yaml": APP})
    collect(code)
    code.write({"conf/app.yaml": f"{APP}workers: 8\n"})
    assert code.verdict(code.remember("We run 8 workers")) == "verified"
    collect(code)
    code.write({"conf/more.yaml": "shards: 5\n"})
    assert code.verdict(code.remember("There are 5 shards")) == "verified"


def test_a_recall_of_other_prose_loads_no_check(code):
    code.commit({"app.yaml": APP})
    collect(code)
    code.remember("Ravi baked 14 lemon tarts, and will just make one more")
    command = [sys.executable, "-X", "importtime", "-m", "holdtrue", "recall", "lemon tarts"]
    done = subprocess.run(command, cwd=code.root, capture_output=True, text=True, check=True)
    assert "Ravi" in done.stdout
    assert "holdtrue.checks.first_look" in done.stderr
    assert "holdtrue.checks.checker" not in done.stderr
