"""What is known of each candidate, and the score that it adds up to."""

from dataclasses import dataclass, field
from typing import Literal

from holdtrue.core.index.entry import Entry

Confidence = Literal["strong", "moderate", "weak"]


@dataclass(slots=True, eq=False, repr=False)
class Candidate:
    """`signals` are named as in weights.py. `matched` has a bit for each of the question's words that it has."""

    place: int
    row: int
    matched: int = 0
    signals: dict[str, float] = field(default_factory=dict)
    score: float = 0.0

    def add(self, signals: dict[str, float], weights: dict[str, float]) -> None:
        self.signals.update(signals)
        self.score += sum([weights[name] * value for name, value in signals.items() if value])


@dataclass(slots=True, eq=False, repr=False)
class Hit:
    """A candidate that was read, or a record that one led to."""

    entry: Entry
    candidate: Candidate
    via: str = "direct"
    origin: str = ""  # the id of the hit that led here
    chance: float = 0.0  # that it answers the question
    confidence: Confidence = "weak"
    kept: bool = True  # false in the weak tail
    worth_a_line: bool = False  # in a `micro` packet, even if it is not kept
    disputed: tuple[str, ...] = ()  # the ids of the memories that may contradict it

    @property
    def id(self) -> str:
        return self.entry.record.id

    def signal(self, name: str) -> float:
        return self.candidate.signals.get(name, 0.0)
