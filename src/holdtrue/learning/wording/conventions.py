"""How things are done here, said as a fact or a norm."""

from holdtrue.learning.wording import words
from holdtrue.learning.wording.words import CLAUSE, CRAFT, NOT, PARTS, PROJECT, Strength, any_of, pattern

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
    rf"^(?:in|for|on) {PROJECT},? (?:we|I|all|every)\b|{CLAUSE}{PROJECT} (?:only )?(?:uses|follows|requires|targets)\b",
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
_OURS = pattern(rf"^our (?:\S+ ){{1,3}}(?:uses?|runs? on|lives? in|follows?)\b|^our (?:\S+ )?{CRAFT}\b.*\bonly\b")

# A subject that is a whole class of things: not "the tests", but "tests" or "every test".
_NOT_A_CLASS = r"(?!(?:the|my|your|it|an?|some|both|two|three|i|we|you|all (?:the|of)|there|can|please)\b)"
_SINGLE = r"(?:commit|pr|pull request|release|migration|function|method|class|module|endpoint|service|package|change)"
_CRAFT = (
    rf"{CLAUSE}{_NOT_A_CLASS}(?:(?:(?!the\b)[\w/.-]+ ){{0,2}}{CRAFT}|(?:every|each|any) (?:(?:\S+ )?{_SINGLE}|new \w+)"
    rf"|(?:all|new) (?:\S+ ){{0,2}}{PARTS}|(?:any|every)thing (?:that|under|in|touching))\b"
)
_PARTS = rf"^{_NOT_A_CLASS}(?:[\w/.-]+ ){{0,2}}{PARTS}\b"
_BETWEEN = r"(?: (?!(?:and|but|so|is|are|was|were)\b)[\w/.'-]+){0,4}? (?:always |never |only |all )?"
_MUST = (
    r"(?:must|should(?:n'?t)?|needs?|ha(?:s|ve) to|requires?|may not|(?:is|are) (?:required|to be))\b"
    r"(?! (?:to |all |still )?(?:pass\b(?! (?!first|now|after|before|again|too|on|with)\w)|work"
    r"|be (?:fixed|updated|green|passing|fine|ok|done)|have been|updating|fixing))"
)
_DONE = any_of(
    """stored, represented, written, kept, named, cut, squashed, merged, deployed, tagged, reviewed, formatted, signed,
    cherry-picked, versioned, pinned, prefixed, managed, generated, edited, committed, published,
    in (?-i:[A-Z]+), \\w*case"""
)
_GOES = (
    r"(?:go(?:es)? (?:in|under|through|into|to|out)|belongs?|lives?|follows?|uses?|stays?"
    r"|happens? (?:only )?(?:on|every|from)"
    rf"|(?:is|are|gets?) (?:always |never |only )?{_DONE})\b"
)
_NORM = pattern(
    rf"{_CRAFT}{_BETWEEN}(?:{_MUST}|{_GOES})",
    rf"{_PARTS}{_BETWEEN}{_GOES}",
    rf"(?:{_CRAFT}|{_PARTS}).*, never (?!mind)\w+\W*$",
    rf"^all (?!the\b|of\b)(?:\S+ )?(?:{CRAFT}|{PARTS})\b{_BETWEEN}are (?-i:[A-Z])",
    rf"^(?!users?\b|customers\b){_NOT_A_CLASS}(?:[\w/.-]+ ){{1,4}}(?:must|should) (?:always|never)\b",
)
# What should be so on one screen, or by now, is a goal.
_OF_ONE_PLACE = pattern(
    r"\b(?:in|on) the (?:\w+ )?(?:dropdown|form|page|screen|list|table|modal|dialog|menu|sidebar|report|view|ui"
    r"|output|results?)\b",
    r"\b(?:should|must|needs?)\b.*\b(?:now|too|as well|first|again)\W*$",
)


def strength(sentence: str) -> Strength:
    if words.POINTING.search(sentence):
        return Strength.NONE
    if _DECLARED.search(sentence):
        return Strength.STATED
    if _PRACTICE.search(sentence):
        return Strength.STATED if words.EVERYWHERE.search(sentence) else Strength.IMPLIED
    general = (_NORM.search(sentence) and not _OF_ONE_PLACE.search(sentence)) or _OURS.search(sentence)
    return Strength.IMPLIED if general else Strength.NONE
