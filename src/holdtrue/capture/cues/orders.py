"""Orders that hold every time, as against orders for the task at hand."""

from holdtrue.capture.cues import words
from holdtrue.capture.cues.words import CRAFT, MANNER, NOT, ORDER, RATHER, Strength, any_of, pattern

# "Remember that ...": what follows is the memory. "Remember to" is an order, and "remember when" a reminiscence.
ASKS_TO_REMEMBER = pattern(
    r"^(?:(?:can|could|would|will) you (?:please )?|I(?:'d| would)? (?:want|need|like) you to |just |do |always )?"
    + any_of(
        rf"""remember(?! (?:to|when|how|what|why|where|me|if|whether)\b), (?:keep|bear) in mind,
        (?:{NOT}|never) forget(?= that|:|,| we\b| I\b| our\b| the \w+(?: \w+)? (?:is|are|has|needs|must|only)\b),
        (?:make|take) a note(?: of)?, note (?:for later|for next time|for the future|to self|this down|down),
        (?:save|store|note|memori[sz]e) this(?: (?:to|in|as a) memory| for later)?(?=:), for the record,
        (?:add|commit|save) (?:this )?to (?:your )?memory, (?:it's )?worth (?:remembering|knowing),
        (?:fyi |heads up )?for (?:future reference|next time|the future|future sessions), good to know,
        (?:(?:one|another|a few|two|some) ?)?things? to (?:remember|keep in mind|know)(?: is)?"""
    )
    + r"\b(?: this(?=:| for))?(?: for (?:the future|later|next time))?[\s,:-]*(?:that\b)?\s*"
)
ASKS_AFTERWARDS = pattern(r"[,;–—-] (?:so |please )?(?:remember (?:that|this|it)|keep (?:that|this|it) in mind)\W*$")
LASTING = (
    r"\b"
    + any_of(
        r"""from now on, from here on(?: out)?, from (?:this point|today) (?:on|onwards?|forward), henceforth,
        (?:going|moving) (?:forwards?|fwd), (?:in|for) (?:all )?future, ever again, no exceptions,
        (?:in|for) the future(?!,? (?:we|I|it|this|there)\b(?! (?:want|prefer|'d like) you)), under no circumstances?,
        next time(?! (?:I|it|we)\b), as a (?:\w+ )?(?:rule|habit|policy|guideline|principle|default)(?! it\b),
        as a matter of \w+, rule of thumb, (?:standing|general|house|ground|golden|hard|team|new) (?:rule|instruction),
        unless (?:I (?:say|tell you|ask)|told|asked), in (?:every|all) (?:session|project|conversation)s?,
        make (?:it|that|this) a (?:habit|rule), a partir de ahora, de ahora en adelante, a partir de agora,
        désormais, dorénavant, à partir de maintenant, ab (?:jetzt|sofort), von (?:jetzt|nun) an, d'ora in poi"""
    )
    + r"\b"
)
_LASTING = pattern(LASTING, "从现在(?:开始|起)|以后(?:都|请|一律)|今后|今後は|これからは")

