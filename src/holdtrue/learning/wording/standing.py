"""A lasting fact dropped into a request, with no word to say that it should be remembered."""

from holdtrue.learning.wording import vetoes, words
from holdtrue.learning.wording.words import any_of, pattern

# It holds of a whole class of things, or for all time, or by someone's authority.
_HOLDS_IN_GENERAL = pattern(
    r"\b(?:is|are|gets?|we) (?:always|never|only ever)\b|\b(?:everywhere|forever|for good|across the \w+|only ever)\b",
    r"^(?:all|every) (?:of )?(?:our|new|\w+s\b)|\b(?:for|in|on) (?:every|all (?:our|new))\b",
    r"\bevery \w+(?: \w+)? (?:has to|must)\b",
    r"\b(?:convention|policy|house (?:rule|style)|by (?:law|contract)|legally|contractually|compliance)\b",
    r"\b(?:must|ha(?:s|ve) to|needs? to) (?:stay|remain|keep|always|never)\b|\b(?:must|can|may) ?(?:not|never) ever\b",
    r"\b(?:(?:is|are) (?:owned|maintained|managed|generated|vendored|frozen|deprecated|read-only|off[- ]limits)"
    r"|belongs? to the \w+ team|source of truth|(?:nobody|no one) (?:\w+s|is allowed))\b",
    r"\b(?:every|each) (?:night|morning|week|month|quarter|release|\w+day)\b|\bon \w+days\b",
    r"^(?:we|the team)\b.* (?:decided|agreed|settled on)\b|\boff the table\b",
)
_A_FAULT = any_of(
    "null, empty, undefined, zero, wrong, broken, slow, noisy, failing, called, set, sent, shown, fired, true"
)
# It asks for something, or describes a fault or the thing to be built.
_OF_THE_TASK = pattern(
    rf"^(?:{words.WORK}|I|it|its|it's|that|this|these|those|you|if|when|can|could|need|now|then|run|show|make)\b",
    r"^(?:check|do|document|my|their|any (?:tips|ideas?))\b",
    r"\bwe (?:always|never) (?:get|seem|\w+ed)\b",
    rf"\b(?:always|never) {_A_FAULT}\b|\b(?:should|keeps|seems?|fail\w*|why)\b",
)
# The speaker leaves no doubt that it is a rule, a taste or a choice.
IS_PLAINLY_MEANT = pattern(
    r"\b(?:always|never|ever|from now on|going forward|in future|remember|keep in mind|prefer|decided|agreed|every"
    r"|everywhere|convention|policy|rule)\b"
)
_RULED_OUT = (
    *(_OF_THE_TASK, words.POINTING),
    *(vetoes.QUESTION, vetoes.PASSING, vetoes.UNDECIDED, vetoes.SOMEONE_ELSE, vetoes.ANECDOTE),
)
_FEWEST_WORDS = 5


def is_standing(sentence: str) -> bool:
    return (
        len(sentence.split()) >= _FEWEST_WORDS
        and bool(_HOLDS_IN_GENERAL.search(sentence))
        and not any(veto.search(sentence) for veto in _RULED_OUT)
    )
