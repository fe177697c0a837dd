"""How things are done here, said as a fact or a norm."""

from holdtrue.english.lasting import words
from holdtrue.english.lasting.words import CLAUSE, NOT, PROJECT, Strength, any_of, pattern

_PRACTISE = any_of(
    """use, write, follow, deploy, release, ship, squash, rebase, name, keep, require, support, indent, store, allow,
    mock, pin, run, target, put, commit, merge, push, review, version, tag, format, test, log, host, branch, do"""
)
_DECLARED = pattern(
    rf"{CLAUSE}we (?:always|never|only ever) (?!(?:got|had|did|made|saw|found|wrote|ran|seem|end|get|hit|see|forget"
    r"|run into|have (?:this|that|trouble|problems)|\w+ed)\b)\w",
    r"\b(?:our|the team'?s?|house|team|project|company|the) (?:\w+ )?"
    r"(?:convention|policy|rule|(?<!the )(?:standard|style|practice))"
    r"(?: here| for \w+)?(?: is(?! (?:not|broken|wrong|failing|off))\b|:)|^(?:convention|policy|rule|preference):",
    r"\b(?:that'?s|it'?s|is) (?:our|the team'?s?|team|company|house|a hard|a strict|a firm) "
    r"(?:convention|policy|rule|standard|style|requirement)\b|\bby convention\b",
    rf"^(?:in|for|on) {PROJECT},? (?:(?:we|I)(?! have\b(?! to))|all|every)\b",
    rf"{CLAUSE}{PROJECT} (?:only )?(?:uses|follows|requires|targets)\b",
    rf"^(?:in|for|on) {PROJECT},? (?:\w+ )?\w+s (?:go|live|belong|use|follow|must)\b",
    r"\b(?:is|are) (?:off[- ]limits|forbidden|banned|prohibited|mandatory|non-negotiable|a no-go)\b",
    r"^(?:our|the) team (?:always|never)\b|^only (?!the\b|you\b)\w+s (?:can|may|should|are allowed)\b",
    r"^it'?s (?:fine|ok(?:ay)?) to\b.*\bbut (?:never|not) in\b",
    r"^(?:nobody|no one) (?:\w+s|should|may|is allowed)\b.*\b(?:without|directly|ever)\b",
    r"\b(?:must|should|has to|have to)\b.*, (?:always|ever)\W*$",
)
_PRACTICE = pattern(
    rf"{CLAUSE}we (?:only |all |usually |generally |{NOT} )?{_PRACTISE} "
    r"(?!(?:it|them|need|have|not|want|into|a lot|too|that)\b)"
)


def strength(sentence: str) -> Strength:
    if words.POINTING.search(sentence):
        return Strength.NONE
    is_stated = _DECLARED.search(sentence) or (_PRACTICE.search(sentence) and words.EVERYWHERE.search(sentence))
    return Strength.STATED if is_stated else Strength.NONE
