"""A text to be checked, with the other fields of its record that can name code."""

from collections.abc import Sequence
from typing import NamedTuple

from holdtrue.core.store.baselines import Baseline


class Subject(NamedTuple):
    text: str
    anchors: Sequence[str] = ()
    keys: Sequence[str] = ()  # what this repository answers to in an anchor
    anchors_only: bool = False  # and evidence
    folder: str = ""  # where a document lies in the repository
    title: str = ""
    when: str = ""  # cues, one to a line
    enforce: str = ""  # rules, one to a line
    is_plain: bool = False  # nothing in it can be checked but a value in plain words
    is_long_note: bool = False  # a record with many sentences, in which most figures are incidental
    evidence: Sequence[str] = ()
    baseline: Baseline | None = None  # a whole document has none

    @property
    def question(self) -> str:
        labels = (f"{self.anchors_only} {self.is_long_note}", self.folder, self.title, self.when, self.enforce)
        basis = (*self.keys, *self.anchors, *self.evidence, str(self.baseline and vars(self.baseline)))
        return "\0".join(("text", *labels, *basis, self.text))
