"""What can be asked of a source file, whether it is parsed or read as plain text."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from holdtrue.model.text import digest


class Definition(NamedTuple):
    line: int
    last_line: int
    owners: tuple[str, ...]  # the classes or types that it belongs to
    digest: str  # of its tokens, leaving out its own name, comments and layout
    is_value: bool = False  # a variable, constant or field, and not a function or a type


class SourceFile(Protocol):
    def definitions(self, name: str) -> list[Definition]:
        """Where a name is defined. A function's local variables don't count."""

    def is_sound(self) -> bool:
        """Whether every definition can be seen. A syntax error may hide one."""

    def names(self) -> set[str]:
        """Every name that may be defined."""

    def uses(self, name: str) -> bool:
        """Whether code refers to a name. Comments and sentences in strings don't count."""

    def spells(self, name: str) -> bool:
        """Whether a name is anywhere but in a comment."""


def fingerprint(tokens: Iterable[str]) -> str:
    return digest("\0".join(tokens))[:8]
