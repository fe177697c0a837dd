"""Markdown and diffs as HTML."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.content.pages import inert_html, render
from holdtrue.model.text import diff

PIECES = [
    *"[]()<>!|`*#\"'\\&\n ",
    *("[[", "]]", "](", "```", "\n\n", "\n[r]: ", "[r]", "|-:|", "word", "note.md", "https://example.test/"),
    *("<a href=", "<a name=main>", "</a>", "<table>", "</p>", "<!--", "-->", "<![", "</article>"),
    *("<script>", "<img src=x onerror=a>", "javascript:a", "JaVa&#115;cript:a", "data:text/html,a", "//example.test"),
]
TAGS = set("p a span em strong s code pre blockquote ul ol li hr br h2 h3 h4 h5 h6 table thead tbody tr th td".split())  # noqa: SIM905


class Inspector(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        assert dict(attributes).keys() <= {"href", "rel", "class", "start", "id"}
        assert dict(attributes).get("href", "/here").startswith(("/here", "https://", "#h-"))


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=10, max_size=10))
def test_no_text_makes_active_html(texts):
    for text in texts:
        for document in (False, True):
            Inspector().feed(inert_html.html(text, lambda target: "/here", document=document))


@pytest.mark.parametrize(
    "link", ["[x](#whats-new)", "[[#What's new?]]", "[[Plan#Top#what's new|x]]", "[x](plan.md#What's%20new)"]
)
def test_a_link_to_a_heading_names_its_id(link):
    page = inert_html.html(f"## What's *new*?\n\n{link}", lambda target: "/here")
    assert re.search(r'href="(?:/here)?#([^"]+)"', page)[1] == re.search(r'<h2 id="([^"]+)"', page)[1]


@pytest.mark.parametrize("opening", ["", "# My plan\n\n"])
def test_a_link_to_the_title_has_a_place_to_go(opening):
    page = inert_html.html(f"{opening}[top](#my-plan)", title="My plan")
    assert re.findall(r'href="#([^"]+)"', page) == re.findall(r' id="([^"]+)"', page) == ["h-myplan"]


def test_a_wikilink_that_leads_nowhere_follows_its_reference_definition():
    places = {"./guides/deploy.md": "/deploy", "Plan": "/plan"}
    text = "[[shipping]] [[Plan]] [[lost]]\n\n[shipping]: guides/deploy.md\n[Plan]: guides/deploy.md"
    assert re.findall('href="([^"]+)"', inert_html.html(text, lambda name: places.get(name, ""))) == [
        "/deploy",
        "/plan",
    ]


def test_a_documents_html_is_readable_and_a_memorys_is_text():
    text = '<!-- hidden\n\nstill -->\n<div align="center"><table><tr><td><b onclick="x">Ana<br>'
    text += "\n\nUse <env> `<!-- shown -->`"
    page = inert_html.html(text, document=True)
    assert re.search(r"(?s)<td><b>Ana<br>.*Use &lt;env&gt; .*shown.*</table>", page)
    assert not re.search("hidden|still|onclick|div", page)
    assert "&lt;b onclick" in inert_html.html(text)


@pytest.mark.parametrize(
    ("text", "target", "words"),
    [
        ("[[Plan]]", "Plan", "Plan"),
        ("![[Plan#Steps|the steps]]", "Plan", "the steps"),
        ("[[C# style]]", "C# style", "C# style"),
        ("[it](<sub/My plan.md#top>)", "./sub/My plan.md", "it"),
        ("[it][r]\n\n[r]: ../plan.md", "../plan.md", "it"),
        ("`[[Plan]]`", None, "[[Plan]]"),
    ],
)
def test_links_are_resolved_as_the_graph_reads_them(text, target, words):
    assert ('href="/here' in inert_html.html(text, {target: "/here"}.get)) == bool(target)
    assert inert_html.plain(text) == words


LINES = st.lists(st.sampled_from(["a b c", "a x c", "", "- item", "+ more", "@@ -1 +1 @@", "--- x"]), max_size=12)


@given(LINES, LINES)
def test_a_diffs_rows_are_the_lines_that_their_numbers_say(before, after):
    for row in render.diff_rows(diff("\n".join([*before, "."]), "\n".join([*after, "."]))):
        text = "".join(part for part, _ in row.parts)
        assert row.old is None or [*before, "."][row.old - 1] == text
        assert row.new is None or [*after, "."][row.new - 1] == text
