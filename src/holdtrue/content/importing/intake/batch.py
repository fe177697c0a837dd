"""One transaction of an import, and the running count."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from holdtrue.content.importing.intake.placement import Placement
from holdtrue.content.importing.items import Caveat, Skipped
from holdtrue.content.importing.sources.source import Source
from holdtrue.core.index.eligibility import View
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.frozen import frozen


@dataclass(slots=True)
class ImportTally:
    counts: Counter[str] = field(default_factory=Counter)  # by the field of `Imported`
    trees: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Caveat] = field(default_factory=list)
    rules_waiting: list[str] = field(default_factory=list)
    placed: dict[str, Tree] = field(default_factory=dict)  # by id, for the edges that follow
    redacted: list[str] = field(default_factory=list)

    @contextmanager
    def skipping(self, origin: str) -> Iterator[None]:
        """Report what can't be saved, and go on with the rest."""
        try:
            yield
        except (HoldtrueError, UnreadableError) as error:
            self.skipped.append(Skipped(origin, error.cause))

    def count(self, what: str, tree: Tree) -> None:
        self.counts[what] += 1
        self.trees[tree.visibility] += 1


@frozen
class Batch:
    session: Session
    source: Source
    plan: Plan
    view: View  # memories and pages in any state
    placement: Placement
    tally: ImportTally
