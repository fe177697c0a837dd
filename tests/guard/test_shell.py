"""The shell reader, with tree-sitter-bash as the oracle."""

import shlex

import pytest
import tree_sitter_bash
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tree_sitter import Language, Parser

from holdtrue.guard import shell
from holdtrue.guard.verdict import Action

PARSER = Parser(Language(tree_sitter_bash.language()))

names = st.sampled_from(["git", "rm", "echo", "./run.sh", "cat", "npm"])
plain = st.sampled_from(["push", "-f", "--force", "a/b.txt", "*.py", "x=1", "done", "a#b", "münchen", r"a\ b", r"\;"])
awkward = st.lists(st.sampled_from(["a", " ", ";", "&&", "|", "#", " (", ")", ">", "<", "rm x"]), max_size=4).map(
    "".join
)
literal = plain | awkward.map("'{}'".format) | awkward.map('"{}"'.format) | awkward.map("pre'{}'post".format)
redirect = st.sampled_from(["", "", " > out.txt", " >>log", " 2>&1", " < in.txt", " 2> 'e r'", " &> all"])


def simple(word):
    prefix = st.sampled_from(["", "", "A=1 ", "A='x y' B=2 "])
    return st.builds(lambda p, n, w, r: p + " ".join([n, *w]) + r, prefix, names, st.lists(word, max_size=3), redirect)


def compound(inner):
    pairs = ["{} && {}", "{} || {}", "{} | {}", "{}; {}", "{}\n{}", "{} # a; (remark\n{}", "{} && \\\n {}"]
    pairs += ["if {}; then {}; fi", "while {}; do {}; done", "case $v in a|b) {} ;; *) {} ;; esac"]
    singles = ["( {} )", "{{ {}; }}", "for f in a b; do {}; done", "f() {{ {}; }}", "[[ a < b && -f c ]] && {}"]
    singles += ["echo $( {} )", 'echo "a $( {} ) b"', "cat <( {} )", "V=$( {} )", "echo $((1 + 2)); {}"]
    singles += ["cat <<'END'\nrm -rf $(it)\nEND\n{}"]
    return st.builds(str.format, st.sampled_from(pairs), inner, inner) | st.builds(
        str.format, st.sampled_from(singles), inner
    )


def value(text):
    return "<expansion>" if "$(" in text or text.startswith("<( ") else shlex.split(text)[0]


def oracle(node, commands, files):
    if node.type == "command":
        parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        commands.append([value(part.text.decode()) for part in parts])
    elif node.type == "file_redirect" and b">&" not in node.text:
        files.append(value(node.child_by_field_name("destination").text.decode()))
    for child in node.children:
        oracle(child, commands, files)


@settings(max_examples=200)
@given(st.recursive(simple(literal), compound, max_leaves=6))
def test_it_finds_the_commands_and_redirections_that_tree_sitter_finds(script):
    root = PARSER.parse(script.encode()).root_node
    assume(not root.has_error)
    commands, files = [], []
    oracle(root, commands, files)
    read = shell.read(script)
    words = [["<expansion>" if "$(" in w or w.startswith("<( ") else w for w in c.words] for c in read if c.words]
    assert sorted(words) == sorted(commands)
    assert sorted(target for command in read for _, target in command.redirects) == sorted(files)


PIECES = [
    *"'\"`$(){}<>|&;\\\n #=*[-,~",
    "$(",
    "${",
    "$'",
    "<<",
    "((",
    "))",
    "[[",
    "\\x00",
    " -c",
    " -C",
    " --",
    " -exec",
]
PIECES += ["for ", "case ", " in ", "sh ", "git ", "find ", "xargs ", "env ", "cd ", "tar ", "cp ", "python ", "a", " "]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_a_mistake_later_in_a_script_hides_nothing_before_it(junk):
    assert Action("/nowhere", f"git push\n{junk}").calls[0].words == ["git", "push"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("F='-f -q'; git push $F \"$F\"", [["git", "push", "-f", "-q", "-f -q"]]),
        ("export A=x; rm ${A}/y '$A' $B", [["export"], ["rm", "x/y", "$A", "$B"]]),
        (r"$'\x67it' pu\sh", [["git", "push"]]),
        ("echo `rm a`", [["rm", "a"], ["echo", "`rm a`"]]),
        ("cat <<END\n$(rm a) rm b\nEND\nls", [["cat"], ["rm", "a"], ["ls"]]),
        ("cat <<-END\n\trm b\n\tEND\nls", [["cat"], ["ls"]]),
        ("a=(rm b); ((n > 1)); ls", [["ls"]]),
        ("for ((i=0; i<2; i++)); do ls; done", [["ls"]]),
        ("git push\r\nls\r\n", [["git", "push"], ["ls"]]),
    ],
)
def test_expansions_and_documents(script, words):
    assert [command.words for command in shell.read(script)] == words
