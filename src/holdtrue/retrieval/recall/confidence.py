"""How likely each hit is to be right, and where the weak tail begins."""

import math
from collections.abc import Sequence

from holdtrue.core.index.eligibility import View
from holdtrue.retrieval.recall import lexical, weights
from holdtrue.retrieval.recall.question import Question
from holdtrue.retrieval.recall.signals import Hit

_STRONG_LEXICAL, _STRONG_SEMANTIC, MODERATE = 0.76, 0.79, 0.3  # chances
_CLOSE_CALL = 1.6  # a gap in score, under which the second hit is a fifth as likely as the first or more
# A hit is worth giving when it explains this much of the question, or is this near in meaning.
_ENOUGH_WORDS, _ENOUGH_MEANING = 0.25, 0.3
_ENOUGH_FOR_MICRO = 0.22  # one line that is labelled weak costs little, so a guess by meaning may be fainter
_PLAINLY_NEAR, _CLEAR_LEAD = 0.38, 0.6  # a cosine, and a share of all the hits' likelihood
_WHOLE = 0.9  # one of many hits that each have the whole question is no likelier for it, yet is not weak
_FAR_BEHIND = 4.0
_TAIL_GAP = 2.5  # past this gap in score, a hit must answer a part of the question that no better one does


def judge(question: Question, hits: Sequence[Hit], view: View, *, semantic: bool) -> None:
    """Set each hit's chance and confidence, and whether it is kept when no `limit` was given."""
    scale = weights.SEMANTIC_CHANCE if semantic else weights.LEXICAL_CHANCE
    strong = _STRONG_SEMANTIC if semantic else _STRONG_LEXICAL
    answered = 0
    for hit, facts in zip(hits, evidence(question, hits), strict=True):
        hit.chance = 1 / (1 + math.exp(-sum([weight * facts[name] for name, weight in scale.items()])))
        fresh = lexical.share(question, hit.candidate.matched & ~answered)
        hit.kept = _is_worth_giving(facts, fresh) and not (semantic and _is_outclassed(facts, hits[0]))
        hit.worth_a_line = facts["meaning"] >= _ENOUGH_FOR_MICRO * math.sqrt(_bar(facts))
        answered |= hit.candidate.matched if hit.kept else 0
        doubted = not hit.candidate.matched or hit.entry.record.unreviewed or not view.applies_here(hit.entry)
        if hit.kept and (hit.chance >= MODERATE or facts["explained"] >= _WHOLE):
            hit.confidence = "strong" if hit.chance >= strong and not doubted else "moderate"
    if any(hit.kept for hit in hits):  # then the packet isn't empty anyway, and should hold what a `micro` one does
        for hit in for_micro(hits):
            hit.kept = True


def for_micro(hits: Sequence[Hit]) -> list[Hit]:
    """The best of the judged hits, and the second too when the call is close."""
    best = [hit for hit in hits if hit.kept or hit.worth_a_line][:2]
    return best if len(best) > 1 and best[0].candidate.score - best[1].candidate.score < _CLOSE_CALL else best[:1]


def evidence(question: Question, hits: Sequence[Hit]) -> list[dict[str, float]]:
    """What each hit's chance is worked out from. The hits are in order."""
    gaps = [hits[0].candidate.score - hit.candidate.score for hit in hits]
    total = sum(math.exp(-gap) for gap in gaps)
    names = [word for word in question.unknown if word.name]
    unknown_names = len(names) / (len(names) + len(question.authors) + sum(w.name for w in question.words) or 1)
    return [
        {
            "bias": 1.0,
            "gap": gap - _favour(hits[0], hit),
            "share": math.exp(-gap) / total,
            "explained": hit.signal("coverage") + (hit.signal("before") + hit.signal("after")) / 2,
            "named": hit.signal("named"),
            "meaning": hit.signal("meaning"),
            "unknown_names": unknown_names,
        }
        for hit, gap in zip(hits, gaps, strict=True)
    ]


def _favour(best: Hit, hit: Hit) -> float:
    """The part of the best hit's lead that orders the two, and says nothing against the other.

    A period favours what it captured, yet covers all that held in it. A memory comes first, yet a document may answer.
    """
    by_period = weights.LEXICAL.alone["in_period"] * (best.signal("in_period") > hit.signal("in_period"))
    return by_period - weights.NUDGES["document"] * (hit.signal("document") > best.signal("document"))


def _is_worth_giving(facts: dict[str, float], fresh: float) -> bool:
    stands_out = facts["meaning"] >= _PLAINLY_NEAR and facts["share"] >= _CLEAR_LEAD  # even if SSL is TLS on record
    if stands_out or (facts["named"] and fresh):
        return True
    bar = _bar(facts)
    enough = facts["explained"] >= _ENOUGH_WORDS * bar or facts["meaning"] >= _ENOUGH_MEANING * bar
    return enough and (facts["gap"] <= _TAIL_GAP or fresh >= _ENOUGH_WORDS)


def _is_outclassed(facts: dict[str, float], best: Hit) -> bool:
    """With the model, a hit far behind shares its words by chance. Nor is a guess needed beside a word-for-word hit."""
    is_a_guess = facts["explained"] < _ENOUGH_WORDS
    best_is_exact = bool(best.signal("named")) or best.signal("coverage") >= _WHOLE
    return not facts["named"] and (facts["gap"] > _FAR_BEHIND or (is_a_guess and best_is_exact))


def _bar(facts: dict[str, float]) -> float:
    """What the thresholds are multiplied by. A name that no record has suggests a question about something else."""
    return 1 + 1.5 * facts["unknown_names"]
