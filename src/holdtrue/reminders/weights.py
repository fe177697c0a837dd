"""The fitted numbers. `python -m benchmarks.reminders.fit` prints them, and docs/reminders.md says what each means."""

# Each sign's weight in a memory's score: with words alone, and with the embedding model.
_WEIGHTS = {
    "prompt": {
        "bias": (-10.6, -9.1),
        "words": (4.8, 1.8),
        "coverage": (2.5, 1.5),
        "phrase": (0.8, 0.1),
        "identifier": (2.2, 1.8),
        "length": (2.7, 2.7),
        "constraint": (1.7, 1.1),
        "meaning": (0, 18.2),
        "background": (0, -9.5),
        "trivial": (0, -7.0),
    },
    "command": {
        "bias": (-4.3, -7.9),
        "words": (3.2, 2.8),
        "coverage": (0.7, 0.9),
        "phrase": (2.5, 2.8),
        "identifier": (2.8, 2.2),
        "checks": (-2.9, -3.2),
        "advised": (0, 0),
        "other_form": (0, 0),
        "argument": (0.6, 0.6),
        "program": (3.9, 2.5),
        "in_order": (4.2, 2.4),
        "forbidden": (0.9, 1.2),
        "verb": (0, 0),
        "option": (2.2, 2.7),
        "meaning": (0, 14.8),
        "background": (0, 0),
        "trivial": (0, -3.3),
    },
    "failure": {
        "bias": (-6.4, -3.2),
        "words": (5.4, 3.0),
        "coverage": (1.8, 1.6),
        "phrase": (2.5, 2.1),
        "identifier": (0.4, 0.8),
        "quotes": (1.1, 1.1),
        "names": (4.4, 4.3),
        "explains": (0.5, 0.5),
        "tells_of_failure": (0.6, 0.2),
        "meaning": (0, 14.4),
        "background": (0, -11.3),
        "trivial": (0, -8.5),
    },
}
BY_WORDS, BY_MEANING = (
    {kind: {name: pair[tier] for name, pair in signs.items()} for kind, signs in _WEIGHTS.items()} for tier in (0, 1)
)

# The chance from which the likeliest memory is shown, and that from which a further one is.
ENOUGH_BY_WORDS = {"prompt": 0.25, "command": 0.3, "failure": 0.25}
ENOUGH_BY_MEANING = {"prompt": 0.2, "command": 0.15, "failure": 0.2}
ENOUGH_FOR_ANOTHER = 0.3
BEYOND_DOUBT = 2.0  # a score; several memories that reach it share the chance, and are all shown
