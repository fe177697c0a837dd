"""A text to be checked, with the other fields of its record that can name code."""

from collections.abc import Sequence
from typing import NamedTuple


class Subject(NamedTuple):
    text: str
    anchors: Sequence[str] = ()
    keys: Sequence[str] = ()  # what this repository answers to in an anchor
    anchors_only: bool = False
    folder: str = ""  # where a document lies in the repository
    title: str = ""
    when: str = ""  # cues, one to a line
    enforce: str = ""  # rules, one to a line
    is_plain: bool = False  # nothing in it can be checked but a value in plain words
    is_long_note: bool = False  # a record with many sentences, in which most figures are incidental

    @property
    def question(self) -> str:
        labels = (f"{self.anchors_only} {self.is_long_note}", self.folder, self.title, self.when, self.enforce)
        return "\0".join(("text", *labels, *self.keys, *self.anchors, self.text))
