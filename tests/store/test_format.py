"""Properties of the file format."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from benchmarks.inside import Inside
from holdtrue import Record
from holdtrue.core.store import markdown
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import UnreadableError
from holdtrue.model.text import as_list, one_line

TREE = Tree("private", Path("/nowhere"))
PIECES = [
    *"\n\r\t :#-[]{}'\"\\,&*!|>%@`\0\x85\u2028\ufeffé🚀a1",
    "---",
    "...",
    "<<<<<<< ",
    "no",
    "null",
    "id: ",
    "\n  - ",
]
TEXT = st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join))


@settings(max_examples=400)
@given(TEXT, TEXT, st.lists(TEXT, max_size=3), TEXT)
def test_any_record_survives_its_file(text, title, aliases, source):
    fields = {"title": one_line(title)[:300], "aliases": as_list(aliases), "source": source}
    record = Record(id="a", type="fact", scope="user", visibility="private", text=text, **fields)
    content = markdown.render(record, TREE, "memories/a.md")
    assert markdown.parse(content, TREE, "memories/a.md") == record
    # Any other YAML reader, such as Obsidian's, sees the same.
    header = yaml.safe_load(content[4 : content.index("\n---\n")])
    assert (header.get("title", ""), tuple(header.get("aliases", ()))) == (record.title, record.aliases)
    edited = replace(record, text=source, aliases=(), source=text)
    assert markdown.parse(markdown.render(edited, TREE, "memories/a.md", content), TREE, "memories/a.md") == edited


@settings(max_examples=30)
@given(TEXT)
@example("---\nid: other\n---\n\n")
def test_any_text_survives_the_store_and_a_rebuild(text):
    assume(text.strip() and Redactor()(text) == text)
    with tempfile.TemporaryDirectory() as home, Inside(home) as store:
        id = store.remember(text).id
        store.rebuild()
        assert store.recall(id=id).items[0].text == text


@settings(max_examples=600)
@given(TEXT)
def test_any_header_is_refused_or_can_be_edited(header):
    with suppress(UnreadableError):
        document = Document.parse(f"---\n{header}\n---\nbody\n")
        edited = document.render({"status": "archived"}, "body")
        assert Document.parse(edited).fields == {**document.fields, "status": "archived"}


def test_aliases_cannot_multiply_without_bound(store, home):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    (home / "memories/bomb.md").write_text(f"---\nl0: &l0 x\n{levels}---\ntext")
    assert "10,000" in store.validate().findings[0].cause
