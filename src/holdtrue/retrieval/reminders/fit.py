"""The memory that answers a request, if one does: by meaning where the model knows the language, and else by words.

docs/reminders.md says how the numbers here were chosen.
"""

from __future__ import annotations

import re

from holdtrue.core.index import hints
from holdtrue.core.index.terms import terms, tokens
from holdtrue.english import orders
from holdtrue.model.sentences import sentences
from holdtrue.retrieval.reminders.moment import PROMPT, Match, Moment
from holdtrue.retrieval.reminders.shared_words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from sqlite3 import Connection

    from holdtrue.core.index.hints import Contender
    from holdtrue.core.inference.space import Space

# A memory is shown if its fit reaches this.
ENOUGH = 0.4
_FOLLOW_UP, _LONG, _UNCUED = 0.15, 0.05, 0.09  # taken off the fit: each of these was wrong more often
_BESIDE_THE_BEST = 0.2  # what a second or third memory needs beyond ENOUGH
_CUE_SHARE = 0.7  # of the nearness in meaning; the text has the rest
_WORDS, _WORDS_ALONE, _SUBJECT = 0.2, 0.5, 0.2  # for words in common: beside meaning, without it, and of a subject
_CROWDING, _USUAL_NEARNESS = 0.4, 0.25  # what is near to many memories is no sign of any one
_NEXT_NEAREST = slice(3, 8)
_CANDIDATES, _SIFTED = 12, 1_500  # the places that are looked through may mostly be other projects'
_WHOLE_CHARS, _PART_CHARS, _MOST_PARTS = 500, 300, 8


_generic = frozenset(terms(orders.GENERIC))
_vague = frozenset(terms(orders.VAGUE))


def matches(db: Connection, moment: Moment, projects: Collection[str], space: Space | None) -> list[Match]:
    """One memory is the norm. Others come only where they fit well beyond doubt."""
    ranked = sorted(fits(db, moment, projects, space).items(), key=lambda pair: -pair[1])
    return [
        Match(id, PROMPT, f"its fit with the request is {fit:.2f}")
        for rank, (id, fit) in enumerate(ranked)
        if fit >= ENOUGH + _BESIDE_THE_BEST * bool(rank)
    ]


def fits(db: Connection, moment: Moment, projects: Collection[str], space: Space | None) -> dict[str, float]:
    """By id, how well each of the nearest memories fits the request, or its best part."""
    parts = _parts(moment.text)
    best: dict[str, float] = {}
    for part in parts:
        words = Words(db, part)
        candidates = hints.candidates(db, words.places()[:_SIFTED], projects, _CANDIDATES, moment.loaded)
        found = {each.id: _by_words(words, each) for each in candidates}
        if space and space.model.knows(part):
            places = space.nearest(space.query(part))[:_SIFTED]
            nearest = hints.candidates(db, places, projects, _CANDIDATES, moment.loaded)
            found |= _by_meaning(space, words, {each.id: each for each in (*candidates, *nearest)}.values(), moment)
        for id, fit in found.items():
            best[id] = max(best.get(id, 0), fit - _LONG * (len(parts) > 1))
    return best


def _parts(request: str) -> list[str]:
    """A long request, such as a pasted plan, in runs of sentences. Of a very long one, those at its ends."""
    if len(request) <= _WHOLE_CHARS:
        return [request]
    parts = [""]
    for sentence in (each for line in request.splitlines() for each in sentences(line)):
        if parts[-1] and len(parts[-1]) + len(sentence) > _PART_CHARS:
            parts.append("")
        parts[-1] += f"{sentence[:_WHOLE_CHARS]} "
    return parts if len(parts) <= _MOST_PARTS else parts[: _MOST_PARTS - 2] + parts[-2:]


def _by_meaning(space: Space, words: Words, candidates: Collection[Contender], moment: Moment) -> dict[str, float]:
    """A memory that is not yet embedded is left out, and so goes by words."""
    vector, nearness = space.query(words.text), {}
    for each in candidates:
        of_text, of_cues = space.cosines_apart(vector, each.place, each.phrases)
        if of_text:
            nearness[each] = _CUE_SHARE * max(of_cues or of_text) + (1 - _CUE_SHARE) * max(of_text)
    others = (sorted(nearness.values(), reverse=True) + [0.0] * _CANDIDATES)[_NEXT_NEAREST]
    doubt = _CROWDING * (sum(others) / len(others) - _USUAL_NEARNESS) + _FOLLOW_UP * moment.follows_up
    return {
        each.id: near + _WORDS * words.overlap(each.wording) - doubt - _UNCUED * (not each.is_cued)
        for each, near in nearness.items()
    }


def _by_words(words: Words, memory: Contender) -> float:
    """Rare words in common, and how much the request has of a cue, of what the memory demands, or of all its text."""
    about = (*memory.phrases, *subjects(memory.text, memory.rules), memory.text)
    return _WORDS_ALONE * words.overlap(memory.wording) + _SUBJECT * max(map(words.share_of, about))


def subjects(text: str, rules: Sequence[str]) -> Iterator[str]:
    """The words that name what each constraint is about."""
    for clause in orders.constraints(text, rules):
        examples = re.search(orders.EXAMPLES, clause)
        for piece in (clause, *(re.split(r", | or | and ", examples[1]) if examples else ())):
            # In lower case, "PostgreSQL" is one word of the subject and not three.
            words = [word for word in tokens(piece.lower()) if set(terms(word)) - _generic]
            # One word is enough for "never use eval", but "always test" would match every other prompt.
            if len(words) > 1 or (set(terms(" ".join(words))) - _vague and orders.forbids(clause)):
                yield " ".join(words)
