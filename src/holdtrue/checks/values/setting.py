"""A value that a file gives to a key."""

from typing import NamedTuple


class KeyValue(NamedTuple):
    key: tuple[str, ...]  # from the outermost table, class or function inwards
    value: str
    line: int = 0  # 0 where the format's parser doesn't tell
    package: str = ""  # the dependency or image whose version this is

    @property
    def name(self) -> str:
        return self.key[-1]
