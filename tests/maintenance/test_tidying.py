"""The consolidation plan, the automatic modes, and the reports."""

import pytest

from holdtrue import HoldtrueError

THEME = [f"Retry failed {name} requests with exponential backoff" for name in ("billing", "search", "export")]


def plan(store):
    return {item.kind: item for item in store.consolidate().items}


@pytest.fixture
def untidy(store):
    texts = ["We host the app on Heroku", "The app is hosted on Heroku", "Standup is at 9:30", "Standup is at 10:00"]
    ids = [store.remember(text, force=True, tags=f"t{n}").id for n, text in enumerate([*texts, *THEME])]
    store.remember("The discount ends soon", expires_at="2020-01-01")
    return ids


def test_the_plan_changes_nothing(store, untidy, call):
    before = store.log()
    assert call("review", action="consolidate")["counts"] == {"merge": 1, "conflict": 1, "expired": 1, "cluster": 1}
    assert (store.log(), store.audit().healthy) == (before, False)


def test_each_item_is_applied_on_its_own(store, untidy, cli, call):
    items = plan(store)
    assert call("review", action="approve", id=[items["merge"].id, items["expired"].id])["error"]["code"] == "one_item"
    assert call("review", action="approve", id=items["merge"].id)["archived"] == [untidy[0]]
    assert store.show(untidy[1]).memory.tags == ("t1", "t0")
    assert cli("consolidate", "--apply", items["conflict"].id, "--keep", untidy[2]).returncode == 0
    assert [store.explain(id).state for id in untidy[2:4]] == ["ready", "archived"]
    assert cli("review", "approve", items["expired"].id).returncode == 0
    with pytest.raises(HoldtrueError, match="principle"):
        store.apply_suggestion(items["cluster"].id)
    principle = store.apply_suggestion(items["cluster"].id, text="Every request backs off").kept
    assert {link.id for link in store.explain(principle).links} == set(untidy[4:])
    assert (plan(store), store.audit().healthy) == ({}, True)


def test_a_dismissed_item_stays_away(store, untidy):
    for item in plan(store).values():
        store.dismiss_suggestion(item.id)
    store.remember("Retry failed upload requests with exponential backoff")
    store.rebuild()
    assert plan(store) == {}


def test_a_stale_memory_is_in_the_plan(store, make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo("code", {"src/old.py": "x = 1\n", "keep.txt": ""}))
    id = store.remember("Settings are parsed in src/old.py").id
    git(root, "rm", "-q", "src/old.py")
    git(root, "commit", "-qm", "Remove it")
    assert plan(store)["stale"].memories[0].id == id


def test_a_merge_never_takes_a_memory_from_the_team(store, repo):
    store.init()
    shared = store.remember("We host the app on Heroku")
    store.remember("The app is hosted on Heroku", visibility="private", force=True)
    assert plan(store)["merge"].keep == shared.id


def test_auto_consolidation_is_logged_and_can_be_undone(store, cli):
    old = store.remember("Releases ship on Tuesday", tags="release")
    ruled = store.remember("Never push to the main branch", enforce="deny command: git push")
    store.config_set("auto.consolidate", "true")
    new = store.remember("We ship releases on Tuesday mornings")
    assert (new.action, new.supersedes, store.show(new.id).memory.tags) == ("consolidated", (old.id,), ("release",))
    assert store.remember("Releases ship on Tuesdays").action == "duplicate"  # it says less
    assert store.remember("Releases ship on Friday mornings").action == "conflict"
    assert store.remember("Do not push to the main branch").id == ruled.id
    change = store.log(old.id).entries[0]
    assert change.action == "auto-consolidated"
    cli(*change.undo.split()[1:])
    assert store.explain(old.id).state == "ready"


def test_the_sweep_takes_only_the_old_unused_and_unlinked(store, home, call):
    notes = {
        "idle": "---\nThe fax machine jams",
        "used": "---\nThe zebra printer needs labels",
        "linked": "---\nSee [[target]]",
        "target": "---\nThe attic is dusty",
        "standing": "type: preference\n---\nI prefer short answers",
        "rule": "enforce: ['deny read: .env']\n---\nSecrets stay unread",
    }
    for id, rest in notes.items():
        (home / "memories" / f"{id}.md").write_text(f"---\nid: {id}\nupdated_at: 2020-01-01\n{rest}\n")
    call("recall", query="zebra printer labels")
    assert store.remember("Off by default").swept == ()
    store.config_set("auto.sweep", "true")
    assert store.remember("Now it is on").swept == ("idle",)
    assert store.log("idle").entries[0].undo == "holdtrue review restore idle"
    store.restore("idle")
    assert store.sweep().archived == ()


def test_merging_by_hand_leaves_a_pointer(store, cli):
    old, new = store.remember("Deploys need a ticket").id, store.remember("Change control covers all releases").id
    assert cli("review", "archive", old, "--replaced-by", new, "--json").json["replaced_by"] == new
    assert store.explain(old).lineage.superseded_by[0].id == new


def test_the_reports_say_who_did_what(store, call, cli):
    id = call("remember", text="I prefer short answers")["id"]
    call("recall", query="short answers")
    assert call("review", action="explain", id=id)["use"]["count"] == 1
    assert call("review", action="profile")["standing_preferences"][0]["id"] == id
    assert cli("review", "forget", id).returncode == 0
    assert call("review", action="restore", id=id)["restored"]
    changes = [(change["action"], change["actor"]) for change in call("review", action="log")["entries"]]
    assert changes == [("restored", "agent"), ("archived", "user"), ("created", "agent")]
    for action in (["explain", id], ["profile"], ["log"], ["receipt"]):
        assert id in cli("review", *action).stdout
    assert cli("review", "audit").stdout.startswith("Healthy: 1 ")
