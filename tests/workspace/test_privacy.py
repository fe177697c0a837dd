"""Whatever one member's private notes hold, every reply to another member is the same.

Two workspaces live through the same days. In one of them Alice also keeps private notes, in the team's own words
and under its titles. Bob uses every tool and opens every page in both, and must not be able to tell them apart.
"""

import json
import random
import re
import shutil
from itertools import zip_longest
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from holdtrue.guard import usage
from holdtrue.model import dates, records
from holdtrue.surfaces.mcp.server import TOOLS
from holdtrue.surfaces.web import app
from holdtrue.workspace.storage import ledger
from tests.workspace.running import Person

SUBJECTS = ["The staging database", "The release train", "Checkout", "The invoice exporter", "The pager rota"]
CLAIMS = ["runs on port 5433", "runs on port 6000", "leaves on Tuesdays", "never uses Redis", "is owned by payments"]
# Only Alice's notes have these. Bob asks for them, for their openings, and for slips of them.
HERS = ["zanzibar", "stagingcluster", "databases_v2", "checkouts", "Datenbankverbindung", "発注書"]
ASKED = [*HERS, "zanzibra", "zanz", "Datenbank", "発", "sta", "port", "release Tuesdays", "what did alice decide"]
TITLES = ["Staging", "Releases", "Invoices", "Pager", "Zanzibar plan"]
PROJECTS = ["", "shop", "secret-project", "git@example.test:alice/shop.git", "example.test/alice/diary"]
START = 1_800_000_000


@pytest.fixture
def chance(monkeypatch):
    """chance(step, who) fixes the clock, and the ids of the calls that follow, so that two workspaces compare."""
    state, post = SimpleNamespace(now=START, who="", calls=0), Person.post
    clock = SimpleNamespace(time=lambda: state.now)

    def counted(*arguments, **named):
        state.calls += 1
        return post(*arguments, **named)

    def fix(step, who):
        state.now, state.who, state.calls = START + step * 20_000, who, 0
        noise = SimpleNamespace(urandom=lambda count: random.Random(repr(state)).randbytes(count))
        monkeypatch.setattr(records, "os", noise)

    monkeypatch.setattr(Person, "post", counted)
    monkeypatch.setattr(dates, "now", lambda: dates.from_epoch(state.now))
    monkeypatch.setattr(ledger, "time", clock)
    monkeypatch.setattr(usage, "time", clock)
    return fix


def sentence(pick, words=()):
    link = f" See [[{pick(TITLES)}]]." * pick([0, 1])
    return f"{pick(SUBJECTS)} {pick(CLAIMS)}{f' with {pick(words)}' if words else ''}.{link}"


def alice_acts(alice, pick, team_ids, her_ids):
    """Anything that a member can do for themselves alone. Refusals are fine."""
    text, project, anything = sentence(pick, HERS), pick(PROJECTS), pick(team_ids + her_ids + TITLES)
    note = {"text": text, "visibility": "private", "project": project, "tags": pick(["ops", "zanzibar"])}
    saved = alice("remember", **note, title=pick([*TITLES, ""]), links=anything, force=True, aliases=pick(HERS))
    her_ids += [saved["id"]] if "id" in saved else []
    if her_ids:
        hers = pick(her_ids)
        tool, arguments = pick(
            [
                ("remember", {"text": sentence(pick, HERS), "id": hers}),
                ("remember", {"text": sentence(pick, HERS), "id": hers, "learned": True}),
                ("remember", {**note, "text": sentence(pick), "learned": True}),
                ("remember", {**note, "text": sentence(pick), "supersedes": anything}),
                ("remember", {**note, "text": sentence(pick), "crystallizes": anything, "force": True}),
                ("remember", {**note, "text": sentence(pick), "review_after": "2020-01-01", "force": True}),
                ("remember", {**note, "text": "Never deploy.", "enforce": "deny command: deploy", "force": True}),
                ("link", {"subject": hers, "target": anything, "rel": "contradicts", "visibility": "team"}),
                ("link", {"subject": anything, "target": hers}),
                ("link", {"subject": hers, "target": "db/**", "rel": "refuses-a-write", "project": "shop"}),
                ("review", {"action": "forget", "id": hers}),
                ("review", {"action": "archive", "id": anything, "replaced_by": hers}),
                ("recall", {"id": hers, "session": "shared-name"}),  # the team's totals count the team's memories
                ("review", {"action": "noise", "id": hers}),
            ]
        )
        reply = alice(tool, **arguments)
        if tool == "remember" and reply.get("action") == "proposed" and pick([0, 1]):
            alice.decides(reply["id"], pick(["approve", "reject"]))


def team_acts(alice, bob, pick, team_ids):
    """What both workspaces live through. Bob's replies are returned."""
    text, project = sentence(pick), pick(PROJECTS[:2])
    hers = alice("remember", text=sentence(pick), title=pick([*TITLES[:4], ""]), project=project, visibility="team")
    replies = [
        bob("remember", text=text, title=pick([*TITLES, ""]), project=project, force=pick([True, False]), tags="ops"),
        bob("remember", text=sentence(pick, HERS[:2]), visibility="private", title=pick(TITLES)),
        bob("remember", text=sentence(pick), learned=True, project=project),
    ]
    team_ids += [reply["id"] for reply in (hers, replies[0]) if reply.get("action") == "created"]
    return [*replies, bob("link", subject=pick(team_ids + TITLES), target=pick(TITLES))]


