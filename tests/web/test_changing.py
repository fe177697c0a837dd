"""Merging, editing and going back lose nothing, and their notices are true."""

import pytest

from holdtrue.core.store import rulebook
from holdtrue.model import dates
from tests.web.pages import fields, load, notice, submit, undo


def edit(ask, id, **typed):
    return submit(ask, f"/memory/{id}/edit", fields(ask(f"/memory/{id}/edit")) | typed)


def linked(related):
    return {(one.title, one.rel) for one in related}


@pytest.mark.parametrize("surface", ["viewer", "command line"])
def test_the_survivor_of_a_merge_has_everything_of_both(ask, store, cli, surface):
    kept = store.remember("Staging sits behind a tunnel. Ask first.", tags="net").id
    store.remember("Staging needs the tunnel. Ask first.", id=kept)  # so its file is not named for it
    dropped = store.remember("Wiped nightly, by the [[Cron]].", title="Wipe", tags="ops", when="resetting data").id
    store.remember("", id=dropped, aliases="purge")
    for title, text in {
        "Cron": "Runs jobs.",
        "Cause": "Disks fill.",
        "A": "[[Staging needs the tunnel]]",
        "B": "[[Wipe]]",
    }.items():
        store.remember(text, title=title, force=True)
    store.link("Wipe", "Cause", rel="derived-from")
    store.link("Cause", "Wipe", rel="contradicts")
    store.link("Wipe", "ops/**", rel="governs")
    store.link("Wipe", "db/**", rel="refuses-a-write")
    if surface == "viewer":
        form = fields(ask(f"/memory/{kept}/merge?other={dropped}"))
        submit(ask, f"/memory/{kept}/merge", form | {"text": "Other words altogether."})
    else:
        cli("review", "archive", dropped, "--replaced-by", kept)
    shown = store.show(kept)
    assert (shown.memory.tags, shown.memory.when, shown.memory.supersedes) == (
        ("net", "ops"),
        ("resetting data",),
        (dropped,),
    )
    assert "purge" in shown.memory.aliases
    assert linked(shown.links) == {("Cron", "relates-to"), ("Cause", "derived-from")}
    assert linked(shown.backlinks) >= {("A", "links-to"), ("B", "links-to"), ("Cause", "contradicts")}
    assert {edge.target for edge in shown.paths} == {"ops/**", "db/**"}
    assert dropped in store.history(kept).revisions[-1].diff


@pytest.mark.parametrize(
    ("kept", "dropped", "warning"),
    [
        ({"expires_at": "2020-01-01"}, {}, "has expired"),
        ({"expires_at": "2099-01-01"}, {}, "expires on 2099-01-01"),
        ({}, {"type": "preference"}, "applies only in"),
        ({}, {"type": "preference"}, "standing preference"),
        ({"visibility": "private"}, {}, "the team will lose it"),
    ],
)
def test_a_merge_warns_of_what_would_be_lost(ask, store, kept, dropped, warning):
    store.init()
    one, other = (
        store.remember("Staging needs the VPN.", **kept).id,
        store.remember("Keep answers short.", **{"type": "fact", **dropped}).id,
    )
    assert warning in ask(f"/memory/{one}/merge?other={other}").text
    assert warning in " ".join(store.forget(other, replaced_by=one, dry_run=True).warnings)


def test_a_merge_copies_no_private_tag_into_a_shared_file_and_can_be_undone(ask, store):
    store.init()
    shared = store.remember("Staging needs the VPN.").id
    private = store.remember("My laptop is called heron. [[heron notes]]", tags="heron", visibility="private").id
    page = submit(
        ask, f"/memory/{shared}/merge", fields(ask(f"/memory/{shared}/merge?other={private}")) | {"text": "New."}
    )
    assert "heron" not in store.source(shared).content
    undo(ask, page)
    assert (store.show(shared).memory.text, store.show(private).state) == ("Staging needs the VPN.", "ready")


@pytest.mark.parametrize("way", ["form", "file", "remember"])
def test_links_to_an_untitled_memory_outlive_a_correction(ask, store, way):
    id = store.remember("First words.").id
    store.remember("Deploys need a tikcet.", id=id)
    store.remember("See [[Deploys need a tikcet]].", title="Source", force=True)
    if way == "form":
        edit(ask, id, text="Deploys need a ticket.")
    elif way == "file":
        store.edit(id, store.source(id).content.replace("tikcet", "ticket"))
    else:
        store.remember("Deploys need a ticket.", id=id)
    assert (linked(store.show(id).backlinks), store.show(id).memory.aliases) == (
        {("Source", "links-to")},
        ("Deploys need a tikcet",),
    )


def test_going_back_keeps_later_names_and_is_dated_now(ask, store, tmp_path):
    load(store, tmp_path, [{"title": "Old name", "text": "Text.", "date": "2025-03-01"}])
    id = store.show("Old name").id
    edit(ask, id, title="New name")
    store.remember("See [[New name]].", title="Source")
    submit(ask, f"/memory/{id}/revision/1", fields(ask(f"/memory/{id}/revision/1")))
    shown = store.show(id)
    assert (shown.title, linked(shown.backlinks)) == ("Old name", {("Source", "links-to")})
    assert shown.memory.updated_at[:10] == dates.now()[:10]


