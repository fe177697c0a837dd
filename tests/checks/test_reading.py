"""Properties of the readers of text and of source."""

from hypothesis import given
from hypothesis import strategies as st

from holdtrue.checks import source_files
from holdtrue.checks.anchors import Anchor
from holdtrue.checks.checker import references
from holdtrue.checks.first_look import Subject, may_name_code, may_state_a_value
from holdtrue.checks.paths import within

PIECES = """src/a.py|`|```|make|just|run|npm|yarn|install|deploy|load_all|sendMail|FOO_BAR|PORT|=|$|Python|3.9|Node|18
|use|lodash|the|package|function|not|was|https://a.b/c|.|,|:|(|)|../|#|-|Makefile|é|\0|\r\n|\n|\n\n|env|uv|@|pnpm"""
texts = st.lists(st.sampled_from([*PIECES.split("|"), *" " * 30]), max_size=40).map("".join)


@given(texts)
def test_a_reference_is_where_it_says_and_the_first_look_never_hides_one(text):
    found = references(Subject(text))
    assert may_name_code(text) or all(may_state_a_value(text) and one.kind == "value" for one in found)
    for reference in found:
        if reference.kind != "runtime":
            assert text[reference.at :].startswith(reference.name)


@given(texts, texts)
def test_no_path_leads_out_of_the_checkout(path, folder):
    inside = within(path, folder)
    assert not inside.startswith("/")
    assert ".." not in inside.split("/")


@given(st.from_regex(r"[a-z][a-z @]{0,9}/[a-z]{1,5}\.py", fullmatch=True), st.integers(1, 10**6))
def test_an_anchor_reads_back(path, line):
    anchor = Anchor(path, line, "A.run", "0123456789ab", "89abcdef")
    assert Anchor.parse(str(anchor)) == anchor


@given(st.sampled_from(["a.py", "a.ts", "a.go", "a.rs", "A.java", "a.rb", "a"]), texts, st.binary(max_size=8))
def test_any_bytes_can_be_read_and_a_definition_is_on_its_line(path, text, noise):
    data = f"{text}\nclass load_all {{}}\n{text}".encode() + noise
    for definition in source_files.parse(path, data).definitions("load_all"):
        assert b"load_all" in data.split(b"\n")[definition.line - 1]
