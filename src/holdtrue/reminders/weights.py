"""The fitted numbers. `python -m benchmarks.reminders.fit` prints them, and docs/reminders.md says what each means."""

# Each sign's weight in a memory's score: with words alone, and with the embedding model.
_WEIGHTS = {
    "prompt": {
        "bias": (-10.4, -11.2),
        "words": (4.6, 1.3),
        "coverage": (1.7, 1.0),
        "phrase": (0.8, 0.1),
        "identifier": (2.2, 1.5),
        "length": (2.7, 3.9),
        "constraint": (1.5, 0.9),
        "meaning": (0, 19.0),
        "background": (0, -11.8),
        "trivial": (0, -6.8),
    },
    "command": {
        "bias": (-4.5, -6.5),
        "words": (3.5, 2.1),
        "coverage": (1.2, 0.7),
        "phrase": (1.6, 0.8),
        "identifier": (3.2, 2.9),
        "checks": (-2.2, -2.6),
        "topic": (3.3, 1.7),
        "argument": (1.1, 1.1),
        "program": (1.6, 1.4),
        "in_order": (3.3, 2.3),
        "forbidden": (1.7, 1.7),
        "option": (2.2, 2.9),
        "meaning": (0, 12.2),
        "trivial": (0, -4.2),
    },
    "failure": {
        "bias": (-6.3, -3.0),
        "words": (5.9, 3.2),
        "coverage": (2.5, 2.3),
        "phrase": (2.7, 2.4),
        "identifier": (1.9, 1.1),
        "quotes": (2.2, 2.7),
        "names": (3.1, 2.6),
        "explains": (0.8, 0.6),
        "meaning": (0, 13.8),
        "background": (0, -11.4),
        "trivial": (0, -8.2),
    },
}
BY_WORDS, BY_MEANING = (
    {kind: {name: pair[tier] for name, pair in signs.items()} for kind, signs in _WEIGHTS.items()} for tier in (0, 1)
)

# The chance from which the likeliest memory is shown, and that from which a further one is.
ENOUGH_BY_WORDS = {"prompt": 0.25, "command": 0.4, "failure": 0.3}
ENOUGH_BY_MEANING = {"prompt": 0.2, "command": 0.15, "failure": 0.2}
ENOUGH_FOR_ANOTHER = 0.25
BEYOND_DOUBT = 2.0  # a score; several memories that reach it share the chance, and are all shown
