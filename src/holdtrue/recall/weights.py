"""The fitted numbers. `python -m benchmarks.fit_ranking` prints them, and docs/ranking.md says what each means."""

LEXICAL = {
    "words": 6.0,
    "coverage": 2.0,
    "before": 4.0,
    "after": 2.0,
    "nearby": 2.0,
    "thread": 5.0,
    "author": 2.0,
    "length": 0.6,
    "asks": -0.5,
    "says_when": 1.5,
    "in_period": 3.0,
    "after_period": 1.5,
    "named": 1.5,
    "phrase": 0.5,
}
SEMANTIC = {**LEXICAL, "meaning": 9.0, "meaning_before": 2.0, "meaning_after": 1.0}
RERANKED = {**SEMANTIC, "reranker": 0.4}
LEXICAL_CHANCE = {"bias": -4.0, "share": 3.5, "explained": 4.0, "named": 1.0, "strangers": -2.0}
SEMANTIC_CHANCE = {**LEXICAL_CHANCE, "bias": -5.0, "meaning": 2.0}