def test_notices_say_when_a_memory_stays_out_of_recall(ask, store):
    id = store.remember("The freeze is on.", expires_at="2020-01-31").id
    store.forget(id)
    assert "expired on 2020-01-31" in notice(submit(ask, f"/memory/{id}/restore", fields(ask(f"/memory/{id}"))))
    path = f"/memory/{id}/revision/2"
    assert "is archived, so recall leaves it out" in notice(submit(ask, path, fields(ask(path))))


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("#one #two", ("one", "two")),
        ("one,#two , C#", ("one", "two", "C#")),
        ('"a, b", two words', ("a, b", "two words")),
    ],
)
def test_tags_as_people_type_them(ask, store, typed, tags):
    id = store.remember("Staging needs the VPN.").id
    edit(ask, id, tags=typed)
    assert store.show(id).memory.tags == tags
    assert notice(edit(ask, id)) == "Nothing changed."


def test_a_long_page_can_be_tagged(ask, store, home):
    text = "A line of the page.\n" * 4_000 + "End."
    (home / "wiki" / "long.md").write_text(f"---\nid: long\n---\n{text}")
    edit(ask, "long", tags="big", text=text)
    assert store.show("long").memory.tags == ("big",)


def test_cues_rules_and_dates_are_set_and_cleared(ask, store, home):
    id = store.remember("Edits to live objects are lost.").id
    page = edit(
        ask,
        id,
        when="command: kubectl edit\nfixing a pod, quickly",
        enforce="pause command: kubectl edit",
        expires_at="2099-01-01",
    )
    assert store.show(id).memory.when == ("command: kubectl edit", "fixing a pod, quickly")
    assert ("fixing a pod" in page.text, rulebook.load(home)[id]["rules"]) == (True, ["pause command: kubectl edit"])
    assert ask(f"/memory/{id}/edit", fields(ask(f"/memory/{id}/edit")) | {"enforce": "nonsense"}).status == 400
    assert notice(page).endswith("In force: pause command: kubectl edit.")
    assert notice(edit(ask, id, when="", enforce="", expires_at="")).endswith("Released: pause command: kubectl edit.")
    assert (store.show(id).memory.when, store.show(id).memory.expires_at, rulebook.load(home)) == ((), "", {})


def test_the_stale_page_shows_edits_takes_still_true_and_refuses_an_undone_rename(ask, store, repo, git):
    id = store.remember("The intro is in `./README.md`.", enforce="ask write: README.md").id
    git(repo, "mv", "README.md", "INTRO.md")
    git(repo, "commit", "-qm", "Rename the intro")
    reply = ask("/stale?page=2")
    assert "<code>ask write: INTRO.md</code>" in reply.text
    offer = reply.text.partition('name="offer" value="')[2].partition('"')[0]
    page = submit(ask, f"/memory/{id}/confirm", fields(reply) | {"stale": "yes"})
    assert "is still true" in notice(page)
    undo(ask, page)
    git(repo, "mv", "INTRO.md", "README.md")
    assert ask("/stale", {"offer": offer}).status == 409


def test_a_memorys_page_waits_for_its_code_checks(ask, store, repo, git, monkeypatch):
    id = store.remember("The intro is in `./README.md`.").id
    git(repo, "mv", "README.md", "INTRO.md")
    git(repo, "commit", "-qm", "Rename the intro")
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "1")
    assert "INTRO.md" in ask(f"/memory/{id}").text


@pytest.mark.parametrize("page", ["/stale", "/memory/Setup"])
def test_still_true_clears_only_the_findings_that_were_shown(ask, store, repo, git, page):
    (repo / "deploy.yaml").write_text("replicas: 3\n")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Deploy")
    id = store.remember("See `./README.md`. We run `replicas: 3` in `./deploy.yaml`.", title="Setup").id
    git(repo, "rm", "-q", "README.md")
    git(repo, "commit", "-qm", "Drop the intro")
    form = fields(ask(page))
    (repo / "deploy.yaml").write_text("replicas: 12\n")
    git(repo, "commit", "-qam", "Scale up")
    assert ask(f"/memory/{id}/confirm", form).status == 409
    submit(ask, f"/memory/{id}/confirm", fields(ask(page)))
    assert not store.stale().findings


@pytest.mark.parametrize("cues", [("never", "releasing"), ("releasing", "never")])
def test_a_merge_silences_nothing_stays_refused_and_happens_once(ask, store, cues):
    kept, other = (store.remember(f"Fact about {cue}.", when=cue, force=True).id for cue in cues)
    path = f"/memory/{kept}/merge"
    form = fields(ask(f"{path}?other={other}")) | {"text": "Both facts."}
    store.remember("A newer fact.", id=other)
    refused = ask(path, form)
    assert (refused.status, ask(path, fields(refused) | {"text": "Both facts."}).status) == (409, 409)
    submit(ask, path, fields(ask(f"{path}?other={other}")) | {"text": "Both facts."})
    assert ask(path, fields(ask(f"{path}?other={other}")) | {"text": "Both facts, twice."}).status == 409
    assert (store.require(kept).record.when, store.require(kept).record.text) == (("releasing",), "Both facts.")


def test_a_whole_file_that_would_not_mean_what_it_says_is_refused_and_a_broken_one_names_its_line(ask, store):
    id = store.remember("Logs go to Loki.", type="fact").id
    source = store.source(id)
    for old, new, said in (("type: fact", "type: fcat", "Line 3"), ("Logs go to Loki.", "", "is empty")):
        refused = ask(
            f"/memory/{id}/edit", {"file": "yes", "version": source.version, "text": source.content.replace(old, new)}
        )
        assert (refused.status, said in refused.text, f"id: {id}" in refused.text) == (400, True, True)
    store.require(id).file.write_text(source.content.replace("type: fact", "type: fact\nexpires_at: soon"))
    assert all(f"{id}.md, line 4" in ask(f"/memory/{id}{page}").text for page in ("", "/edit?file=yes"))
