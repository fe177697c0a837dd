"""A lasting fact dropped into a request, with no word to say that it should be remembered."""

from holdtrue.learning.wording import objections, vetoes, words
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
# What is told in an aside needs less to show that it holds in general.
_IS_AN_ASIDE = pattern(rf"^(?:\w+,? )?(?:{words.ASIDE}|heads up)\b|\b(?:btw|by the way|fyi)\W*$")
_BINDS = pattern(r"\b(?:always|never|nothing|must|when you)\b")
# A state of affairs with what it rules out, or something that is not for the speaker to allow.
_RULES_SOMETHING_OUT = pattern(
    rf"\bso (?:please )?(?:never|always|nothing|no (?!need|rush|worr)\w+|{words.NOT} use|avoid)\b"
    r"(?! (?:it|the|that)\b)",
    rf"{words.CLAUSE}(?!the\b)(?:\S+ ){{2,8}}\S+, never (?!mind)\w",
    r"(?:\bnot|n'?t|\bnever) (?:allowed|permitted) to\b|^our \w+(?: \w+)? (?:requires?|forbids?|mandates?|bans?)\b",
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
    return bool(_HOLDS_IN_GENERAL.search(sentence)) and _is_a_remark(sentence)


def may_be_standing(sentence: str, as_typed: str) -> bool:
    """By weaker signs, which a report of a fault has too. `as_typed` still has the words that opened it."""
    hinted = _RULES_SOMETHING_OUT.search(sentence) or (_IS_AN_ASIDE.search(as_typed) and _BINDS.search(sentence))
    return (
        bool(hinted) and _is_a_remark(sentence) and not objections.REPORTS_A_FAULT.search(sentence.replace("still", ""))
    )


def _is_a_remark(sentence: str) -> bool:
    return len(sentence.split()) >= _FEWEST_WORDS and not any(veto.search(sentence) for veto in _RULED_OUT)
