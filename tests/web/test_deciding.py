"""The inbox over HTTP: conflicts, corrections, disputes, repeats and undo."""

import re
from pathlib import Path

import pytest

from holdtrue.core.store import rulebook
from tests.web.pages import fields, notice, submit, undo

RULE = "deny command: git push --force"


def propose(store, text, **options):
    return store.acting_as("agent").remember(text, learned=True, **options).id


def dispute(store, new, old):
    file = Path(store.source(new).path)
    file.write_text(file.read_text().replace("---\n", f'---\nreview_note: "It may contradict {old} (0.91)."\n', 1))


@pytest.fixture
def teammate(store, repo, git):
    """teammate(file, text) commits a file, as a pull would bring it."""
    store.init()

    def commit(file, text):
        Path(repo, ".holdtrue/memories", file).write_text(text)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "From a teammate")

    return commit


def test_a_form_sent_twice_decides_once_and_a_rule_can_be_taken_back(ask, store, home):
    propose(store, "Never force-push.", enforce=[RULE])
    propose(store, "Builds are cached by branch.")
    form = fields(ask("/inbox")) | {"choice": "a"}
    page, repeat = submit(ask, "/inbox", form), submit(ask, "/inbox", form)
    assert notice(page) == notice(repeat) == f"Approved “Never force-push”. In force: {RULE}."
    assert store.inbox().count == 1
    undone = ask(undo(ask, page).headers["location"])
    assert notice(undone) == f"Undone: Approved “Never force-push”. Released: {RULE}."
    assert (store.inbox().count, rulebook.load(home)) == (2, {})


def test_a_rejection_is_undone_but_never_over_a_later_change(ask, store):
    id = propose(store, "Builds are cached by branch.")
    undo(ask, submit(ask, "/inbox", fields(ask("/inbox")) | {"choice": "r"}))
    page = submit(ask, "/inbox", fields(ask("/inbox")) | {"choice": "a"})
    store.remember("Builds are cached by commit.", id=id)
    assert undo(ask, page).status == 409
    assert store.show(id).memory.text == "Builds are cached by commit."


def test_what_was_decided_elsewhere_is_not_decided_again(ask, store):
    id = propose(store, "Builds are cached by branch.")
    form = fields(ask("/inbox")) | {"choice": "a"}
    store.reject(id)
    assert "no longer waits" in ask("/inbox", form).text
    assert store.status().memories == 0


def test_approval_after_an_edit_is_refused_with_the_new_state(ask, store):
    id = store.remember("Deploys go out on Monday.").id
    propose(store, "Deploys go out on Tuesday.", id=id)
    form = fields(ask("/inbox")) | {"choice": "a"}
    store.remember("Deploys go out on Friday.", id=id)
    reply = ask("/inbox", form)
    assert (reply.status, "<del>Friday</del>" in reply.text) == (409, True)


def test_a_card_shows_its_reach_and_cues_and_takes_a_correction(ask, store, repo):
    id = propose(store, "Migrations lock the tabel.", when=["path: migrations/**"], expires_at="2099-01-31")
    reply = ask("/inbox")
    for words in (f"Applies in {repo.name} only.", "Only you see it.", "Expires on 2099-01-31.", "path: migrations/**"):
        assert words in reply.text
    submit(ask, "/inbox", fields(reply) | {"choice": "a", "text": "Migrations lock the table."})
    assert store.show(id).memory.text == "Migrations lock the table."


def test_each_of_two_conflicts_is_put_to_the_user(ask, store):
    id = propose(store, "Releases ship on Thursday.")
    one, other = (store.remember(f"Releases ship on {day}.", force=True).id for day in ("Monday", "Tuesday"))
    (refused,) = store.approve(id, supersedes=one).decisions
    assert (refused.action, {rival.id for rival in refused.candidates}) == ("conflict", {one, other})
    reply = ask("/inbox", fields(ask("/inbox")) | {"choice": "a"})
    assert set(re.findall(r'name="rival:(\w+)"', reply.text)) == {one, other}
    submit(ask, "/inbox", fields(reply) | {"settle": "yes", f"rival:{one}": "replace", f"rival:{other}": "keep"})
    assert [store.show(each).state for each in (one, other, id)] == ["archived", "ready", "ready"]


