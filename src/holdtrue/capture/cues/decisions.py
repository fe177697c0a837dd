"""Choices that were made."""

from holdtrue.capture.cues import words
from holdtrue.capture.cues.words import ADVERBS, CLAUSE, RATHER, Strength, any_of, pattern

_HAVE = r"(?:'ve| have| has|'re| are| is|'m| am)?"
_WE = rf"{CLAUSE}(?:we|(?:the|our) team){_HAVE} {ADVERBS}"
# "I", or no subject at all, as in "Going with SQLite".
_I = rf"(?:{CLAUSE}I{_HAVE} {ADVERBS}|^)"
_CHOSE = any_of(
    r"""decided(?! too| whether| what| which| yet), agreed(?! with) (?:\w+ ){0,5}?(?:to|on|that), settled on, chose,
    chosen, opted (?:for|to|against), picked(?! up), adopted, adopting, standardi[sz](?:ed|ing) on, ruled out,
    (?:went|gone|going) with, sticking (?:with|to), staying (?:on|with), landed on, deprecated, deprecating, voted"""
)
_WILL = r"(?:we(?:'ll| will| won'?t| will not|(?:'re| are) (?:not )?(?:going to|gonna))|let'?s(?: not)?)"

# Worded as a decision, whatever it is about.
_DECLARED = pattern(
    rf"{_WE}{_CHOSE}\b",
    r"^(?:(?:final|the|our|my|design|architecture|team) )?(?:decision|verdict|final call|plan of record|consensus)"
    r"(?: is| was| made|:)[:,]? (?!made\b|yours|up to|pending|still)\w",
    r"^(?:decided|agreed|settled|(?:it's|that's|it was|it's been|it has been) (?:settled|decided|agreed))"
    r"(?: then)?(?:[:,]| that| to)? (?!let|go ahead|do|thanks|I)\w",
    rf"{CLAUSE}{_WILL} {ADVERBS}(?:go with|standardi[sz]e|adopt|settle on|commit to)\b",
    r"\bwe (?:no longer|stopped|don'?t) (?:support|maintain|ship)\w*|\bwe (?:no longer use|stopped using)\b",
    r"^[\w.+#-]+(?: [\w.+#-]+)? it is\b(?:[.,!]|$| then| for)",
)
# Worded as a decision, or as an everyday event or the next step of a task. What it is about has to tell.
_LIKELY = pattern(
    rf"{_I}{_CHOSE}\b",
    rf"{_WE}(?:switch|mov|migrat|replac|dropp|ditch|retir|abandon|phas|upgrad|consolidat)(?:ed|ing)\b",
    rf"{CLAUSE}we(?:'re| are) (?:not |now |no longer )?(?:using|doing|keeping|supporting|targeting|hosting|building)\b",
    rf"{CLAUSE}{_WILL} {ADVERBS}(?:be )?(?:us(?:e|ing)|stay|stick|host|stor(?:e|ing)|support|target|switch|migrate"
    r"|maintain|drop support|make \S+ (?:the|our)|move (?:to|off))\b",
    rf"{CLAUSE}{_WILL} (?:keep|drop)\b.*(?:, \w.* (?:is|are|isn't|aren't)\b|\bbecause\b|\b{RATHER}\b)",
    r"\b(?:is|are) (?:now |officially )?(?:deprecated and|our (?:standard|default|official))\b",
)
_AMONG_OTHERS = pattern(rf"\b{RATHER} (?!the\b)\w|\bfrom (?!the\b)\S+ to (?!the\b)\w|\bfor (?!the\b|an?\b|me\b)\w+")
# Arrangements among people, and slips.
_NOT_SOFTWARE = pattern(
    r"\b(?:break|lunch|dinner|coffee|office|family|holiday|vacation|afternoon|session|postpone|call it a day"
    r"|by (?:accident|mistake)|accidentally|sorry|for a (?:sec|second|minute|moment|bit|while))\b",
    r"\b(?:to|until|till) (?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\bto (?:review|meet|look|try|wait|check|ask)\b",
)


def strength(sentence: str) -> Strength:
    if words.POINTING.search(sentence.split(", ")[0]) or _NOT_SOFTWARE.search(sentence):
        return Strength.NONE
    if _DECLARED.search(sentence):
        return Strength.STATED
    if not (likely := _LIKELY.search(sentence)):
        return Strength.NONE
    chosen = sentence[likely.end() :]
    if words.NAMED.search(sentence) or _AMONG_OTHERS.search(chosen):
        return Strength.STATED
    particular = chosen.startswith((" the ", " a ", " an ")) and not sentence.lower().startswith("we")
    return Strength.IMPLIED if words.SOFTWARE.search(sentence) and not particular else Strength.NONE
