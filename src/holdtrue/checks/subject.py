"""A text to be checked."""

from collections.abc import Sequence


class Subject:
    __slots__ = ("anchors", "anchors_only", "folder", "keys", "text")

    def __init__(
        self,
        text: str,
        anchors: Sequence[str] = (),
        keys: Sequence[str] = (),
        *,
        anchors_only: bool = False,
        folder: str = "",
    ) -> None:
        """`keys` are what this repository answers to in an anchor; `folder` is where a document lies in it."""
        self.text = text
        self.anchors = anchors
        self.keys = keys
        self.anchors_only = anchors_only
        self.folder = folder

    @property
    def question(self) -> str:
        return "\0".join(("text", str(self.anchors_only), self.folder, *self.keys, *self.anchors, self.text))