def test_a_rule_whose_text_is_stored_joins_that_memory(store, home):
    stored = store.remember("Never force-push to main.").id
    (decision,) = store.approve(propose(store, "Never force-push to main.", enforce=[RULE], force=True)).decisions
    assert (decision.saved_as, store.status().memories, list(rulebook.load(home))) == (stored, 1, [stored])


def test_a_teammates_contradiction_is_put_to_the_user_and_its_approval_undone(ask, store, teammate):
    mine = store.remember("Releases ship on Monday.", visibility="private").id
    teammate("theirs.md", "---\nid: theirs\n---\nReleases ship on Friday.")
    reply = ask("/inbox", fields(ask("/inbox")) | {"choice": "a"})
    assert "conflicts with 1 memory" in reply.text
    page = submit(ask, "/inbox", fields(reply) | {"supersedes": mine})
    assert (store.show(mine).state, store.show("theirs").state) == ("archived", "ready")
    undo(ask, page)
    assert (store.show(mine).state, store.show("theirs").state) == ("ready", "quarantined")


def test_a_rejected_change_no_longer_waits_and_the_memory_can_be_edited(ask, store, teammate):
    id = store.remember("The cap is 30 seconds.").id
    file = Path(store.source(id).path)
    teammate(file.name, file.read_text().replace("30 seconds", "60 seconds"))
    undo(ask, submit(ask, "/inbox", fields(ask("/inbox")) | {"choice": "a"}))
    assert (store.show(id).state, store.show(id).memory.text) == ("change_waiting", "The cap is 30 seconds.")
    submit(ask, "/inbox", fields(ask("/inbox")) | {"choice": "r"})
    assert store.show(id).state == "ready"
    assert "change waiting" not in ask(f"/memory/{id}").text
    submit(ask, f"/memory/{id}/edit", fields(ask(f"/memory/{id}/edit")) | {"text": "The cap is 45 seconds."})
    assert ("45 seconds" in file.read_text(), store.inbox().count) == (True, 0)


@pytest.mark.parametrize(
    ("key", "fates"), [("n", ("Archived", "Kept")), ("r", ("Kept", "Archived")), ("a", ("Kept", "Kept"))]
)
def test_a_dispute_is_shown_side_by_side_and_settled_in_one_step(ask, store, key, fates):
    old = store.remember("Search uses trigram indexes.").id
    new = store.remember("Shoppers search through Meilisearch.", force=True).id
    dispute(store, new, old)
    assert f"/inbox?id={new}" in ask(f"/memory/{old}").text
    reply = ask("/inbox")
    assert re.search("(?s)Older.*trigram.*Newer.*Meilisearch", reply.text)
    said = notice(submit(ask, "/inbox", fields(reply) | {"choice": key}))
    assert said == "{} “Search uses trigram indexes”. {} “Shoppers search through Meilisearch”.".format(*fates)
    assert [store.show(id).state == "archived" for id in (old, new)] == [fate == "Archived" for fate in fates]
    assert store.inbox().count == 0


def test_a_chain_of_disputes_is_settled_from_the_newest_and_each_side_says_who_sees_it(ask, store):
    store.init()
    first = store.remember("Search uses trigram indexes.").id
    second = store.remember("Shoppers search through Meilisearch.", force=True).id
    third = store.remember("Typesense answers every query.", force=True, visibility="private").id
    dispute(store, second, first)
    dispute(store, third, second)
    reply = ask("/inbox")
    assert re.search("(?s)Older.*Meilisearch.*Everyone with.*Newer.*Typesense.*Only you", reply.text)
    assert "trigram" not in reply.text
    page = submit(ask, "/inbox", fields(reply) | {"choice": "r"})
    assert re.search("(?s)Older.*trigram.*Newer.*Meilisearch", page.text)


