"""How a person sets an agent right, and what shows whether the correction reaches beyond the task at hand."""

from holdtrue.learning.wording.words import CRAFT, NOT, PROJECT, any_of, pattern

# The person says that they have said it before.
_TOLD = r"(?:told you|said|asked(?: you)?|mentioned|explained)"
SAID_BEFORE = pattern(
    rf"(?:^|(?<=[,.:;!?-] )|\b(?:like|as|but|and) )I(?:'?ve)? (?:already |just )?{_TOLD}\b"
    r"(?: (?:this|that|it|so|for this)\b)?"
    r"(?: (?:before|already|earlier|yesterday|twice|last \w+|the other day|(?:\w+|a few) times))*",
    r"\b(?:I keep (?:telling you|saying|asking)|we(?:'?ve)? (?:been over|talked about|went over|discussed))"
    r"(?: (?:for )?(?:this|that|it)\b)?(?: before| already)?",
    r"\bhow many (?:more )?times(?: do I have to \w+(?: you| it| this)?)?",
    r"\b(?:for )?(?:the )?(?:second|third|fourth|fifth|[2-9](?:nd|rd|th)|\w+teenth|hundredth) time\b(?: now)?",
    r"\bsame (?:\w+ )?as (?:last \w+|before|yesterday)",
)
# "Again" is a complaint, unless it asks for another try or reports that something still fails.
AGAIN = pattern(r"\bagain\b|\byou (?:keep|always|still)\b|\bevery (?:single )?time\b")
ASKS_FOR_ANOTHER_TRY = pattern(
    r"(?:^|[,.] |\b(?:and|then|you|now|just|please|pls) )(?:re-?)?"
    r"(?:try|run|do|check|look|read|test|build|start|push|deploy|send|show|explain|say|go)\b[^,.]*\bagain\b"
)
REPORTS_A_FAULT = pattern(
    r"\b(?:did|does|is|are|wo|ca|do)n'?t (?:\w+ )?(?:work|compile|build|load|start|pass|help|show|sound|look|seem)\w*",
    r"\b(?:fail(?:s|ed|ing)|brok(?:e|en)|crash(?:es|ed|ing)|hangs|flak(?:y|ed)|timed out|same error|not working"
    r"|(?:is|are|it'?s) (?:\w+ )?(?:down|red|slow|wrong|off|missing|empty)|(?<!you )(?<!you're )(?<!youre )still)\b",
)
# It tells the agent what it did: "you used %v", "why is there a print".
COMPLAINS = pattern(
    r"\byou(?:'?ve|'?re| are| have)? (?:just |also |still )?"
    r"(?:\w+ed|\w+ing|did(?:n'?t)?|put|left|wrote|made|ran|forgot|keep|went|set|hard-?coded)\b",
    r"\bI (?:didn'?t|did not|never) (?:ask|say|tell|want)",
    r"^(?:why|where(?:'?s| is| are)|I see|there(?:'?s| is| are)|another|wrong|what'?s with)\b",
    r"^(?:\w+ ){0,3}too (?!late)\w+",
)
UNDOES = pattern(r"^(?:remove|drop|delete|strip|lose|get rid of|take\b.*\b(?:out|off))\b")
_CLAUSE = r"(?:^|[,:;] |\b(?:and|but|so|please|pls|just|you|we|I) )"
_DID = r"(?:mind|seen|saw|knew|got|had|would|understood|thought|seems?|get|forget|\w+ed)\b"  # a remark, not a rule
FORBIDS = pattern(
    rf"^(?:no|nope|not)\b|[,.] (?:no|not) \w|{_CLAUSE}(?:{NOT}|never(?! {_DID})|(?:stop|quit) \w+ing|avoid|no more)\b",
    r"\byou (?:can|should|must)(?:n?'?t| ?not)\b",
)
PRESCRIBES = pattern(
    rf"{_CLAUSE}(?:always |only )?(?:use|prefer)\b|^(?:keep|stick)\b|{_CLAUSE}always (?!{_DID})\w",
    r"\w,? (?:please|pls|plz)(?:[,.!]|$)|\b(?:instead|rather than)\b|\w not \w",
    r"\b(?:should|must|needs?|ha(?:s|ve) to|go(?:es)? (?:in|to|through|under)|belongs?|lives? in)\b",
)
# It speaks of the way things are done, and not of this piece of work.
OF_THE_WAY_HERE = pattern(
    rf"\bwe (?:{NOT} |only |always |never |all )?(?:use|do|write|keep|put|prefer|name|call|follow)\b"
    r"(?! (?:a lot|it)\b)",
    rf"\b(?:(?:in|across) {PROJECT}|(?:around|in) here|everywhere|anywhere|the rest of the|convention|house style)\b",
    rf"\b(?:the whole (?:repo|suite|code\w*)|in this code|in {CRAFT}|^never|^always)\b|\w here(?:[,.]| \w)",
    rf"(?:^|[,:;] )(?:\w+ )?{CRAFT} (?:go|live|belong|need|must|should|get|stay|use)\b",
)
_THIS_PIECE = any_of(
    r"""I meant?, the other, other one, (?:that|this) one, not (?:that|there|it|the|what), wrong (?:file|one|place),
    (?:make|set|change) it, put it, you (?:missed|forgot), actually, sorry, \d+ not \d+, not \d+,
    that'?s (?:not|wrong), never mind, the existing, as (?:it is|they are), for this \w+"""
)
OF_THIS_PIECE = pattern(
    rf"\b{_THIS_PIECE}\b",
    r"^(?:no,? )?(?:the|each|all the|this) \w+(?: \w+){0,2} (?:should|must|is|are|needs?)\b",
    rf"^{NOT} (?:run|delete|remove|change|touch|revert|skip|worry|bother) (?:the|that|it|any\w*|about)\b",
)
# What comes straight after or before these words is the thing asked for, or objected to.
FOCUS = pattern(
    rf"\b(?:no|not|never|{NOT}|stop|quit|avoid|use[ds]?|using|instead of|rather than|only|with the|stick (?:to|with)"
    r"|go(?:es)? (?:in|to)|target|be|keep|why an?|an?other)\b,? "
    r"(?P<after>(?:(?:an?|the|use|using|want|do) )*[^\s,]+(?: [^\s,]+)?)",
    r"(?P<before>(?:[^\s,]+ ){0,2}[^\s,]+),? (?:again|please|pls|plz|instead|not)\b",
)
