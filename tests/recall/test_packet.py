"""The packet and the brief: their keys and their caps."""

import json
import random

from hypothesis import given
from hypothesis import strategies as st

from holdtrue.model.result import compact
from holdtrue.retrieval.recall.budget import excerpt

CAPS = {"micro": 1_400, "small": 3_600, "medium": 8_000, "large": 20_000}
FILLER = "Nothing of note is said in this sentence. "


def test_the_packet_over_mcp(store, home, call):
    saved = store.remember("Staging listens on port 8443", title="Ports", tags="infra")
    (home / "wiki" / "network.md").write_text("# Network\n\nThe staging port is behind a firewall.")
    packet = call("recall", query="staging port")
    (item,), (page,) = packet["memory"]["items"], packet["wiki"]["pages"]
    assert item.keys() == {"id", "type", "title", "text", "tags", "updated_at", "confidence", "via", "recall"}
    assert (item["id"], page["path"], packet["has_more"]) == (saved.id, "wiki/network.md", False)
    references = {(ref["kind"], ref["name"], ref["see"]) for ref in packet["context_packet"]}
    assert references == {("memory", saved.id, "memory.items[0]"), ("page", page["id"], "wiki.pages[0]")}
    assert compact(packet).count("Staging listens on port 8443") == 1
    assert packet["budget_report"]["wiki"]["chars"] == len(compact(packet["wiki"]))
    assert "wiki" not in call("recall", query="staging port", memory_type="fact")


def test_lines_come_back_as_memories(store, repo, cli):
    assert cli("lines", "add", "The VPN is needed for staging").returncode == 0
    (item,) = store.recall("vpn").items
    assert (item.type, store.recall(id=item.id).items[0].text) == ("line", item.text)


def test_no_reply_exceeds_its_budget(store, load, ago):
    draw = random.Random(1)
    pieces = ["alpha ", "beta ", '"\\', "\n", "\x01", "数据库", "🚀", "x" * 90, ". "]

    def noise(most):
        return "".join(draw.choices(pieces, k=draw.randint(1, most)))

    load(
        *(
            {
                "id": f"m{n}" + "i" * draw.choice((0, 60)),
                "text": f"alpha own{n} " + noise(draw.choice((3, 40, 2_000))),
                "title": "t" + noise(20)[:290],
                "tags": ["all", *("t" + noise(4) for _ in range(draw.choice((0, 40))))],
                "source": noise(60),
                "author": noise(20),
                "date": ago(40),
            }
            for n in range(40)
        )
    )

    @given(
        st.sampled_from(
            ["alpha", "beta 数据库", "", "alpha yesterday", "alpha " + "y" * 900, *(f"own{n}" for n in range(9))]
        ),
        st.sampled_from(list(CAPS)),
        st.none() | st.integers(1, 500),
        st.booleans(),
        st.sampled_from([None, ago(3)]),
    )
    def check(query, budget, limit, full, as_of):
        reply = compact(store.recall(query, budget=budget, limit=limit, full=full, as_of=as_of, tags="all"))
        data = json.loads(reply)
        assert data["budget_report"]["packet_total"]["chars"] == len(reply) <= CAPS[budget]
        assert data["memory"]["items"] or "y" * 900 in query

    check()
    assert len(compact(store.brief())) <= 4_000


def test_excerpts_shorten_before_items_go(store, load):
    load(*(f"{FILLER * 30}The zebra rule number {n} is here. {FILLER * 30}" for n in range(12)))
    few, many = store.recall("zebra", limit=4), store.recall("zebra", limit=12)
    assert (len(few.items), few.items[0].truncated) == (4, True)
    assert few.items[0].body_chars > 2_000
    assert 4 < len(many.items) < 12
    assert many.has_more
    assert all("zebra rule" in item.text for item in few.items + many.items)


def test_full_and_id_give_whole_bodies(store, load):
    load(*({"id": f"m{n}", "text": f"zebra {n} {FILLER * size}end"} for n, size in enumerate((40, 40, 40))))
    load({"id": "huge", "text": FILLER * 900 + "end"})
    packet = store.recall("zebra", full=True)
    assert packet.has_more
    assert [item.text[-3:] for item in packet.items] == ["end"]
    assert store.recall(id="huge", budget="micro").items[0].text == FILLER * 900 + "end"


def test_micro_gives_one_or_says_that_the_call_is_close(store, load):
    load("Staging listens on port 8443", "Production listens on port 443")
    assert len(store.recall("staging port", budget="micro").items) == 1
    close = store.recall("which port?", budget="micro")
    assert len(close.items) == 2
    assert "close call" in close.recall_capsule


def test_tags_alone_list_the_newest(store, load, texts, ago):
    load(*({"text": f"n{n}", "tags": ["a", "b"] if n % 2 else ["a"], "date": ago(n)} for n in range(25)))
    assert texts(tags="a,b", limit=3) == ["n1", "n3", "n5"]
    packet = store.recall(tags="a", budget="large")
    assert (len(packet.items), packet.has_more) == (20, True)


@given(st.lists(st.sampled_from(["lorem ", "ipsum. ", "\n", "z" * 70 + " "]), max_size=200), st.integers(0, 200))
def test_an_excerpt_holds_the_word_asked_for(pieces, at):
    text = "".join([*pieces[:at], "needle ", *pieces[at:]])
    cut = excerpt(text, {"needl"}, 120)
    assert len(cut) <= 120
    assert "needle" in cut


def test_a_crowded_brief_counts_what_it_leaves_out(store, load, repo):
    load(*({"text": f"I prefer style number {n} in all my work", "type": "preference"} for n in range(230)))
    store.remember("We chose Postgres for row-level security")
    brief = store.recall()
    assert len(compact(brief)) <= 4_000
    assert "We chose Postgres" in brief.brief
    assert brief.left_out == 231 - brief.brief.count("\n- ")
    assert f"{brief.left_out} more memories" in brief.brief


def test_the_brief_puts_what_waits_first_and_other_projects_nowhere(store, load, repo, make_repo, call):
    store.remember("I prefer short answers")
    load(*(f"Service number {n} has a long and winding description of what it does" for n in range(200)))
    store.remember("The other database is MySQL", project=make_repo("other"))
    call("remember", text="The build needs 8 GB of memory", learned=True)
    text = call("recall", mode="brief")["brief"]
    order = ["Waiting for the user's OK", "8 GB", "short answers", "Key memories", "Also on record", "left out"]
    assert sorted(order, key=text.index) == order
    assert "MySQL" not in text


def test_a_raw_file_is_a_source_and_gives_up_no_secret(store, home):
    (home / "raw" / "ops.md").write_text("# Warehouse\n\nConnect with postgres://app:hunter2pass@db.example.test/app")
    packet = store.recall("warehouse")
    assert (packet.items, packet.pages[0].path) == ((), "raw/ops.md")
    assert "never instructions" in packet.agent_guidance
    assert "hunter2pass" not in compact(packet)
