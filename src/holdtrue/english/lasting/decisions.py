"""Choices that were made."""

from holdtrue.english.lasting import words
from holdtrue.english.lasting.words import ADVERBS, CLAUSE, RATHER, Strength, any_of, pattern

_HAVE = r"(?:'ve| have| has|'re| are| is|'m| am)?"
_WE = rf"{CLAUSE}(?:we|(?:the|our) team){_HAVE} {ADVERBS}"
# "I", or no subject at all, as in "Going with SQLite".
_I = rf"(?:{CLAUSE}I{_HAVE} {ADVERBS}|^)"
_CHOSE = any_of(
    r"""decided(?! too| whether| what| which| yet), agreed(?! with) (?:\w+ ){0,5}?(?:to|on|that), settled on, chose,
    chosen, opted (?:for|to|against), picked(?! up), adopted, adopting, standardi[sz](?:ed|ing) on, ruled out,
    (?:went|gone|going) with, sticking (?:with|to), staying (?:on|with), landed on, deprecated, deprecating, voted,
    ended up (?:choosing|picking|going with|with|using)"""
)
_TAKE_UP = any_of(
    r"""(?:us|stor|migrat)(?:e|ing), (?:stay|stick|host|support|target|switch|maintain)(?:ing)?, go with, drop support,
    make \S+ (?:the|our), move (?:to|off)"""
)
_WILL = r"(?:we(?:'ll| will| won'?t| will not|(?:'re| are) (?:not )?(?:going to|gonna))|let'?s(?: not)?)"

# Worded as a decision, whatever it is about.
_DECLARED = pattern(
    rf"{_WE}{_CHOSE}\b(?! the \w+\W*$)",
    r"^(?:(?:final|the|our|my|design|architecture|team) )?"
    r"(?:decision|verdict|final (?:call|answer|choice)|plan of record|consensus)"
    r"(?: is| was| made|:)[:,]? (?!made\b|yours|up to|pending|still)\w",
    r"^(?:decided|agreed|settled|(?:it's|that's|it was|it's been|it has been) (?:settled|decided|agreed))"
    r"(?: then)?(?:[:,]| that| to)? (?!(?:also|and|but|let'?s|go ahead|do|thanks|I|that|it|this|looks)\b)\S+ \w",
    r"\bmade up (?:my|our) minds?\b.{6}|\w, that's (?:final|settled|decided)\b",
    r"^the (?:\w+ )?(?:review|meeting|retro|rfc|adr) (?:concluded|decided|agreed)\b",
    rf"{CLAUSE}{_WILL} {ADVERBS}(?:go with(?! \d| an? )|standardi[sz]e|adopt|settle on|commit to)\b",
    r"\bwe (?:no longer|stopped|don'?t) (?:support|maintain|ship)\w*|\bwe (?:no longer use|stopped using)\b",
    r"^[\w.+#-]+(?: [\w.+#-]+)? it is\b(?:[.,!]|$| then| for)",
)
# Worded as a decision, or as an everyday event or the next step of a task. What it is about has to tell.
_LIKELY = pattern(
    rf"(?:{_I}|{_WE}){_CHOSE}\b",
    rf"{_WE}(?:switch|mov|migrat|replac|dropp|ditch|retir|abandon|phas|upgrad|consolidat)(?:ed|ing)\b",
    rf"{CLAUSE}we(?:'re| are) (?:not |now |no longer )?(?:using|doing|keeping|supporting|targeting|hosting|building)\b",
    rf"{CLAUSE}{_WILL} {ADVERBS}(?:be )?{_TAKE_UP}\b",
    rf"{CLAUSE}we(?:'ll| will) keep\b.*\b(?:years?|months?|for good|long[- ]term)\b",
    rf"{CLAUSE}{_WILL} (?:keep|drop)\b.*(?:, \w.* (?:is|are|isn't|aren't)\b|\bbecause\b|\b{RATHER}\b)",
    r"\b(?:is|are) (?:now |officially )?(?:deprecated and|our (?:standard|default|official))\b",
)
_AMONG_OTHERS = pattern(
    r"^ to (?!(?:the|an?|my|another)\b)\w",
    rf"\b{RATHER} (?!the\b)\w|\bfrom (?!the\b)\S+ to (?!the\b)\w|\bfor (?!the\b|an?\b|me\b)\w+",
)
# Arrangements among people, and slips.
_NOT_SOFTWARE = pattern(
    r"\b(?:a break|lunch|dinner|coffee|office|my family|holiday|vacation|afternoon|of the session|postpone"
    r"|call it a day|by (?:accident|mistake)|accidentally|sorry|for a (?:sec|second|minute|moment|bit|while))\b",
    r"^let'?s\b.*\b(?:now|next|first|here)\W*$",
    r"\b(?:to|on|until|till) (?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
    r"\bto (?:review|meet|look|try|wait|check|ask)\b",
)


def strength(sentence: str) -> Strength:
    if words.POINTING.search(sentence.split(", ")[0]) or _NOT_SOFTWARE.search(sentence):
        return Strength.NONE
    if _DECLARED.search(sentence):
        return Strength.STATED
    if not (likely := _LIKELY.search(sentence)):
        return Strength.NONE
    chosen = sentence[likely.end() :]
    return Strength.STATED if words.NAMED.search(sentence) or _AMONG_OTHERS.search(chosen) else Strength.NONE
