"""Handing each file of a source to the importer that knows it, and accounting for the rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from holdtrue.content.importing.items import Item, Skipped
from holdtrue.content.importing.sources import FORMATS, importer
from holdtrue.content.importing.sources.source import Source, notes_among

_NAMED_SINGLY = 20  # more leftover files of one kind than this are counted instead


@dataclass(slots=True)
class Detected:
    formats: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)


def read(source: Source, format: str = "") -> Detected:
    """Everything in a source, in the given format or in whichever are found."""
    offered, passed = source.walk()
    reading = Detected()
    for name in [format] if format else FORMATS:
        if offered and (picked := importer(name).pick(source, offered)):
            reading.formats.append(name)
            reading.items += importer(name).read(source, picked)
            taken = {*picked, *source.read_whole}  # the second has the files that those include
            offered = [file for file in offered if file not in taken]
    reading.items += [*passed, *_left_over(source, offered)]
    return reading


def _left_over(source: Source, files: list[Path]) -> Iterator[Skipped]:
    kinds = defaultdict(list)
    for file in files:
        kinds[file.suffix.lower()].append(file)
    for alike in kinds.values():
        reason = "It is not in a format that is imported. Documents can be dropped in raw/."
        if notes_among(alike):
            reason = "It was not taken for a note. Import it, or its folder, with `--format markdown`."
        if len(alike) > _NAMED_SINGLY:
            yield Skipped(f"{source.name(alike[0])} and {len(alike) - 1:,} more like it", reason)
        else:
            yield from (Skipped(source.name(file), reason) for file in alike)
