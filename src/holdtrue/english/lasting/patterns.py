"""The ways of saying that something will last: outright, or as a standing order, a choice, a taste or a convention."""

import re
from collections.abc import Iterator

from holdtrue.english.lasting import word_classes
from holdtrue.english.lasting.word_classes import ADVERBS, CLAUSE, MANNER, NOT, ORDER, PROJECT, RATHER, any_of, pattern

# "Remember that ...": what follows is the memory. "Remember to" is an order, and "remember when" a reminiscence.
ASKS_TO_REMEMBER = pattern(
    r"^(?:(?:can|could|would|will) you (?:please )?|I(?:'d| would)? (?:want|need|like) you to |just |do |always )?"
    + any_of(
        rf"""remember(?! (?:to|when|how|what|why|where|me|if|whether)\b), (?:keep|bear) in mind,
        (?:{NOT}|never) forget(?= that|:|,| we\b| I\b| our\b| the \w+(?: \w+)? (?:is|are|has|needs|must|only)\b),
        (?:make|take) a note(?: of)?,
        note (?:for later|for next time|for (?:the )?future(?: \w+s)?|to self|this down|down),
        (?:save|store|note|memori[sz]e) this(?: (?:to|in|as a) memory| for later)?(?=:), for the record,
        (?:add|commit|save) (?:this )?to (?:your )?memory, (?:it's )?worth (?:remembering|knowing),
        (?:fyi |heads up )?for (?:future reference|next time|the future|future sessions),
        (?:(?:one|another|a few|two|some) ?)?things? to (?:remember|keep in mind|know)(?: is)?"""
    )
    + r"\b(?: this(?=:| for))?(?: for (?:the future|later|next time))?[\s,:-]*(?:that\b)?\s*"
)
ASKS_AFTERWARDS = pattern(
    r"[,;–—-] (?:so |please |just )?(?:remember (?:that|this|it)|(?:keep|bear) (?:that|this|it) in mind"
    r"|worth (?:remembering|knowing)|for (?:future reference|next time))\W*$"
)

# These mean it wherever they stand.
_ANYWHERE = any_of(
    r"""from now on, from here on(?: out)?, from (?:this point|today) (?:on|onwards?|forward), henceforth, ever again,
    (?:in|for) all future, under no circumstances?, unless (?:I (?:say|tell you|ask)|told|asked), rule of thumb,
    in (?:every|all) (?:session|project|conversation)s?, make (?:it|that|this) a (?:habit|rule),
    as a (?:general |standing )?(?:habit|guideline|principle), as a (?:general|standing) rule,
    as a matter of (?:course|policy|principle), a partir de ahora, de ahora en adelante, a partir de agora, désormais,
    dorénavant, à partir de maintenant, ab (?:jetzt|sofort), von (?:jetzt|nun) an, d'ora in poi"""
)
# These mean it at the start of a sentence. Elsewhere a date may be "in the future", or a linter get a "new rule".
_AT_THE_START = any_of(
    r"""(?:going|moving) (?:forwards?|fwd)(?! with), (?:one thing )?(?:in|for) future, next time(?!,? (?:I|it|we)\b),
    (?:one thing )?(?:in|for) the future(?!,? (?:we|I|it|this|there)\b(?! (?:want|prefer|'d like) you)),
    as a (?:rule|policy|default)(?!,? it\b),
    (?:standing|general|house|ground|golden|hard|team|new) (?:rule|instruction)"""
)
_OPENS_A_RULE = rf"(?:{_ANYWHERE}|{_AT_THE_START})\b"
_LASTING = pattern(
    rf"\b{_ANYWHERE}\b|^{_AT_THE_START}\b",
    rf"^(?:{ORDER}|we|I|all|let'?s)\b.+(?<!keep)(?: (?:going|moving) forwards?| in future|, no exceptions)\W*$",
    rf"^(?:{NOT}|avoid|ask|remember to|make sure)\b.+ (?:in the future|next time)\W*$",
    "从现在(?:开始|起)|以后(?:都|请|一律)|今后|今後は|これからは",
)

