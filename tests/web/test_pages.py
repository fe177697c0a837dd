"""What the pages say and do, over HTTP."""

import re
from pathlib import Path

from holdtrue.guard import usage
from tests.web.pages import fields, load


def test_every_page_renders_for_an_empty_store(ask):
    for path in ("/", "/search", "/search?q=x", "/inbox", "/stale", "/graph", "/receipts"):
        assert 'class="card empty"' in ask(path).text, path


def test_bad_input_gets_a_page_with_a_next_step(ask):
    bad = ["/search?page=-1", "/search?q=x&type=nope", "/search?as_of=soon", "/graph?depth=²", "/inbox?at=0"]
    missing = ["/nowhere", "/memory/none", "/memory/none/edit", "/graph?id=none", "/receipts?memory=none"]
    for path in bad + missing:
        reply = ask(path.replace("²", "%C2%B2"))
        assert (reply.status, 'role="alert"' in reply.text) == (400 if path in bad else 404, True), path


def test_the_overview_follows_writes_and_hand_edits(ask, store, home):
    store.remember("See [[Target]].", title="Source")
    assert "1 unresolved" in ask("/").text
    (home / "memories" / "target.md").write_text("# Target\n\nHere.")
    (home / "memories" / "broken.md").write_text("---\ntitle: [\n---\n")
    page = ask("/").text
    assert "0 unresolved" in page
    assert "broken.md" in page


def test_searching_is_no_delivery_but_an_agents_recall_is(ask, store, home, call):
    id = store.remember("Staging needs the VPN.").id
    assert id in ask("/search?q=vpn").text
    assert not list(usage.events(str(home)))
    call("recall", query="vpn")
    assert "1 recall" in ask("/receipts").text
    assert "Staging needs the VPN" in ask(f"/receipts?memory={id}").text


def test_a_half_typed_word_finds_the_memory(ask, store):
    id = store.remember("Rollbacks redeploy the previous tag.").id
    assert [id in ask(f"/search?q={typed}").text for typed in ("r", "Rol", "rollba", "rox")] == [True] * 3 + [False]


def test_pages_sources_and_lines_open_from_a_search(ask, store, home, cli):
    (home / "wiki" / "guide.md").write_text("# Guide\n\nThe heron fishes at dawn.")
    (home / "raw" / "paper.md").write_text("# Paper\n\nA heron stands still.")
    cli("lines", "add", "The heron is grey.")
    hits = re.findall(r'class="title" href="([^"]+)"', ask("/search?q=heron").text)
    assert [bool(re.search(r"<article.*heron", ask(href).text)) for href in hits] == [True] * 3


def test_a_date_gives_what_was_believed_then(ask, store, tmp_path):
    load(store, tmp_path, [{"title": "Port", "text": "Staging listens on 8443.", "date": "2025-03-01"}])
    id = store.remember("Staging listens on 9443.", id=store.show("Port").id).id
    for path in ("/search?q=staging&as_of=2025-03-20", "/search?as_of=2025-03-20"):
        page = ask(path).text
        assert ("8443" in page, "9443" in page) == (True, False), path
    assert re.search(r"it said</strong><p[^>]*>Staging listens on 8443", ask(f"/memory/{id}?as_of=2025-03-20").text)


def test_an_archived_memory_is_found_only_when_asked_for_and_can_be_restored(ask, store):
    id = store.remember("Staging needs the VPN.").id
    store.forget(id)
    for query in ("q=vpn", "q="):
        assert id not in ask(f"/search?{query}").text
        assert id in ask(f"/search?{query}&retired=yes").text
    ask(f"/memory/{id}/restore", fields(ask(f"/memory/{id}")))
    assert store.show(id).state == "ready"


def test_an_edit_passes_the_gate_and_keeps_the_rest_of_the_file(ask, store, home):
    file = home / "memories" / "db.md"
    file.write_bytes(b"---\r\nid: db\r\ntitle: Old\r\nserves: 4 # keep\r\ntags: [a]\r\n---\r\nText\r\n")
    form = fields(ask("/memory/db/edit")) | {
        "title": "New",
        "tags": "",
        "text": "postgres://a:hunter2pass@h/db\r\nMore",
    }
    assert "redacted=1" in ask("/memory/db/edit", form).headers["location"]
    memory = store.show("Old").memory
    assert (memory.title, memory.tags, "hunter2pass" in memory.text) == ("New", (), False)
    whole = fields(ask("/memory/db/edit?file=yes")) | {"text": store.source("db").content.replace("More", "Less")}
    ask("/memory/db/edit", whole)
    assert b"serves: 4 # keep\r\n" in file.read_bytes()
    assert store.show("db").memory.text.endswith("Less")


