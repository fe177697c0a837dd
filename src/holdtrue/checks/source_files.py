"""Where source code defines and uses a name: by tree-sitter where a grammar ships with Holdtrue, else by patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from holdtrue.model.text import digest

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_KEYWORDS = (
    "def|defp|defmodule|defn|class|module|function|func|fn|fun|sub|proc|struct|union|enum|trait|interface|protocol"
    "|object|record|type|mod|macro_rules!|#define"
)
_BY_KEYWORD = rf"(?<![\w.])(?:{_KEYWORDS})[ \t*]+(?:\([^()\n]*\) *|self\.)?(?!(?:{_KEYWORDS})\b)([A-Za-z_]\w*)"
# A C-like header: perhaps some types, a name, its parameters, and then a body.
_BY_SHAPE = r"^[ \t]*(?:[\w:<>\[\],*&?]+[ \t]+){0,6}[*&]*(?:\w+::)?(\w+)[ \t]*\([^;(){}]{0,400}\)[\w \t]{0,40}\s?\{"
_CONSTANT = r"^[ \t]*(?:[a-z]+[ \t]+){0,4}([A-Z][A-Z0-9_]+)[ \t]*(?::[\w ]*)?=(?!=)"
_DEFINITION = f"(?m){_BY_KEYWORD}|{_BY_SHAPE}|{_CONSTANT}"
# Looser, for lines taken out of a diff: any name that opens a line, after words that may be modifiers.
_CANDIDATE = (
    rf"(?m){_BY_KEYWORD}|^[ \t]*(?:[\w<>\[\],?*()]+ ){{0,6}}[*#]?(?:\w+\.){{0,3}}(\w+)(?= ?[(=:<?;]|,?$| +[\w*\[])"
)
_CONTROL = frozenset(("if", "for", "foreach", "while", "switch", "catch", "return", "using", "lock", "function"))

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_C_COMMENTS = r"(?<!:)//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH_COMMENTS = r"(?<!\S)#.*"
# How comments are written, by file ending. Any other file may have C's or the shell's.
_COMMENTS = {
    **dict.fromkeys(("c", "h", "cc", "cpp", "hpp", "cs", "m", "swift", "kt", "scala", "dart", "css"), _C_COMMENTS),
    **dict.fromkeys(("sh", "bash", "zsh", "py", "pl", "ex", "exs", "yml", "yaml", "toml", "mk"), _HASH_COMMENTS),
    **dict.fromkeys(("lua", "sql", "hs", "elm"), r"--\[\[[\s\S]*?(?:\]\]|\Z)|--.*|/\*[\s\S]*?(?:\*/|\Z)"),
    **dict.fromkeys(("clj", "el", "lisp", "scm", "ini"), rf";.*|{_HASH_COMMENTS}"),
    **dict.fromkeys(("html", "xml", "vue", "svelte"), rf"<!--[\s\S]*?(?:-->|\Z)|{_C_COMMENTS}"),
    "rb": rf"(?m:^=begin[\s\S]*?(?:^=end|\Z))|{_HASH_COMMENTS}",
}
# Data, where a line that looks like a definition is not one.
_DATA = frozenset(("json", "yml", "yaml", "toml", "ini", "cfg", "xml", "csv", "env", "example", "sample", "conf"))

# By file ending: the grammar's package, and its function.
_GRAMMARS = {
    **dict.fromkeys(("py", "pyi"), ("python", "language")),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), ("javascript", "language")),
    **dict.fromkeys(("ts", "mts", "cts"), ("typescript", "language_typescript")),
    "tsx": ("typescript", "language_tsx"),
    "go": ("go", "language"),
    "rs": ("rust", "language"),
    "java": ("java", "language"),
}
_ANNOTATIONS = {
    "python": '(_ [":" "->"] @annotation . (type) @annotation)',
    "typescript": "(type_annotation) @annotation",
}
_PARSED_BYTES = 400_000  # a larger file would take a recall's whole allowance

# The grammars agree on how they name nodes, so one set of tables serves them all.
_DEFINING_ENDINGS = ("_definition", "_declaration", "_item", "_signature", "_spec")
_DEFINING = {"variable_declarator", "type_alias", "enum_variant", "enum_constant", "enum_assignment", "method_elem"}
_DEFINING |= {"assignment", "assignment_expression", "pair", "function_expression", "class", "internal_module"}
_NOT_DEFINING = {"parameter_declaration", "variadic_parameter_declaration", "import_spec", "extern_crate_declaration"}
_VARIABLES = {"variable_declarator", "assignment", "assignment_expression", "pair", "var_spec", "const_spec"}
_FUNCTION_WORDS = ("function", "method", "lambda", "func_literal", "closure", "constructor")
_WRAPPERS = {"attribute", "member_expression", "pattern_list", "tuple_pattern"}  # self.x = ..., a, b = ...
_STRINGS = ("string", "jsx_text", "text_block")
_LAYOUT = {",", ";", '"', "'", "string_start", "string_end", "line_continuation"}  # formatters change these


class Definition(NamedTuple):
    line: int
    last_line: int
    owners: tuple[str, ...]  # the classes or types that it belongs to
    digest: str  # of its tokens, leaving out its own name, comments and layout
    is_value: bool = False  # a variable, constant or field, and not a function or a type


def parse(path: str, data: bytes) -> SourceFile:
    grammar = _GRAMMARS.get(path.rpartition(".")[2])
    if grammar and len(data) <= _PARSED_BYTES:
        return _ParsedFile(_language(*grammar), data.replace(b"\r\n", b"\n"))
    return SourceFile(path, data)


def fingerprint(tokens: Iterable[str]) -> str:
    return digest("\0".join(tokens))[:8]


def candidates(lines: str) -> set[str]:
    """The names that these lines might define, in any language."""
    return {keyword or leading for keyword, leading in re.findall(_CANDIDATE, lines)}


def without_comments(path: str, text: str) -> str:
    """Every other character keeps its place."""
    comments = _COMMENTS.get(_ending(path), f"{_C_COMMENTS}|{_HASH_COMMENTS}")
    return re.sub(f"({_STRING})|{comments}", lambda match: match[1] or _blank(match[0]), text)


def without_types(path: str, data: bytes) -> bytes:
    """Python or TypeScript with its type annotations blanked. Every other character keeps its place."""
    grammar = _GRAMMARS.get(path.rpartition(".")[2])
    if not grammar or grammar[0] not in _ANNOTATIONS or len(data) > _PARSED_BYTES:
        return data
    from tree_sitter import Parser, Query, QueryCursor

    language, blanked = _language(*grammar), bytearray(data)
    captures = QueryCursor(Query(language, _ANNOTATIONS[grammar[0]])).captures(Parser(language).parse(data).root_node)
    for node in captures.get("annotation", ()):
        blanked[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", data[node.start_byte : node.end_byte])
    return bytes(blanked)


class SourceFile:
    """A file in a language that has no parser here. It would rather miss a definition than invent one."""

    def __init__(self, path: str, data: bytes) -> None:
        self._ending = _ending(path)
        self._code = without_comments(path, "" if b"\0" in data[:1024] else data.decode(errors="replace"))

    def definitions(self, name: str) -> list[Definition]:
        """Where a name is defined. A function's local variables don't count."""
        return [self._definition(match) for match in self._matches if match[match.lastindex or 0] == name]

    def is_sound(self) -> bool:
        """Whether every definition can be seen. With no parser, one may be there in a form that is not known."""
        return False

    def names(self) -> set[str]:
        """Every name that may be defined."""
        return {match[match.lastindex or 0] for match in self._matches}

    def uses(self, name: str) -> bool:
        """Whether code refers to a name. Where a parser can tell, sentences in strings don't count."""
        return self.spells(name)

    def spells(self, name: str) -> bool:
        """Whether a name is anywhere but in a comment."""
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._code))

    @cached_property
    def _matches(self) -> list[re.Match[str]]:
        bare = "" if self._ending in _DATA else re.sub(_STRING, lambda match: _blank(match[0]), self._code)
        return [match for match in re.finditer(_DEFINITION, bare) if match[match.lastindex or 0] not in _CONTROL]

    def _definition(self, match: re.Match[str]) -> Definition:
        """It runs for as long as lines are indented further than its first, or only open or close it."""
        start = self._code.rfind("\n", 0, match.start() + 1) + 1
        first, *rest = self._code[start:].split("\n")
        body = [first]
        for line in rest:
            if line.strip() and _indent(line) <= _indent(first) and line.strip()[0] not in "{)":
                break
            body.append(line)
        name = match[match.lastindex or 0]
        tokens = [token for token in re.findall(r"\w+|[^\w\s]", "\n".join(body)) if token != name]
        number = self._code.count("\n", 0, start) + 1
        return Definition(number, number + len(body) - 1, (), fingerprint(tokens), bool(match[3]))