def test_a_conflict_is_settled_only_against_the_memories_that_it_showed(ask, store):
    id = propose(store, "Releases ship on Thursday.")
    mine = store.remember("Releases ship on Monday.").id
    form = fields(ask("/inbox", fields(ask("/inbox")) | {"choice": "a"}))
    later = store.remember("Releases ship on Tuesday.", force=True).id
    assert f'name="rival:{later}"' in ask("/inbox", form | {"force": "yes"}).text
    store.forget(later)
    store.remember("Releases ship on Monday, after the review.", id=mine, force=True)
    reply = ask("/inbox", form | {"supersedes": mine})
    assert (reply.status, "after the review" in reply.text) == (409, True)
    assert (store.show(mine).state, store.find(id)) == ("ready", None)


def test_cues_and_rules_are_corrected_before_approval(ask, store, home):
    id = propose(store, "Edits to live objects are lost.", enforce=["deny command: kubectl"], when=["fixing a pod"])
    form = fields(ask("/inbox")) | {"choice": "a", "text": "Edits to live objects are lost.", "when": "path: k8s/**"}
    refused = ask("/inbox", form | {"enforce": "nonsense"})
    assert (refused.status, "nonsense</textarea>" in refused.text, rulebook.load(home)) == (400, True, {})
    page = submit(ask, "/inbox", form | {"enforce": "pause command: kubectl edit"})
    assert notice(page).endswith("In force: pause command: kubectl edit.")
    assert f'/memory/{id}">Open it' in page.text
    assert store.show(id).memory.when == ("path: k8s/**",)
    assert rulebook.load(home)[id]["rules"] == ["pause command: kubectl edit"]


def test_what_was_learned_is_shown_with_its_evidence(ask, store, samples):
    learned = store.learn([samples / "codex"], all_projects=True).proposals
    cards = ask("/inbox").text.split('class="card item"')[1:]
    assert len(cards) == len(learned) > 0
    for card, proposal in zip(cards, learned, strict=True):
        assert f"{proposal.evidence[0].date}, codex: {proposal.evidence[0].text}" in card


def test_a_proposal_goes_where_its_card_said(ask, store):
    propose(store, "Builds are cached by branch.")
    form = fields(ask("/inbox")) | {"choice": "a"}
    store.init()
    assert ask("/inbox", form).status == 409
    store.reject(all=True)
    id = propose(store, "I prefer short answers.")
    reply = ask("/inbox")
    assert "Applies everywhere. Only you see it." in reply.text
    submit(ask, "/inbox", fields(reply) | {"choice": "a", "text": "Answers are three lines long."})
    assert (store.show(id).memory.project, store.show(id).memory.visibility) == ("", "private")


def test_a_dispute_shows_the_rule_that_a_choice_would_release(ask, store):
    old = store.remember("Never force-push.", enforce=[RULE]).id
    dispute(store, store.remember("Rewriting history is fine.", force=True).id, old)
    assert re.search(f"(?s)Released if you keep only the newer.*{RULE}.*Newer", ask("/inbox").text)


def test_a_teammates_card_names_its_commit_and_a_rejected_archiving_is_served_again(ask, store, teammate, git, repo):
    teammate("logs.md", "---\nid: logs\n---\nLogs go to Loki.")
    assert f"Committed by Test in <code>{git(repo, 'rev-parse', 'HEAD')[:12]}" in ask("/inbox").text
    store.approve("logs")
    teammate("logs.md", "---\nid: logs\nstatus: archived\n---\nLogs go to Loki.")
    assert store.show("logs").state == "archived"
    submit(ask, "/inbox", fields(ask("/inbox")) | {"choice": "r"})
    assert [item.id for item in store.recall("logs").items] == ["logs"]


def test_a_rewrite_while_a_teammates_change_waits_is_a_message_on_the_page(ask, store, teammate, git, repo):
    teammate("intro.md", "---\nid: intro\n---\nThe intro is in `./README.md`.")
    store.approve("intro")
    git(repo, "mv", "README.md", "INTRO.md")
    teammate("intro.md", "---\nid: intro\n---\nThe short intro is in `./README.md`.")
    refused = ask("/stale", {"offer": re.search(r'name="offer" value="(\w+)"', ask("/stale").text)[1]})
    assert ("<h1>Stale</h1>" in refused.text, "Decide that in the inbox" in refused.text) == (True, True)