# What may stand before an order without changing it.
_COURTESY = pattern(
    r"^(?:(?:can|could|would|will) you|I(?:'d| would)? (?:want|need|like|expect) you to"
    r"|(?:make|be) sure (?:that )?(?:you|to)"
    r"|you (?:should|must|need to|have to|are to)|(?:remember|try|don'?t forget) to|we (?:should|must)"
    r"(?= always| never)"
    r"|it'?s (?:\w+ )?(?:important|vital|essential) (?:that you|to)|let'?s(?= always| never)|just) (?:please )?"
)
_FRAME = pattern(
    r"^((?:when|whenever|if|before|after|for|in|on|with|any ?time|every|each|generally)\b[^,]*(?=,)|by default"
    r"|in general),? (.+)"
)
_IS_ORDER = pattern(rf"^(?:{ORDER}|not|no)\b")
# "Always" or "never" before a bare verb. Before anything else they open a remark, such as "never seen that".
_ABSOLUTE = pattern(
    r"(?:^|[,:;–—] (?:so |but |and )?(?:please )?|\b(?:and|but) (?:please )?)(?:always|never(?:,? ever)?) "
    r"(?!(?:mind|the|an?|in|on|so|too|seen|been|heard|had|thought|knew|gonna|good|nice|fun|happy|got|saw|did|was|felt"
    r"|understood|again|have I|\w+(?<!e)ed|\w{3,}ing|\w+[^su]s)\b)[a-z]",
    rf"^(?:{NOT}|not) (?:you )?ever\b|^I {NOT} (?:ever want|want you (?:to )?ever)\b",
)
_EVERY_TIME = pattern(
    r"\b(?:every|each|any) ?time\b|\bat all times\b|\b(?:before|after|on|with) (?:every|each|any)\b|\bif you ever\b",
    r"\bwhenever (?!you(?:'re| are| want| like| can| get a))|\b(?:wherever|where|when) possible\b",
    r"\b(?:by default|in general|generally|permanently|for good|any ?more)\b|, (?:always|ever)\W*$",
    rf"^{NOT}\b.*\bwithout (?:asking|checking with|telling|my|approval|permission)\b|^"
    r"(?:ask|check with) me before \w+ing",
    r"^(?:use|prefer|avoid)\b.*\bnever\b",
)
_BREAKS_A_HABIT = pattern(r"^(?:stop|quit) (?!\w*thing)\w+ing (?!(?:and|now|for|on|it|the|my|at)\b)", r"^no more \w")
# An occasion that will come again: "when reviewing", "if a test fails", "in tests".
_RECURRING = pattern(
    r"^(?:when|before|after) (?:you(?:'re| are) )?\w+ing\b(?! (?:the|it)\b)|^(?:when|if) (?:an?|in doubt|something)\b",
    r"^(?:when|if) (?:you(?:'re| are) )?(?:unsure|not sure|uncertain)\b",
    r"^(?:when|before|after|if) (?:you|I) \w+ (?:(?:for|to|in) )?(?:an?|any\w*|new|something|\w+s)\b",
    rf"^(?:for|in|on|with) (?:(?!the|my)\S+ ){{0,2}}(?:{CRAFT}|anything|everything)\b",
)
_MANNER = pattern(rf"^(?:only )?(?:{MANNER}|{NOT}|not|no)\b")
# An order of manner about things in general: "use X for debugging", "keep commits small", "use X, not Y".
_IN_GENERAL = pattern(
    rf"\b(?:in|for|to|on) (?:(?!(?:the|my|an?|some)\b)\S+ )?{CRAFT}\b|\bfor (?!\w*thing)\w+ing\b(?! (?:the|it))",
    r"\bwhen \w+ing\b",
)
_OF_THINGS_IN_GENERAL = pattern(
    rf"^(?:keep|name|prefix|put|store|sign|pin|treat) (?:(?!some|an?\b)\S+ ){{0,2}}{CRAFT} \w",
    rf"^(?:write|format) (?:\S+ )?{CRAFT} (?:in|as|with|using|like|before|so)\b",
    rf"^(?:use|stick to|stick with|default to) (?!an?\b|port\b)\S+(?: \S+)?,? {RATHER} (?!an?\b|\d)\S",
    rf"^{NOT} use (?!an?\b)\S+(?: \S+)?[,;] use\b|^(?:prefer|favou?r) \w|^avoid (?!\w+ing\b)(?:\S+ )?\w+s\b",
)


def strength(sentence: str) -> Strength:
    if _LASTING.search(sentence):
        return Strength.EXPLICIT
    framed = _FRAME.match(sentence)
    frame, order = (framed[1], framed[2]) if framed else ("", sentence)
    order = _COURTESY.sub("", order.removeprefix("please "))
    if _ABSOLUTE.search(order):
        return Strength.STATED
    if not _IS_ORDER.match(order) or words.POINTING.search(sentence):
        return Strength.NONE
    if _EVERY_TIME.search(frame) or _BREAKS_A_HABIT.match(order):
        return Strength.STATED
    if _EVERY_TIME.search(order) and not _describes_a_feature(order):
        return Strength.STATED
    if _MANNER.match(order) and words.EVERYWHERE.search(sentence):
        return Strength.STATED if _PROJECT.search(sentence) else Strength.IMPLIED
    return Strength.IMPLIED if _RECURRING.match(frame) or _is_general_manner(order) else Strength.NONE


_PROJECT = pattern(words.PROJECT)
_FEATURE = pattern(rf"^(?:{words.CREATE}|fix|find|change|show|log|print|set) (?:an?|the|it)\b(?!.*\byou\b)")


def _describes_a_feature(order: str) -> bool:
    """ "Make the list refresh every time a row is saved" is one task, however often the list refreshes."""
    return bool(_FEATURE.match(order))


def _is_general_manner(order: str) -> bool:
    if not _MANNER.match(order) or order.lower().startswith("write a"):
        return False
    head = order.split(", ")[0]
    return bool(_IN_GENERAL.search(head) or (_OF_THINGS_IN_GENERAL.match(order) and not words.PARTICULAR.search(head)))
