"""The fitted numbers. `python -m benchmarks.fit_ranking` prints them, and docs/ranking.md says what each means."""

# Each signal's weight in a score: with words alone, with the embedding model, and with the reranker too.
_RANKING = {
    "words": (4.9, 1.9, 0.0),
    "coverage": (2.7, 1.5, 1.3),
    "together": (0.0, 1.9, 1.9),
    "phrase": (0.8, 0.6, 0.0),
    "named": (2.3, 1.5, 1.5),
    "author": (3.1, 2.8, 2.0),
    "says_when": (2.2, 2.1, 2.0),
    "in_period": (4.2, 4.5, 4.4),
    "after_period": (2.2, 2.0, 1.6),
    "before": (5.0, 2.7, 2.5),
    "answers": (3.4, 2.2, 2.2),
    "after": (3.5, 0.8, 0.3),
    "nearby": (4.6, 3.8, 4.0),
    "thread": (3.8, 0.7, 0.0),
    "length": (0.26, 0.47, 0.29),
    "asks": (-0.54, -0.58, -0.43),
    "opens": (0.74, 0.28, 0.33),
    "meaning": (0.0, 6.0, 2.8),
    "meaning_before": (0.0, 1.8, 1.4),
    "meaning_after": (0.0, 1.8, 2.1),
    "meaning_thread": (0.0, 4.9, 6.0),
    "reranker": (0.0, 0.0, 0.28),
}
LEXICAL, SEMANTIC, RERANKED = ({name: row[tier] for name, row in _RANKING.items()} for tier in range(3))

# The log odds that a hit is right.
LEXICAL_CHANCE = {"bias": -3.1, "share": 3.8, "explained": 0.9, "named": 1.7, "strangers": -1.5}
SEMANTIC_CHANCE = {"bias": -3.6, "share": 3.8, "explained": 0.0, "named": 1.2, "strangers": -0.9, "meaning": 3.0}
