"""How likely a sentence is to hold beyond the task at hand, judged by its form and not by its topic.

"Prices include VAT" has no word that marks it as lasting, but it is built differently from "the prices are wrong".
This is a logistic regression on that difference. `python -m benchmarks.learning.fit` writes its weights.
"""

import json
import math
import re
from collections.abc import Container
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from holdtrue.learning import typed
from holdtrue.learning.statements import statements, without_filler
from holdtrue.learning.wording import objections, vetoes, words

FITTED = Path(__file__).with_suffix(".json")
_TOKEN = re.compile(r"\w+(?:[./-]\w+)*|[,:?]")
_SHAPES = {"CODE": r"[./_]|^xxx", "NUMBER": r"\d", **{f"-{end}": f"{end}$" for end in ("ing", "ed", "ly", "ss", "s")}}
_WORDINGS = {
    "UNDECIDED": vetoes.UNDECIDED,
    "SOMEONE ELSE": vetoes.SOMEONE_ELSE,
    "A MOMENT": vetoes.A_MOMENT,
    "ANECDOTE": vetoes.ANECDOTE,
    "POINTS": words.POINTING,
    "PARTICULAR": words.PARTICULAR,
    "SOFTWARE": words.SOFTWARE,
    "CRAFT": words.pattern(rf"\b{words.CRAFT}\b"),
    "ASKS FOR WORK": words.pattern(rf"^{words.WORK}\b"),
    "A FAULT": objections.REPORTS_A_FAULT,
    "THE WAY HERE": objections.OF_THE_WAY_HERE,
    "THIS PIECE": objections.OF_THIS_PIECE,
}


def chance(sentence: str) -> float:
    common, weights = _fitted()
    return 1 / (1 + math.exp(-sum(weights.get(sign, 0) for sign in sorted(signs(sentence, common)))))


def signs(sentence: str, common: Container[str]) -> set[str]:
    """Its words, and its outline in pairs, where any word that is not `common` is only a shape."""
    said = without_filler(sentence)
    outline = ["^", *(word if word in common else _shape(word) for word in tokens(said)), "$"]
    masked = typed.masked(said)
    return {
        *tokens(sentence),
        *outline,
        *map(" ".join, pairwise(outline)),
        " ".join(outline[:3]),
        f"LENGTH {min(len(outline) // 3, 6)}",
        *(name for name, wording in _WORDINGS.items() if wording.search(masked)),
        *(["A RULE"] if any(statements(sentence)) else []),
    }


def tokens(sentence: str) -> list[str]:
    return _TOKEN.findall(typed.masked(sentence).lower().replace("'", ""))


@lru_cache(maxsize=20_000)
def _shape(word: str) -> str:
    return next((shape for shape, spelling in _SHAPES.items() if re.search(spelling, word)), "WORD")


@cache
def _fitted() -> tuple[frozenset[str], dict[str, float]]:
    fitted = json.loads(FITTED.read_bytes())
    return frozenset(fitted["common"]), fitted["weights"]
