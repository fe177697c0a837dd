"""Words, confidence, projects and association, in the lexical tier."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue import HoldtrueError
from holdtrue.core.index import hand_edits, postings, search
from holdtrue.guard import usage
from holdtrue.model.result import compact

OTHERS = (
    "Run the linter before you commit",
    "Ana owns the billing integration",
    "The nightly export writes Parquet files",
    "We use Celery for background jobs",
)


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("部署之前必须备份数据库", "备份"),
        ("部署之前必须备份数据库", "数据库什么时候备份"),
        ("部署之前必须备份数据库", "库"),
        ("デプロイの前にバックアップを取る", "バックアップ"),
        ("배포 전에 데이터베이스를 백업하세요", "데이터베이스"),
        ("ต้องสำรองฐานข้อมูลก่อน", "ฐานข้อมูล"),
        ("Резервную копию делаем ночью", "резервная копия"),
        ("डेटाबेस का बैकअप लें", "बैकअप"),
        ("Datenbankverbindung in München", "Datenbank"),
        ("Datenbankverbindung in München", "Verbindung"),
        ("Datenbankverbindung in München", "Muenchen"),
        ("Datenbankverbindung in München", "munchen"),
        ("Das Büro in Muenchen", "München"),
        ("The Đà Nẵng café opens early", "da nang cafe"),
        ("Call foo.bar_baz first", "foo.bar_baz"),
        ("Call foo.bar_baz first", "barBaz"),
        ("The IT team owns laptops", "IT"),
        ("Invoices go out monthly", "invoices on 2026-02-30"),
        ("Invoices go out monthly", "invoices as of 9999-12-31"),
        ("Invoices go out monthly", "invoices 99999999 years ago"),
        ("getUserName is cached", "user name"),
        ("See src/app/config.py for limits", "config.py"),
        ("We bought the licences", "who buys a license or licence?"),
        ("Write TypeScript in strict mode", "typsecript"),
        ("Staging listens on port 8443", "remind me, which port does the staging server use?"),
    ],
)
def test_found(load, texts, stored, query):
    load(stored, *OTHERS)
    assert texts(query) == [stored]


def test_symbols_tell_languages_apart(load, texts):
    load("Notes on C#", "Notes on C++", "Notes on C")
    for language in ("C++", "C#", "C"):
        assert texts(language) == [f"Notes on {language}"]


def test_titles_aliases_and_tags_are_searched(store, texts):
    store.remember("Pods restart nightly", title="Cluster", aliases="k8s", tags="infra")
    assert texts("cluster") == texts("k8s?") == texts("infra") == ["Pods restart nightly"]


@pytest.mark.parametrize("query", ["NEAR(foo", "foo AND", '"foo', "title:foo", "foo\0", "foo*'; --"])
def test_punctuation_is_only_punctuation(load, texts, query):
    load("foo is here", *OTHERS)
    assert texts(query) == ["foo is here"]


def test_any_query_gets_an_answer(store, load):
    load(*OTHERS)
    pieces = st.sampled_from(["in ", "on ", "as of ", "may ", "2024", "-02-30", "31 ", "999 years ago", "İ", "ſ"])

    @given(st.lists(pieces | st.text(st.characters(codec="utf-8"), max_size=8)).map("".join))
    def check(query):
        assert len(compact(store.recall(f"{query}?"))) <= 3_600

    check()


def test_an_unanswerable_question_gets_an_empty_packet(store, load):
    load(*OTHERS)
    packet = store.recall("which ingress controller do we run?")
    assert not packet.items
    assert "Nothing on record" in packet.recall_capsule
    assert [item.confidence for item in store.recall("which ingress controller do we run?", limit=3).items] == ["weak"]


def test_a_superseded_memory_leads_to_its_successor(store):
    old = store.remember("Staging listens on port 8443 behind the zebra proxy")
    new = store.remember("Staging listens on port 9443", supersedes=old.id)
    for query, via in (("staging port", "direct"), ("zebra proxy", "supersedes"), ("8443", "supersedes")):
        packet = store.recall(query)
        assert [(item.id, item.via) for item in packet.items] == [(new.id, via)]
        assert "8443" not in compact(packet)


def test_retired_memories_never_answer_nor_crowd_out(store, load, texts, ago):
    archived = [{"text": f"Staging port {n}", "status": "archived"} for n in range(300)]
    load(
        *archived,
        {"id": "gone", "text": "Staging port expired", "expires_at": ago(1)},
        "The port of staging is open to all",
    )
    assert texts("staging port", limit=5) == ["The port of staging is open to all"]
    assert store.recall(id="gone").items[0].recall == {"state": "expired"}


def test_this_project_comes_first_and_others_are_labelled(store, load, make_repo):
    here, there = make_repo("here"), make_repo("there")
    ours = store.remember("The primary database is SQLite", project=here)
    store.remember("The primary database is Postgres", project=there)
    load(*({"text": f"The primary database is db{n}", "project": f"p{n}"} for n in range(90)))
    first, second, *_ = store.recall("primary database", project=here).items
    assert (first.id, first.project) == (ours.id, "")
    assert second.project
    (foreign,) = store.recall("postgres", project=here).items
    assert (foreign.project, foreign.confidence) == ("there", "moderate")


def test_only_a_reviewed_hit_is_strong(store, load):
    load("Staging listens on port 8443", {"text": "Backups run at midnight", "unreviewed": "true"}, *OTHERS)
    assert store.recall("staging port").items[0].confidence == "strong"
    (item,) = store.recall("backups at midnight").items
    assert (item.confidence, item.recall["state"]) == ("moderate", "unreviewed")


def test_a_stale_hit_is_marked_and_not_strong(store, make_repo, git, monkeypatch):
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "20000")
    root = make_repo("app", {"src/limits.py": "CAP = 1\n", "README.md": "x"})
    store.remember("Rate caps are in src/limits.py", project=root)
    assert (
        store.recall("rate caps", project=root).to_json()["memory"]["items"][0]["verified"]["references_checked"] == 1
    )
    git(root, "mv", "src/limits.py", "src/caps.py")
    git(root, "commit", "-qm", "Move")
    packet = store.recall("rate caps", project=root)
    assert (packet.items[0].confidence, packet.items[0].stale_paths[0].successor) == ("moderate", "src/caps.py")
    assert "Check the code first" in packet.agent_guidance


def test_an_answer_is_found_through_the_question_before_it(load, texts):
    turns = ["Good morning", "Which queue library did you pick?", "Dramatiq, it is simpler", "Thanks", "Bye"]
    load(*({"text": text, "thread": "chat"} for text in turns), *OTHERS)
    assert "Dramatiq, it is simpler" in texts("which queue library was picked?")


def test_filters_reach_past_better_matches(load, texts):
    load(
        *(f"cache cache {n}" for n in range(200)),
        {"text": "One long note on a cache", "tags": ["a", "b"], "type": "note"},
    )
    assert texts("cache", tags="a,#b") == texts("cache", memory_type="note") == ["One long note on a cache"]
    assert texts("cache", tags="a,c") == []


def test_common_words_alone_find_the_record_with_all_of_them(load, texts, monkeypatch):
    monkeypatch.setattr(search, "ALLOWANCE", 20)
    load("alpha beta gamma", *(f"{word} item{n}" for word in ("alpha", "beta", "gamma") for n in range(150)))
    assert texts("alpha beta gamma")[0] == "alpha beta gamma"


def test_postings_follow_edits(store, home):
    words = st.lists(st.sampled_from(["ant", "bee", "cat", "dog"]), max_size=3)
    held = {}

    @given(st.integers(0, 4), words)
    def check(number, chosen):
        held[number] = chosen
        (home / "memories" / f"{number}.md").write_text(
            f"---\nthread: t\nposition: {number % 3}\n---\n{' '.join(chosen)} x"
        )
        store.refresh()
        for word in ("ant", "bee", "cat", "dog"):
            assert len(postings.read(store.catalog.db, word, "").places) == sum(word in has for has in held.values())

    check()


def test_a_hit_in_a_large_store_is_read_again(store, home, texts, monkeypatch):
    store.remember("Staging listens on port 8443")
    monkeypatch.setattr(hand_edits, "survey", lambda *arguments, **options: hand_edits.Differences())
    (file,) = (home / "memories").iterdir()
    file.write_text(file.read_text().replace("8443", "9443"))
    assert texts("staging port") == ["Staging listens on port 9443"]


def test_links_are_followed_as_far_as_spread_allows(store):
    far = store.remember("Keys rotate each quarter", title="Rotation")
    near = store.remember("Ask Ana for access, see [[Rotation]]", title="Vault")
    hit = store.remember("The zebraproto client reads from [[Vault]]")

    def ids(**options):
        return [item.id for item in store.recall("zebraproto", **options).items]

    assert (ids(spread=0), ids(), ids(spread=2)) == ([hit.id], [hit.id, near.id], [hit.id, near.id, far.id])
    assert store.recall("zebraproto").items[1].via == "links-to"
    assert ids(limit=1) == ids(budget="micro") == [hit.id]
    store.forget(near.id)
    assert ids(spread=2) == [hit.id]


def test_unrelated_recalls_change_nothing(store, load):
    load("zebraproto frames are little-endian", *OTHERS)
    before = compact(store.recall("zebraproto", session="s"))
    for query in (OTHERS * 3)[:10]:
        assert store.recall(query, session="s").items
    assert compact(store.recall("zebraproto", session="s")) == before
    assert len(store.recall("zebraproto").items) == 1


def test_memories_often_recalled_together_lead_to_each_other(store, load):
    load("zebraproto needs a handshake", "quagga needs a handshake", *OTHERS)
    for _ in range(3):
        assert len(store.recall("zebraproto").items) == 1
        store.recall("handshake")
    assert [item.via for item in store.recall("zebraproto").items] == ["direct", "recalled-together"]


def test_a_session_primes_a_close_call(store, load, texts, home):
    load("The python timeout is ten seconds", "The golang timeout is five seconds")
    for language in ("python", "golang"):
        store.recall(language, session=language)
        assert language in texts("timeout", session=language)[0]
    assert "python" not in str(list(usage.events(str(home))))


def test_why_explains_and_offers_an_alias(store, load, texts, cli):
    load({"id": "release", "text": "Releases ship on Tuesday mornings", "aliases": ["cadence"]}, *OTHERS)
    miss = store.why("when do we deploy?", "release")
    assert (miss.returned, miss.missing_words, miss.alias) == (False, ("deploy",), "when do we deploy")
    assert cli("why", "when do we deploy?", "release", "--add-alias", "--json").json["returned"]
    assert texts("deploy") == texts("cadence") == ["Releases ship on Tuesday mornings"]
    assert store.why("tuesday", "release").matched_words == ("tuesday",)
    store.forget("release")
    assert "archived" in cli("why", "tuesday", "release").stdout


@pytest.mark.parametrize(
    "options",
    [
        {"budget": "huge"},
        {"limit": 0},
        {"mode": "brief", "as_of": "2024-01-01"},
        {"spread": -1},
        {"as_of": "soon"},
        {"memory_type": "x"},
        {"id": "no"},
    ],
)
def test_bad_arguments_are_refused_with_a_next_step(store, options):
    with pytest.raises(HoldtrueError) as refused:
        store.recall("anything", **options)
    assert refused.value.next_step


def test_lexical_recall_imports_no_numpy(store):
    store.remember("Staging listens on port 8443")
    script = "import sys, holdtrue; assert holdtrue.Holdtrue().recall('port').items; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