def test_a_refused_edit_keeps_what_was_typed(ask, store):
    id = store.remember("Staging needs the VPN.").id
    form = fields(ask(f"/memory/{id}/edit"))
    long = ask(f"/memory/{id}/edit", form | {"text": "word " * 14_000})
    assert (long.status, "65,536" in long.text, long.text.count("word ")) == (400, True, 14_000)
    Path(store.source(id).path).unlink()
    assert "my new words" in ask(f"/memory/{id}/edit", form | {"text": "my new words"}).text


def test_rules_that_were_not_shown_are_not_released_or_approved(ask, store):
    id = store.remember("Be careful with pushes.").id
    seen = fields(ask(f"/memory/{id}"))
    store.remember("", id=id, enforce=["deny command: git push"])
    assert ask(f"/memory/{id}/archive", seen).status == 409
    assert ask(f"/memory/{id}/revision/1", seen).status == 409
    file = Path(store.source(id).path)
    file.write_text(file.read_text().replace("git push", "git pull"))
    seen = fields(ask("/inbox"))
    file.write_text(file.read_text().replace("git pull", "git fetch"))
    reply = ask("/inbox", seen | {"approve": "yes"})
    assert (reply.status, "git fetch" in reply.text, store.inbox().count) == (409, True, 1)


def test_a_conflicting_proposal_can_replace_the_memory(ask, store):
    store.acting_as("agent").remember("Releases ship on Thursday afternoons", learned=True)
    old = store.remember("Releases ship on Tuesday mornings", force=True).id
    form = fields(ask("/inbox"))
    assert f'name="supersedes" value="{old}"' in ask("/inbox", form | {"approve": "yes"}).text
    ask("/inbox", form | {"supersedes": old})
    assert (store.show(old).state, store.inbox().count) == ("archived", 0)


def test_a_teammates_change_is_shown_as_a_diff(ask, store, repo, git):
    store.init()
    id = store.remember("The cap is 30 seconds.").id
    file = Path(store.source(id).path)
    file.write_text(file.read_text().replace("30 seconds", "60 seconds"))
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Raise the cap")
    reply = ask("/inbox")
    assert "<del>30</del>" in reply.text
    assert "60 seconds" not in ask(f"/memory/{id}").text
    ask("/inbox", fields(reply) | {"approve": "yes"})
    assert store.show(id).memory.text == "The cap is 60 seconds."


def test_a_merge_does_not_offer_private_text_to_a_shared_memory(ask, store):
    store.init()
    shared = store.remember("Staging needs the VPN.").id
    private = store.remember("My laptop is called heron.", visibility="private").id
    assert "heron" not in ask(f"/memory/{shared}/merge?other={private}").text.partition("<textarea")[2]
    itself = ask(f"/memory/{shared}/merge?other={shared}")
    assert ask(f"/memory/{shared}/merge", fields(itself) | {"text": "x"}).status == 400
    assert store.show(shared).state == "ready"


def test_a_stale_memory_names_the_commit_and_takes_the_rewrite(ask, store, repo, git):
    id = store.remember("The intro is in `./README.md`.").id
    assert "verified" in ask(f"/memory/{id}").text
    assert "Nothing is stale" in ask("/stale").text
    git(repo, "mv", "README.md", "INTRO.md")
    git(repo, "commit", "-qm", "Rename the intro")
    assert "INTRO.md" in ask(f"/memory/{id}").text
    assert "<strong>1</strong>" in ask("/stale/tile").text
    page = ask("/stale").text
    assert "Rename the intro" in page
    ask("/stale", {"offer": re.search(r'name="offer" value="(\w+)"', page)[1]})
    assert "INTRO.md" in store.show(id).memory.text
    assert "Nothing is stale" in ask("/stale").text


def test_pages_do_not_grow_with_the_store(ask, store, tmp_path):
    notes = [{"title": f"Note {n}", "text": f"Fact {n} about the [[Hub]]."} for n in range(400)]
    load(store, tmp_path, [{"title": "Hub", "text": "The middle."}, *notes])
    assert ask("/memory/Hub").text.count(">Note ") <= 33
    assert "Around" in (graph := ask("/graph").text)
    assert graph.count("Note ") == 149
    listed = [re.findall(r'class="title" href="([^"]+)"', ask(f"/search?page={n}").text) for n in range(1, 18)]
    assert max(map(len, listed)) == 25
    assert len({href for page in listed for href in page}) == 401


def test_receipts_list_the_titles_of_a_brief_and_set_the_command_line_apart(ask, store, tmp_path, hook, cli):
    load(store, tmp_path, [{"title": f"Note {n}", "text": f"Fact {n}. " + "Some more words. " * 12} for n in range(30)])
    store.remember("The quokka sleeps at noon.", when="never")
    brief = hook("claude-code", "session-start")["hookSpecificOutput"]["additionalContext"]
    cli("recall", "quokka")
    page = ask("/receipts?all=yes").text
    assert page.count("brief (title only)") == brief.partition("## Also on record")[2].count("- Note") > 0
    assert re.search(
        "(?s)0 recalls by agents, and 1 at the command line.*Looked up at the command line: 1.*quokka", page
    )
