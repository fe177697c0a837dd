"""Wikilinks: what counts as one, and what it resolves to."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.core.store.wikilinks import targets


def links(store, id):
    return [link.id for link in store.show(id).links]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[A]] [[B|label]] [[C#Why]] ![[D]] [[E#^block|x]] [[A]]", ["A", "B", "C", "D", "E"]),
        ("[[C# style]] [[C#]] [[Issue #12]] [[Node.js]]", ["C# style", "C#", "Issue #12", "Node.js"]),
        ("| [[A\\|label]] |", ["A"]),
        ("[a](b.md) [c](../d%20e.md#f) [g](<h i.md> 'title')", ["./b.md", "../d e.md", "./h i.md"]),
        ("[ref]: notes/a.md", ["./notes/a.md"]),
        ("![[a.png]] ![b](b.png) [c](c.pdf) [d](src/d.py) [[#Here]] [e](#here)", []),
        ("[a](https://example.test/a.md) [b](mailto:b@example.test) [c](//example.test/c)", []),
        ("`[[A]]` ``a ` [[B]]`` \\[[C]] <!-- [[D]] -->", []),
        ("```\n[[A]]\n```\n\n    [[B]]\n\n> ~~~\n> [[C]]\n> ~~~\n\n[[D]]", ["D"]),
        ("- one\n    - [[Nested]]", ["Nested"]),
        ("a ` stray tick\n\n[[A]] and ` another", ["A"]),
    ],
)
def test_what_is_a_link(text, expected):
    assert targets(text) == expected


@given(st.text("[]()!#|`\\<>-~ \n\t.a/%", max_size=60))
def test_a_fence_hides_any_text_and_the_link_after_it_is_found(text):
    assert targets(f"{'~' * 61}\n{text}\n{'~' * 61}\n\n[[After]]") == ["After"]
    assert all(target.strip() for target in targets(text))


def test_a_title_finds_a_file_named_by_its_slug(store, home):
    (home / "memories" / "release-runbook.md").write_text("Tag, then push.")
    id = store.remember("Follow [[Release runbook]].").id
    assert [link.title for link in store.show(id).links] == ["release-runbook"]


def test_a_list_item_with_two_links_names_no_relation(store):
    store.remember("Expire entries hourly", title="Cache plan")
    store.remember("Three quarters ahead", title="Roadmap")
    id = store.remember("- Moved [[Cache plan]] below [[Roadmap]]").id
    assert [(k.title, k.rel) for k in store.show(id).links] == [("Cache plan", "links-to"), ("Roadmap", "links-to")]


def test_resolution_order(store, make_repo):
    here, there = make_repo("here"), make_repo("there")
    id = store.remember("See [[Deploy Runbook]]", project=here).id
    assert store.show(id).unresolved == ("Deploy Runbook",)
    better = (("deploy-runbook", here), ("DEPLOY RUNBOOK", here), ("Deploy Runbook", there), ("Deploy Runbook", here))
    for (title, project), type in zip(better, ("fact", "note", "procedure", "decision"), strict=True):
        target = store.remember(f"A {type}", title=title, type=type, project=project, force=True).id
        assert links(store, id) == [target]


def test_a_page_prefers_its_own_folder(store, home):
    for folder in ("a", "b"):
        (home / "wiki" / folder).mkdir()
        (home / "wiki" / folder / "one.md").write_text(f"---\nid: from-{folder}\n---\n[[Setup]] [x](../a/two.md)")
        (home / "wiki" / folder / "two.md").write_text(f"---\nid: to-{folder}\ntitle: Setup\n---\nSteps")
    assert links(store, "from-a") == ["to-a"]
    assert links(store, "from-b") == ["to-b", "to-a"]


def test_titles_that_differ_only_in_symbols_stay_apart(store):
    ids = {title: store.remember(f"On {title}", title=title, force=True).id for title in ("C++ style", "🚀", "a/b")}
    id = store.remember("[[c++ style]] [[C# style]] [[🚀]] [[🎉]] [[a/b]]").id
    assert links(store, id) == list(ids.values())
    assert store.show(id).unresolved == ("C# style", "🎉")


def test_aliases_and_former_titles_count_and_links_follow_the_text(store, home):
    target = store.remember("Use blue and green", title="Old name", aliases="bg").id
    id = store.remember("[[Old name]]", links="bg").id
    store.remember("", id=target, title="Middle name")
    (file,) = (home / "memories").glob(f"*{target}.md")
    file.write_text(file.read_text().replace("Old name", "Gone"))  # only the file name remembers it now
    assert {(link.id, link.rel) for link in store.show(id).links} == {(target, "links-to"), (target, "relates-to")}
    store.remember("No link now", id=id)
    assert [link.rel for link in store.show(target).backlinks] == ["relates-to"]


def test_backlinks_follow_merges_and_return_on_restore(store):
    old, middle, new = (store.remember(f"Text {name}", title=name, force=True).id for name in ("Old", "Mid", "New"))
    reader = store.remember("Read [[Old]]").id
    store.link(old, "db/**", "governs")
    store.forget(old, replaced_by=middle)
    store.forget(middle, replaced_by=new)
    assert [link.id for link in store.show(new).backlinks] == [reader]
    assert [edge.target for edge in store.show(new).paths] == ["db/**"]
    store.restore(old)
    assert links(store, reader) == [old]


def test_hubs_count_only_what_the_reader_can_open(store, repo):
    store.init()
    hub = store.remember("The centre", title="Hub").id
    spokes = [store.remember(f"{word} [[Hub]] [[Nowhere]]", force=True).id for word in ("Ant", "Bee", "Cat")]
    (repo / ".holdtrue/memories").joinpath("theirs.md").write_text("[[Hub]] [[Hidden]]")
    store.forget(spokes[0])
    graph = store.graph()
    assert (graph.hubs[0].id, graph.hubs[0].degree, graph.edges, graph.unresolved) == (hub, 2, 2, 2)
    around = store.network(spokes[1], depth=1)
    assert [node.id for node in around.nodes] == [spokes[1], hub]
    assert store.network(limit=2).truncated


def test_similar_memories_need_no_link(store):
    one = store.remember("The staging database is restored nightly").id
    other = store.remember("Nightly jobs page nobody").id
    store.remember("Tabs beat spaces")
    assert [found.id for found in store.show(one).similar] == [other]


def test_recall_says_which_edge_it_followed(store):
    far = store.remember("Ask Imogen for the vault key", title="Key holder").id
    store.link(store.remember("Rotating zebraproto certificates takes an hour").id, far, "derived-from")
    items = store.recall("zebraproto certificates").to_json()["memory"]["items"]
    assert "derived-from" in str(next(item["via"] for item in items if item["id"] == far))


def test_exports_keep_titles_as_text(store, cli):
    title = 'A "<b>" ] --> \x1b[2J & end'
    store.link(store.remember("One", title=title).id, store.remember("Two", title="Plain").id, "contradicts")
    data = json.loads(cli("graph", "--format", "json").stdout)
    assert {node["title"] for node in data["nodes"]} == {title, "Plain"}
    xml = ElementTree.fromstring(cli("graph", "--format", "graphml").stdout)
    assert [edge.findtext("{*}data") for edge in xml.findall(".//{*}edge")] == ["contradicts"]
    mermaid = store.export_graph("mermaid")
    assert (mermaid.count("-->"), mermaid.count('"'), mermaid.count("<")) == (1, 6, 0)
