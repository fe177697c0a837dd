"""Naming memories and files as people do: by a prefix, by the displayed title, several at once."""

import pytest

from holdtrue import HoldtrueError

LONG = "The `billing` worker retries a failed invoice three times before it pages whoever is on call"


@pytest.fixture
def ids(store):
    return [store.remember(text).id for text in ("Releases ship on Tuesdays. Never on Fridays.", LONG, "部署之前备份")]


def test_a_prefix_or_a_displayed_title_names_a_memory(store, ids):
    for id in ids:
        title = store.show(id).title
        for name in (
            id[:6],
            id.upper(),
            f"[{id}]",
            title,
            title.upper(),
            title.replace("…", "..."),
            title.removesuffix("…"),
        ):
            assert store.show(name).id == store.history(name).id == store.recall(id=name).items[0].id == id
    assert store.remember("Releases ship on Mondays", id=ids[0][:6]).id == ids[0]
    assert store.forget(ids[1][:4]).id == store.restore(ids[1][:4]).id == ids[1]
    assert store.purge(ids[2][:6]).id == ids[2]
    assert not any(store.forget(name).existed for name in (ids[0][:3], "Releases", "%", "", "…"))


def test_a_name_that_could_mean_two_is_refused_with_both(store, home):
    for id in ("deploy-api", "deploy-web"):
        (home / f"memories/{id}.md").write_text(f"---\nid: {id}\n---\nDeploy with care. This is {id}.")
    for name in ("deploy", "Deploy with care"):
        with pytest.raises(HoldtrueError, match="could mean deploy-"):
            store.forget(name)
    assert store.forget("deploy-a").id == "deploy-api"
    assert store.show("Deploy with care").id == "deploy-web"


def test_so_does_the_end_of_a_link(store, ids, home):
    (home / "memories/deploy-api.md").write_text("---\nid: deploy-api\n---\nThe API goes out first.")
    edge = store.link(ids[0][:5], store.show(ids[1]).title, "uses")
    assert (edge.subject, edge.target, edge.unresolved) == (ids[0], ids[1], ())
    assert store.unlink(ids[0][:6], ids[1][:6], "uses").action == "retracted"
    id = store.remember("Backups are encrypted", links=[ids[2][:5], "deploy"]).id
    assert store.find(id).record.links == (ids[2], "deploy")


def test_an_inbox_item_is_named_by_a_prefix_too(store, call):
    id = call("remember", text="The build takes 4 minutes", learned=True)["id"]
    assert store.approve(id[:5]).decisions[0].saved_as == id


def test_several_ids_are_each_done_and_a_bad_one_stops_none(store, ids, cli, call):
    assert [one["id"] for one in cli("show", *ids, "--json").json["results"]] == ids
    assert cli("show", ids[0], "--json").json["id"] == ids[0]
    done = cli("forget", f"{ids[0]},nothing", ids[1][:6])
    assert (done.returncode, done.stdout.count("Archived")) == (1, 2)
    done = cli("review", "restore", "nothing", *ids[:2], "--json")
    assert (done.returncode, [one.get("restored") for one in done.json["results"]]) == (2, [None, True, True])
    assert call("review", action="forget", id=[ids[0], "nothing"])["error"]["code"] == "not_found"
    assert len(store.list_memories().items) == 3
    assert [one["forgotten"] for one in call("review", action="forget", id=ids[:2])["results"]] == [True, True]


def test_list_gives_what_applies_here_a_page_at_a_time(store, repo, make_repo, ids, cli):
    other = store.remember("Invoices are monthly", tags="money", project=make_repo("billing")).id
    store.forget(ids[0])

    def listed(*options):
        return [item["id"] for item in cli("list", *options, "--json").json["items"]]

    assert listed() == ids[:0:-1]
    assert listed("--archived") == ids[:1]
    assert listed("--all-projects", "--tags", "#money") == [other]
    assert listed("--limit", "1", "--offset", "1") == [ids[1]]
    assert "There are more" in cli("list", "--limit", "1").stdout


def test_ingest_takes_a_file_from_anywhere(store, repo, home, cli):
    store.init()
    text = "# Cache\n\nEntries live for ten minutes. Use postgres://app:hunter2pass@db.example.test/app"
    (repo / "cache, v2.md").write_text(text)
    assert cli("ingest", "cache, v2.md", "--dry-run").returncode == 0
    assert not list((home / "raw").iterdir())
    for name in ("cache, v2.md", "cache, v2.md", "raw/cache, v2.md", home / "raw/cache, v2.md"):
        assert "ten minutes" in cli("ingest", name, "--json").json["passages"][0]["text"]
    assert "hunter2pass" not in (home / "raw/cache, v2.md").read_text()
    assert (repo / "cache, v2.md").read_text() == text
    assert not list((repo / ".holdtrue/raw").iterdir())
    (repo / "cache, v2.md").write_text("Other words")
    assert cli("ingest", "cache, v2.md", "--json").json["error"]["code"] == "name_taken"
    assert cli("ingest", "cache, v2.md", "--visibility", "project", "--json").json["plan"]
    assert [cli("ingest", name).returncode for name in ("missing.md", ".")] == [2, 2]