# What may stand before an order without changing it.
_COURTESY = pattern(
    "^"
    + any_of(
        r"""(?:can|could|would|will) you, I(?:'d| would)? (?:want|need|like|expect) you to, just,
        (?:make|be) sure (?:that )?(?:you|to), you (?:should|must|need to|have to|are to),
        (?:remember|try|don'?t forget) to, (?:we should|we must|let'?s)(?= always| never),
        it'?s (?:\w+ )?(?:important|vital|essential) (?:that you|to)"""
    )
    + " (?:please )?"
)
_FRAME = pattern(
    r"^((?:when|whenever|if|before|after|for|in|on|with|any ?time|every|each|generally)\b[^,]*(?=,)|by default"
    r"|in general),? (.+)"
)
_IS_ORDER = pattern(rf"^(?:{ORDER}|not|no)\b")
# After "always" or "never", anything but a bare verb opens a remark, such as "never seen that".
_NO_BARE_VERB = any_of(
    r"""mind, is, was, the, an?, in, on, up, there, so, too, again, good, nice, fun, happy, gonna, have I, seen, been,
    heard, had, thought, knew, got, saw, did, felt, understood, \w+(?<!e)ed, \w{3,}ing, \w+[^su]s"""
)
_ABSOLUTE = pattern(
    rf"^(?:always|never(?:,? ever)?) (?!{_NO_BARE_VERB}\b)[a-z]",
    rf"[,:;–—] (?:so |but |and )?(?:please )?(?:always|never) (?:{ORDER}|rely|hard-?code|edit|touch)\b",
    rf"^(?!{word_classes.CREATE}){ORDER}\b.* (?:and|but) (?:please )?(?:always|never) {ORDER}\b",
    rf"^(?:{NOT}|not) (?:you )?ever\b|^I {NOT} (?:ever want|want you (?:to )?ever)\b",
)
_EVERY_TIME = pattern(
    r"\b(?:every|each|any) ?time\b|\bat all times\b|\b(?:before|after|on|with) (?:every|each|any)\b|\bif you ever\b",
    r"\bwhenever (?!you(?:'re| are| want| like| can| get a))|\b(?:wherever|where|when) possible\b",
    r"\b(?:by default|in general|generally|permanently|for good|any ?more)\b|, (?:always|ever)\W*$",
    rf"^{NOT}\b.*\bwithout (?:\w+ing|my|an? review|approval|permission)\b",
    r"^(?:ask|check with)(?: me)?(?: first)? before \w+ing",
    r"^(?:use|prefer|avoid)\b.*\bnever\b",
)
_BREAKS_A_HABIT = pattern(
    r"^(?:stop|quit) (?!\w*thing)\w+ing (?!(?:now|for|on|it|the|my|at)\b|.*\band\b)",
    r"^no more (?!.*\bthe\b)(?!\w+[,.]|\w+$)\w",
)
_MANNER = pattern(rf"^(?:only )?(?:{MANNER}|{NOT}|not|no)\b")
# "Make the list refresh every time a row is saved" is one task, however often the list refreshes.
_FEATURE = pattern(rf"^(?:{word_classes.CREATE}|fix|find|change|show|log|print|set) (?:an?|the|it)\b(?!.*\byou\b)")
_PROJECT = pattern(PROJECT)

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
_A_DECISION = pattern(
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
_MAYBE_A_DECISION = pattern(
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

# After a verb of liking, these show a reaction to what was just done: "I like the new layout".
_A_REACTION = r"(?!(?:the|it(?! when)|that|how|where|what|your|you\W*$|to (?:ask|say|admit|bother|think)|my)\b)"
_LIKING = any_of(
    rf"""like, love, enjoy, hate, dislike, despise, detest, avoid, value, appreciate, can(?:'?t|not) stand,
    {NOT} (?:really |much )?(?:like|care for|enjoy|trust), refuse to, swear by, lean towards?"""
)
_VERDICT = any_of(
    """distracting, annoying, confusing, unreadable, noisy, ugly, useless, helpful, clearer, cleaner, easier, harder,
    hard to, easy to, difficult, more readable, tedious, pointless, overkill, unhelpful"""
)
_TASTE = pattern(
    rf"{CLAUSE}(?:I|we) {ADVERBS}(?:prefer|favou?r) (?!not to think)\S",
    r"^I(?:'d| would) (?:prefer|like|rather)\b.*\byou (?:always|never)\b",
    rf"^(?:the )?user {ADVERBS}(?:prefers|likes|dislikes|hates|avoids) {_A_REACTION}",  # as an agent would report it
    r"^I\b.*\b(?:and|but|so) (?:\w+ly )?(?:prefer|avoid)\b|\bas far as I'm concerned\b",
    rf"{CLAUSE}(?:I|we) {ADVERBS}{_LIKING} {_A_REACTION}\S",
    rf"{CLAUSE}I(?:'d| would) (?:always|generally|usually|never) (?!have|\w+ed|seen|felt)\w",
    rf"{CLAUSE}I(?:'m| am) {ADVERBS}(?:not )?{ADVERBS}"
    r"(?:an? (?:big |huge )?fan of|allergic to|averse to|keen on|partial to"
    rf"|(?:more|most) (?:comfortable|productive|familiar)|a stickler|an? \S+ (?:user|person)\b) ?{_A_REACTION}",
    rf"{CLAUSE}I (?:find (?!the\b|it\b).*\b{_VERDICT}|have an? (?:\w+ )?(?:preference|aversion|dislike))\b",
    r"^my (?:\w+ )?(?:preference|preferred|go-to|favou?rite|default|usual|pet peeve)\b.*(?: is| are|:) \S",
    r"\b(?:works?|is|are) (?:\w+ )?(?:better|best|easier|easiest) for me\b",
    r"\b(?:annoys|bugs|irritates|bothers) me when\b|s drive me (?:nuts|crazy|mad)\b",
    rf"{CLAUSE}I (?:always|never|usually|generally|normally|typically|only ever) "
    r"(?:want|use|write|work|expect|need|commit|run|rebase|squash|keep|put|name|review|develop|code|deploy|start)\b",
    r"^I (?:want|expect|need)\b.*, (?:always|every time)\W*$",
    r"^(?:call me (?!when|if|back|crazy|old)|my (?:name|editor|shell|ide|terminal|os|time ?zone|pronouns) (?:is"
    r"|are)\b)",
)

_PRACTISE = any_of(
    """use, write, follow, deploy, release, ship, squash, rebase, name, keep, require, support, indent, store, allow,
    mock, pin, run, target, put, commit, merge, push, review, version, tag, format, test, log, host, branch, do"""
)
_A_CONVENTION = pattern(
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

OPENING_FILLER = pattern(rf"^(?:{word_classes.FILLER}\b(?![-'.]\w)[\s,:;!.–—-]*)+")
# Where a lasting clause is joined to a task: "add the index, and from now on name them ix_...".
JOINT = pattern(
    rf"(?:[,;] (?:and|but|also|oh and)|;| [-–—]| and),? (?=(?:please )?(?:{_OPENS_A_RULE},? \w|remember that))"
)
# A sentence that belongs to the one before it.
A_REASON = pattern(r"^(?:because|that'?s because|it'?s because|the reason|otherwise|reason:)")
INSISTS = pattern(r"^(?:always|ever|every (?:single )?time|no exceptions|from now on|remember (?:that|this))\W*$")
# What follows such an opening is its condition or its reason, where a "might" or a story does no harm.
IS_FIRM = pattern(rf"(?:always|never)\b|{_OPENS_A_RULE}")
# Words that take a capital. Any other may be a name that has none, such as "pnpm".
PLAIN_OPENING = pattern(
    rf"(?:{ORDER}|{_OPENS_A_RULE}|i|we|our|my|the|an?|all|every|no|in|for|when|if|let'?s)(?:'\w+)?[ ,]"
)
WOULD_YOU = pattern(r"^(?:can|could|would|will) you (?:please )?(?=\w)")

# The few words on which it depends whether a remark is heard as a rule. Typing errors in them are read past.
_DECISIVE = "again always never remember forward future prefer instead decided everywhere whenever convention"
_WORD = re.compile(r"(?<![\w./-])[A-Za-z]{4,}(?![\w/-]|\.\w)")


def lasting_type(sentence: str, *, only_outright: bool) -> str:
    """The type of memory that a sentence would make, or "" if it should make none."""
    if _LASTING.search(sentence):
        return "preference"
    if only_outright:
        return ""
    if _is_a_decision(sentence):
        return "decision"
    is_a_practice = _PRACTICE.search(sentence) and word_classes.EVERYWHERE.search(sentence)
    is_a_norm = _TASTE.search(sentence) or _A_CONVENTION.search(sentence) or is_a_practice
    return (
        "preference"
        if _is_a_standing_order(sentence) or (is_a_norm and not word_classes.POINTING.search(sentence))
        else ""
    )


def _is_a_decision(sentence: str) -> bool:
    if word_classes.POINTING.search(sentence.split(", ")[0]) or _NOT_SOFTWARE.search(sentence):
        return False
    maybe = _MAYBE_A_DECISION.search(sentence)
    is_a_choice = maybe and (word_classes.NAMED.search(sentence) or _AMONG_OTHERS.search(sentence[maybe.end() :]))
    return bool(is_a_choice or _A_DECISION.search(sentence))


def _is_a_standing_order(sentence: str) -> bool:
    """As against an order for the task at hand."""
    framed = _FRAME.match(sentence)
    frame, order = (framed[1], framed[2]) if framed else ("", sentence)
    order = _COURTESY.sub("", order.removeprefix("please "))
    if _ABSOLUTE.search(order):
        return True
    if not _IS_ORDER.match(order) or word_classes.POINTING.search(sentence):
        return False
    every_time = _EVERY_TIME.search(frame) or (_EVERY_TIME.search(order) and not _FEATURE.match(order))
    for_the_project = _MANNER.match(order) and word_classes.EVERYWHERE.search(sentence) and _PROJECT.search(sentence)
    return bool(every_time or for_the_project or _BREAKS_A_HABIT.match(order))


def _slips_of(word: str) -> Iterator[str]:
    """With an inner letter dropped, doubled or swapped with the next. A wrong letter may make another word."""
    for at in range(1, len(word) - 1):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield from (before + after, before + letter * 2 + after, before + after[0] + letter + after[1:])


_MEANT = {slip: word for word in _DECISIVE.split() for slip in _slips_of(word)}


def mended(sentence: str) -> str:
    """For the word rules alone. What is proposed stays as it was typed."""
    return _WORD.sub(lambda word: _MEANT.get(word[0].lower(), word[0]), sentence)
