"""How likely each hit is to be right, and where the weak tail begins."""

import math
from collections.abc import Sequence

from holdtrue.index.eligibility import View
from holdtrue.recall import lexical, weights
from holdtrue.recall.question import Question
from holdtrue.recall.signals import Hit

_STRONG_LEXICAL, _STRONG_SEMANTIC, MODERATE = 0.76, 0.79, 0.3  # chances
CLOSE_CALL = 0.7  # a gap in score, under which the second hit is half as likely as the first or more
# A hit is worth giving when it explains this much of the question, or is this near in meaning.
_ENOUGH_WORDS, _ENOUGH_MEANING = 0.25, 0.3
_WHOLE = 0.9  # one of many hits that each have the whole question is no likelier for it, yet is not weak
_TAIL_GAP = 2.5  # past this gap in score, a hit must answer a part of the question that no better one does


def judge(question: Question, hits: Sequence[Hit], view: View, *, semantic: bool) -> None:
    """Set each hit's chance and confidence, and whether it is kept when no `limit` was given."""
    scale = weights.SEMANTIC_CHANCE if semantic else weights.LEXICAL_CHANCE
    strong = _STRONG_SEMANTIC if semantic else _STRONG_LEXICAL
    answered = 0
    for hit, facts in zip(hits, evidence(question, hits), strict=True):
        hit.chance = 1 / (1 + math.exp(-sum([weight * facts[name] for name, weight in scale.items()])))
        fresh = lexical.share(question, hit.candidate.matched & ~answered)
        hit.kept = _is_worth_giving(facts, fresh)
        answered |= hit.candidate.matched if hit.kept else 0
        doubted = not hit.candidate.matched or hit.entry.record.unreviewed or not view.applies_here(hit.entry)
        if hit.kept and (hit.chance >= MODERATE or facts["explained"] >= _WHOLE):
            hit.confidence = "strong" if hit.chance >= strong and not doubted else "moderate"


def evidence(question: Question, hits: Sequence[Hit]) -> list[dict[str, float]]:
    """What each hit's chance is worked out from. The hits are in order."""
    gaps = [hits[0].candidate.score - hit.candidate.score for hit in hits]
    total = sum(math.exp(-gap) for gap in gaps)
    names = [word for word in question.unknown if word.name]
    strangers = len(names) / (len(names) + len(question.authors) + sum(w.name for w in question.words) or 1)
    return [
        {
            "bias": 1.0,
            # A period favours what it captured, and still covers all that held in it.
            "gap": gap - weights.LEXICAL["in_period"] * (hits[0].signal("in_period") > hit.signal("in_period")),
            "share": math.exp(-gap) / total,
            "explained": hit.signal("coverage") + (hit.signal("before") + hit.signal("after")) / 2,
            "named": hit.signal("named"),
            "meaning": hit.signal("meaning"),
            "strangers": strangers,
        }
        for hit, gap in zip(hits, gaps, strict=True)
    ]


def _is_worth_giving(facts: dict[str, float], fresh: float) -> bool:
    if facts["named"] and fresh:
        return True
    bar = 1 + 1.5 * facts["strangers"]  # a name that no record has suggests a question about something else
    enough = facts["explained"] >= _ENOUGH_WORDS * bar or facts["meaning"] >= _ENOUGH_MEANING * bar
    return enough and (facts["gap"] <= _TAIL_GAP or fresh >= _ENOUGH_WORDS)
