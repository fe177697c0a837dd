"""The changes that one reader made lately: what to tell them of each, and how to take it back."""

from dataclasses import dataclass

from holdtrue.writing.undo import Undo

_KEPT = 50


@dataclass(slots=True)
class FormStep:
    address: str  # where the form led, and where a repeat of it leads
    notice: str
    rules: str  # what it put in force or released, as sentences
    tone: str  # good or warn
    undo: Undo | None
    undone_address: str
    opens: str  # the address of what it made, if that is another page


class Steps(dict[str, FormStep]):
    """By a digest of the form that was sent, so that sending it again changes nothing."""

    def add(self, key: str, step: FormStep) -> None:
        self[key] = step
        if len(self) > _KEPT:
            del self[next(iter(self))]