class _ParsedFile(SourceFile):
    def __init__(self, language: Language, data: bytes) -> None:
        from tree_sitter import Parser

        self._data = data
        self._tree = Parser(language).parse(data)

    def definitions(self, name: str) -> list[Definition]:
        found = []
        for node in self._occurrences(name):
            if self._text(node) == name and (whole := _defined_by(node)):
                line = self._data.count(b"\n", 0, node.start_byte) + 1
                tokens = (token for token in self._tokens(whole) if token != name)
                last_line = self._data.count(b"\n", 0, whole.end_byte) + 1
                owners = tuple(self._owners(whole))
                found.append(Definition(line, last_line, owners, fingerprint(tokens), _is_value(whole)))
        return found

    def is_sound(self) -> bool:
        return not self._tree.root_node.has_error

    def names(self) -> set[str]:
        return candidates(self._data.decode(errors="replace"))

    def uses(self, name: str) -> bool:
        nodes = self._occurrences(name)
        return any(" " not in self._text(node) or not any(word in node.type for word in _STRINGS) for node in nodes)

    def spells(self, name: str) -> bool:
        return any(True for _ in self._occurrences(name))

    def _occurrences(self, name: str) -> Iterator[Node]:
        """The smallest node around each whole-word occurrence outside comments."""
        for match in re.finditer(re.escape(name.encode()) + rb"(?!\w)", self._data):
            before = self._data[max(match.start() - 1, 0) : match.start()]
            node = self._tree.root_node.descendant_for_byte_range(*match.span())
            if node and not (before.isalnum() or before == b"_") and not any(map(_is_comment, _lineage(node))):
                yield node

    def _tokens(self, whole: Node) -> Iterator[str]:
        pending = [whole]
        while pending:
            node = pending.pop()
            if node.type in _LAYOUT or _is_comment(node):
                continue
            if node.type == "block":  # in Python, only this shows what a line is indented under
                yield str(sum(not _is_comment(child) for child in node.named_children))
            if node.child_count and node.type != "string_content":
                pending += reversed(node.children)
            else:
                yield self._text(node)

    def _owners(self, whole: Node) -> Iterator[str]:
        if receiver := whole.child_by_field_name("receiver"):
            yield from re.findall(r"\w+", self._text(receiver))
        for outer in list(_lineage(whole))[1:]:
            if owner := outer.child_by_field_name("type" if outer.type == "impl_item" else "name"):
                yield self._text(owner).partition("<")[0]

    def _text(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace")


def _ending(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@cache
def _language(package: str, function: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{package}"), function)())


def _lineage(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


def _is_comment(node: Node) -> bool:
    """A docstring is one too."""
    if node.type == "expression_statement":
        return node.named_child_count == 1 and node.named_children[0].type == "string"
    return node.type.endswith("comment")


def _is_function(node: Node | None) -> bool:
    return bool(node and any(word in node.type for word in _FUNCTION_WORDS))


def _value(variable: Node) -> Node | None:
    return variable.child_by_field_name("value") or variable.child_by_field_name("right")


def _is_value(whole: Node) -> bool:
    if whole.type in _VARIABLES:
        return not _is_function(_value(whole))
    return any(word in whole.type for word in ("field", "property", "variant", "const_", "constant", "static"))


def _defined_by(name: Node) -> Node | None:
    """The whole definition that this node names, if it names one."""
    target, member = name, False
    if name.parent and name.parent.type in _WRAPPERS:
        target, member = name.parent, "pattern" not in name.parent.type
        if member and target.end_byte != name.end_byte:
            return None
    whole = target.parent
    if not whole or whole.type in _NOT_DEFINING:
        return None
    if whole.type not in _DEFINING and not whole.type.endswith(_DEFINING_ENDINGS):
        return None
    fields = ("name", "left", "key", "property")
    if not any(target in whole.children_by_field_name(field) for field in fields):
        return None
    if whole.type in _VARIABLES and not _is_lasting(whole, target, member=member):
        return None
    return whole.parent if whole.parent and whole.parent.type == "decorated_definition" else whole


def _is_lasting(variable: Node, target: Node, *, member: bool) -> bool:
    """False for a function's local variable, and for a name that `require` only brings in."""
    value = _value(variable)
    if value and (value.text or b"").startswith(b"require("):
        return False
    if _is_function(value) or (member and (target.text or b"").startswith((b"self.", b"this."))):
        return True
    return not any(map(_is_function, _lineage(variable)))
