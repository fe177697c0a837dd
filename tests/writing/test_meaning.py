"""Noticing that a memory has stopped being true, however the news is worded."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.writing.gates.neighbours import Models

SEARCH = "Product search runs on Postgres trigram indexes. We dropped Elasticsearch"
SENTRY = "Sentry samples 5% of transactions in production and all of them in staging"
UPLOADS = "Uploads go to a private bucket. Download links expire in five minutes, and files are scanned first."
LONGER_LINKS = "Links to uploaded files are valid for an hour."
JOBS = "Pass ids to background jobs, never whole objects. Arguments are stored as JSON and go stale in the queue."
JOBS_AGAIN = "Background jobs should be given ids rather than objects."
OTHERS = ("The office closes at six", "Commit messages start with the ticket number", "Ana owns billing")


def stock(store, *texts):
    for text in OTHERS:
        store.remember(text)
    return [store.remember(text).id for text in texts]


def imported(store, tmp_path, *texts):
    """Past the gates, each a day after the one before."""
    lines = (json.dumps({"text": text, "date": f"2025-01-{day:02}"}) for day, text in enumerate(texts, 1))
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    store.import_path(tmp_path / "in.jsonl")


@pytest.mark.parametrize(
    ("stored", "new", "action"),
    [
        (SENTRY, "Sentry samples 20% of transactions in production", "conflict"),
        ("Sentry samples 20% of transactions in production", SENTRY, "conflict"),
        ("Backups run at 02:00, and the last 30 are kept", "Backups run at 04:00", "conflict"),
        ("Releases ship on Tuesday and Thursday", "Releases ship on Thursday", "duplicate"),
        (SENTRY, "Sentry samples 20% of profiles in development", "created"),
        ("Use pytest", "Test with pytest", "duplicate"),
        ("Use pnpm here", "Never publish with pnpm", "created"),
    ],
)
def test_word_rules_read_part_of_a_sentence(store, stored, new, action):
    stock(store, stored)
    assert store.remember(new).action == action


def test_the_reply_names_the_outdated_memory_and_asks(store, call):
    (old,) = stock(store, SEARCH)
    reply = call("remember", text="Product search is served by Meilisearch now")
    assert (reply["action"], [each["id"] for each in reply["similar"]]) == ("created", [old])
    assert "supersedes" in reply["next_step"]
    assert call("remember", text="", id=reply["id"], supersedes=old)["supersedes"] == [old]
    assert [item.id for item in store.recall("product search").items] == [reply["id"]]


def test_at_most_three_are_named_and_none_that_is_unrelated(store):
    stock(store, *(f"The {name} service logs to Loki" for name in ("cart", "mail", "auth", "feed", "shop")))
    assert len(store.remember("The admin service logs to Loki").similar) == 3
    assert store.remember("Penguins dislike warm water").similar == ()


def test_a_line_names_the_line_that_it_may_replace(store, cli, call):
    old = store.lines_add("Postgres test port is 5433").handle
    store.lines_add("The office closes at six")
    assert [each["id"] for each in cli("lines", "add", "Postgres test port is 5432", "--json").json["similar"]] == [old]
    assert old in [each.id for each in store.remember("The Postgres test port is 6000").similar]
    assert store.lines_add("The office closes at six").similar == ()


def test_meaning_finds_a_neighbour_with_no_word_in_common(semantic):
    (old,) = stock(semantic, "SMS goes out through Twilio")
    assert semantic.remember("We send text messages with Telnyx").similar[0].id == old


def test_a_reworded_change_is_saved_as_a_dispute(semantic):
    (old,) = stock(semantic, UPLOADS)
    reply = semantic.remember(LONGER_LINKS)
    assert (reply.action, [doubt.name for doubt in reply.possible_contradictions]) == ("created", [old])
    assert old in semantic.show(reply.id).memory.review_note
    assert {item.id for item in semantic.recall("private bucket", budget="micro").items} == {old, reply.id}
    semantic.approve(reply.id)
    assert semantic.inbox().count == semantic.consolidate().count == 0


def test_a_reworded_repeat_is_refused_but_never_one_with_a_new_value(semantic):
    (old,) = stock(semantic, JOBS)
    assert [each.id for each in semantic.remember(JOBS_AGAIN).duplicate_candidates] == [old]
    assert semantic.remember("Pass ids to background jobs, at most 100, never whole objects.").ok


def test_what_a_memory_warns_against_is_no_repeat_of_it(semantic):
    (old,) = stock(semantic, "Use MockK in Kotlin tests, not Mockito. Its matchers return null.")
    reply = semantic.remember("We mock with Mockito in all Kotlin tests.")
    assert old in [*(doubt.name for doubt in reply.possible_contradictions), *(c.id for c in reply.conflict_candidates)]


@pytest.mark.parametrize(
    "texts",
    [
        ("Never commit directly to main", "Never force-push to main"),
        ("Don't commit .env files", "Don't commit generated files"),
        ("Always write tests for parsers", "Always write docs for parsers"),
        ("Never delete production data. Ask Ana first.", "Never copy production data."),
    ],
)
def test_short_rules_that_differ_in_a_word_are_both_saved(semantic, texts):
    assert [semantic.remember(text).action for text in texts] == ["created", "created"]


def test_a_dispute_with_a_private_memory_leaves_no_trace_in_the_repository(semantic, repo):
    semantic.init()
    old = semantic.remember(UPLOADS, visibility="private").id
    new = semantic.remember(LONGER_LINKS)
    assert (new.visibility, semantic.recall(id=old).items[0].disputed) == ("project", (new.id,))
    assert not any(old in file.read_text() for file in (repo / ".holdtrue").rglob("*.md"))
    semantic.approve(new.id)
    assert semantic.recall(id=old).items[0].disputed == ()


def test_consolidate_finds_such_pairs_in_an_existing_store(semantic, tmp_path):
    imported(semantic, tmp_path, *OTHERS, UPLOADS, JOBS, LONGER_LINKS, JOBS_AGAIN)
    items = {item.kind: item for item in semantic.consolidate().items}
    assert {kind: [m.text for m in item.memories] for kind, item in items.items()} == {
        "dispute": [UPLOADS, LONGER_LINKS],
        "merge": [JOBS, JOBS_AGAIN],
    }
    assert semantic.apply_suggestion(items["merge"].id).kept == items["merge"].memories[0].id
    semantic.dismiss_suggestion(items["dispute"].id)
    assert semantic.consolidate().count == 0


def test_dismissing_an_open_dispute_in_the_plan_settles_it(semantic):
    stock(semantic, UPLOADS, LONGER_LINKS)
    (item,) = semantic.consolidate().items
    semantic.dismiss_suggestion(item.id)
    assert semantic.inbox().count == 0


def test_the_inference_model_notes_what_the_embeddings_miss(semantic, monkeypatch):
    assert semantic.semantic_setup(nli=True).tiers["nli"] == "on"
    old = semantic.remember("University rosters sync from the registrar every night and overwrite enrolments.").id
    new = "Rosters are pulled from the registrar once a week."
    with_model = semantic.remember(new, dry_run=True).possible_contradictions
    monkeypatch.setenv("HOLDTRUE_NLI", "off")
    without = semantic.remember(new, dry_run=True).possible_contradictions
    assert ([doubt.name for doubt in with_model], without) == ([old], ())


def test_consolidate_gives_a_page_and_a_count(store, cli, tmp_path):
    lines = (json.dumps({"text": f"Offer{n} ends", "expires_at": "2020-01-01"}) for n in range(60))
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    store.import_path(tmp_path / "in.jsonl")
    first, second = cli("consolidate", "--json").json, cli("consolidate", "--offset", 50, "--json").json
    assert (first["count"], len(first["items"]), first["has_more"], second.get("has_more")) == (60, 50, True, None)
    assert len({item["id"] for item in (*first["items"], *second["items"])}) == 60


def test_a_long_memory_is_not_offered_for_archiving_over_one_dead_path(store, make_repo, git, monkeypatch):
    monkeypatch.chdir(root := make_repo("code", {"tools/seed.py": "x = 1\n", "README.md": "x"}))
    short = store.remember("Seed the database with tools/seed.py").id
    store.remember(" ".join(f"Step {n} of the handbook stays." for n in range(20)) + " Data comes from tools/seed.py.")
    git(root, "rm", "-q", "tools/seed.py")
    git(root, "commit", "-qm", "Remove it")
    assert len(store.stale().findings) == 2
    assert [item.memories[0].id for item in store.consolidate().items if item.kind == "stale"] == [short]


WORDS = [
    "we",
    "now",
    "use",
    "not",
    "pnpm",
    "Ana",
    "port",
    "80",
    "5%",
    "is",
    ";",
    ",",
    ".",
    "\n",
    "```",
    "`",
    "n't",
    "?",
]


@given(*[st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join) | st.text(max_size=40)] * 2)
def test_any_two_texts_can_be_weighed(semantic, new, old):
    weigher = Models.of(semantic).weigher
    verdict = weigher.compare(f"now {new}", old)
    assert verdict is None or (verdict.kind == "suspect" and 0 < verdict.probability <= 1)
    assert weigher.compare(old, old) is None


@pytest.mark.parametrize("tier", ["store", "semantic"])
@pytest.mark.parametrize(
    "texts",
    [
        (
            "Alerts go to the on-call channel. See [[Deploy runbook]].",
            "Tracing is switched on. See [[Deploy runbook]].",
        ),
        ("[[Billing service]] rounds per line.", "[[Billing service]] has been switched on in Spain."),
        ("The cart is described in [[Shop architecture]].", "Dark mode is now on, see [[Shop architecture]]."),
    ],
)
def test_notes_that_only_share_a_link_open_no_dispute(request, tier, texts):
    store = request.getfixturevalue(tier)
    replies = [store.remember(text) for text in texts]
    assert [(reply.action, reply.possible_contradictions) for reply in replies] == [("created", ())] * 2
