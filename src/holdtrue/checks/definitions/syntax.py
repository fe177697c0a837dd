"""Finding definitions with tree-sitter, in the languages whose grammars ship with Holdtrue."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from holdtrue.checks.definitions.source import Definition, SourceFile, fingerprint
from holdtrue.checks.definitions.without_parser import PlainSource, candidates

if TYPE_CHECKING:
    from tree_sitter import Language, Node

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


def read(path: str, data: bytes) -> SourceFile:
    grammar = _GRAMMARS.get(path.rpartition(".")[2])
    if grammar and len(data) <= _PARSED_BYTES:
        return ParsedSource(_language(*grammar), data.replace(b"\r\n", b"\n"))
    return PlainSource(path, data)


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


@cache
def _language(package: str, function: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{package}"), function)())


class ParsedSource:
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
                found.append(
                    Definition(line, last_line, tuple(self._owners(whole)), fingerprint(tokens), _is_value(whole))
                )
        return found

    def is_sound(self) -> bool:
        return not self._tree.root_node.has_error

    def names(self) -> set[str]:
        return candidates(self._data.decode(errors="replace"))

    def uses(self, name: str) -> bool:
        return any(not _is_string(node) or " " not in self._text(node) for node in self._occurrences(name))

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


def _lineage(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


def _is_string(node: Node) -> bool:
    return any(word in node.type for word in _STRINGS)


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