def bob_asks(bob, ids):
    """Every tool with every action, and every page, about the team's ids and about Alice's."""
    calls = [("status", {}), ("ingest", {}), ("link", {"subject": ids[-1], "target": ids[0]})]
    calls += [("remember", {"text": "Anything.", key: ids[-1]}) for key in ("id", "supersedes", "crystallizes")]
    calls += [("recall", {"query": query, "limit": 5, "session": "shared-name"}) for query in (*ASKED, *SUBJECTS)]
    calls += [("recall", {"query": SUBJECTS[0], "as_of": dates.from_epoch(START + 90_000)[:10]})]
    calls += [("recall", {"project": project}) for project in (*PROJECTS, "/srv/shop")]
    calls += [("recall", {"tags": tag}) for tag in ("ops", "zanzibar")] + [("recall", {"id": id}) for id in ids]
    for tool in ("review", "admin"):
        actions = re.findall(r"\w+", bob(tool, action="?")["error"]["next_step"].partition(":")[2])
        assert len(actions) > 8
        calls += [(tool, {"action": action, "id": id}) for action in actions for id in ("", ids[0], ids[-1])]
    assert {tool for tool, _ in calls} == set(TOOLS)
    replies = {json.dumps(call): bob(call[0], **call[1]) for call in calls}

    paths = [route.path for route in app.routes() if "GET" in getattr(route, "methods", ())]
    assert len(paths) > 10
    pages = {re.sub(r"{.*?}", "1", path.replace("{id}", id)) for path in paths for id in (ids[0], ids[1], ids[-1])}
    pages |= {f"/search?{urlencode({'q': query})}" for query in ASKED} | {
        "/search?retired=1",
        "/search?private=1",
        "/members",
        "/connect",
    }
    pages |= {
        f"{page}?project={name}" for page in ("/", "/project", "/new", "/inbox", "/receipts") for name in PROJECTS
    }
    for page in sorted(pages):
        replies[page] = re.sub(rf'name="once" value="\w+"|{bob.server.url}', "", bob.page(page).text)
    pulled = bob.server.http.get("/sync", headers=bob.headers).text
    return replies | {"/sync": re.sub(r'"cursor":"[0-9a-f]{16}', "", pulled)}  # a commit's stamp is random


def compare(serve, chance, tmp_path, seed):
    first = serve(home="server")
    tokens = [first.add(name, "admin").token for name in ("alice", "bob")]
    first.stop()
    seen, her_ids = [], []
    for keeps_notes in (True, False):
        shutil.copytree(tmp_path / "server", tmp_path / f"world-{keeps_notes}", ignore=shutil.ignore_patterns("cache"))
        server = serve(home=f"world-{keeps_notes}")
        alice, bob = (Person(server, token) for token in tokens)
        team_ids, replies, days, nights = [], {}, random.Random(seed), random.Random(-seed)
        for step in range(8):
            chance(step, "alice")
            for _ in range(3 * keeps_notes):
                alice_acts(alice, nights.choice, team_ids, her_ids)
            chance(step, "team")
            replies[f"day {step}"] = team_acts(alice, bob, days.choice, team_ids)
        assert bool(alice.finds("checkouts databases_v2 発注書", limit=9, tags="zanzibar")) == keeps_notes
        seen.append(replies | bob_asks(bob, [*team_ids[:3], *her_ids[:2]]))
    differences = [
        (question, one, other)
        for question in seen[0]
        for one, other in zip_longest(*(str(replies[question]).splitlines() for replies in seen))
        if one != other
    ]
    assert not differences, differences[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_bob_can_not_tell_whether_alice_keeps_notes(serve, chance, tmp_path, seed):
    compare(serve, chance, tmp_path, seed)


def test_nor_can_he_by_meaning(serve, chance, tmp_path, model_folder, monkeypatch):
    monkeypatch.setattr("holdtrue.core.tiers._CATCH_UP_SECONDS", None)  # how much gets embedded is not up to luck
    monkeypatch.setattr(
        "holdtrue.core.inference.space._RESCORED", 12
    )  # as in a large store, where not all are compared
    (tmp_path / "server").mkdir()
    (tmp_path / "server/config.toml").write_text(f"[semantic]\nmodel = {json.dumps(str(model_folder))}\n")
    compare(serve, chance, tmp_path, 4)


def test_a_proposal_about_a_member_or_of_their_private_note_is_theirs_alone(serve):
    server = serve()
    maria, rita = server.add("maria"), server.add("rita", "reviewer")
    maria.saves("The zanzibar deal closes in May.", title="Deal", type="fact", visibility="private")
    maria("remember", text="My salary review is in March.", learned=True)
    maria("remember", text="The zanzibar office opens too.", title="Deal", type="note", learned=True)
    maria("admin", action="propose_memories", text="From now on, remind me of my therapy on Mondays.")
    maria("remember", text="Logs go to Loki.", learned=True)
    assert (maria("review")["count"], rita("review")["count"]) == (4, 1)


def test_nobody_learns_what_another_member_rejected_in_private(serve):
    server = serve()
    maria, rita = server.add("maria"), server.add("rita")
    note = {"text": "The zanzibar deal closes in May.", "learned": True, "visibility": "private"}
    maria("review", action="reject", id=maria("remember", **note)["id"])
    assert (maria("remember", **note)["action"], rita("remember", **note)["action"]) == ("duplicate", "proposed")
