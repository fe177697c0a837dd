"""Every mention of something checkable in a text and its record's other fields."""

import re
from collections.abc import Iterator, Sequence

from holdtrue.checks import kinds
from holdtrue.checks.anchors import Anchor, is_of
from holdtrue.checks.findings import Reference
from holdtrue.checks.kinds import mentions
from holdtrue.checks.subject import Subject
from holdtrue.checks.text.claims import Claim, changes, claims, prohibitions
from holdtrue.model.citations import cited


def references(subject: Subject) -> list[Reference]:
    """Anchors come first, and stand for their symbols wherever else those are named."""
    told = (subject.text, subject.folder, subject.title)
    said = [claim._replace(is_in_a_long_note=subject.is_long_note) for claim in claims(*told)]
    anchored = list(_anchors_to_check(subject, said))
    anchors = [Reference("anchor", a.name, str(a), max(subject.text.find(a.name), 0)) for a in anchored]
    anchors += _evidence(subject)
    if subject.anchors_only:
        return anchors
    outcomes = list(_outcomes(subject))
    left_by_a_change = {reference.at for reference in outcomes}
    in_prose = _in_prose(subject.text, said, subject.folder)
    stated = (one for one in in_prose if one.kind != "value" or one.at not in left_by_a_change)
    found = [*stated, *outcomes, *_in_title(subject, said), *_in_force(subject)]
    covered = {anchor.name for anchor in anchored}
    return [*anchors, *(reference for reference in found if reference.name not in covered)]


def _evidence(subject: Subject) -> Iterator[Reference]:
    for citation in cited(tuple(subject.evidence)):
        if citation.pin and is_of(citation.repository, subject.keys):
            yield Reference("evidence", citation.path, str(citation), field="evidence")
        elif not citation.pin and subject.baseline:
            yield Reference("evidence", citation.path, f"{citation}\0{subject.baseline.since}", field="evidence")


def _anchors_to_check(subject: Subject, said: Sequence[Claim]) -> Iterator[Anchor]:
    """This repository's anchors, but for those whose symbol is only prohibited, or was edited out of the text."""
    asserted = set(re.findall(r"\w+", " ".join(claim.text for claim in said)))
    for anchor in filter(None, map(Anchor.parse, subject.anchors)):
        set_by_hand = not anchor.digest and anchor.name not in subject.text
        if is_of(anchor.repository, subject.keys) and (anchor.name in asserted or set_by_hand):
            yield anchor


def _in_prose(text: str, said: Sequence[Claim], folder: str) -> Iterator[Reference]:
    claimed = set()
    for claim in said:
        for kind in kinds.cued_by(claim.text):
            for reference in kind.find(claim):
                claimed.add(claim.start + reference.at)
                yield reference._replace(at=claim.start + reference.at)
    for start, sentence in prohibitions(text):
        for reference in mentions.find(mentions.IN_PROSE, sentence, folder):
            if start + reference.at not in claimed:
                yield reference._replace(at=start + reference.at)


def _outcomes(subject: Subject) -> Iterator[Reference]:
    """The values that changes have left. A long note may tell of many in turn, so there they are history."""
    for claim in () if subject.is_long_note else changes(subject.text, subject.folder, subject.title):
        yield from (value._replace(at=claim.start + value.at) for value in kinds.named("value").find(claim))


def _in_title(subject: Subject, said: Sequence[Claim]) -> Iterator[Reference]:
    """A title that only labels history or a prohibition, by naming what the text doesn't claim, is no claim."""
    asserted = " ".join(claim.text for claim in said)
    for reference in _in_prose(subject.title, list(claims(subject.title)), ""):
        if reference.name in asserted or reference.name not in subject.text:
            yield reference._replace(field="title")
        elif reference.kind in ("file", mentions.IN_PROSE) and any(
            reference.name in sentence for _, sentence in prohibitions(subject.text)
        ):
            yield reference._replace(kind=mentions.IN_PROSE, field="title")


def _in_force(subject: Subject) -> Iterator[Reference]:
    for field, text in (("when", subject.when), ("enforce", subject.enforce)):
        yield from (reference._replace(field=field) for reference in mentions.find(mentions.IN_FORCE, text))
