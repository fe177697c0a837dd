"""Phrases with which a speaker says outright that something is meant to last."""

from holdtrue.english.lasting.words import NOT, ORDER, Strength, any_of, pattern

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
OPENS_A_RULE = rf"(?:{_ANYWHERE}|{_AT_THE_START})\b"
_LASTING = pattern(
    rf"\b{_ANYWHERE}\b|^{_AT_THE_START}\b",
    rf"^(?:{ORDER}|we|I|all|let'?s)\b.+(?<!keep)(?: (?:going|moving) forwards?| in future|, no exceptions)\W*$",
    rf"^(?:{NOT}|avoid|ask|remember to|make sure)\b.+ (?:in the future|next time)\W*$",
    "从现在(?:开始|起)|以后(?:都|请|一律)|今后|今後は|これからは",
)


def strength(sentence: str) -> Strength:
    return Strength.EXPLICIT if _LASTING.search(sentence) else Strength.NONE
