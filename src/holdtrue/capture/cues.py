"""The wording that marks a sentence as lasting, and the wording that rules it out."""

import re
from dataclasses import dataclass
from enum import IntEnum

from holdtrue.capture.words import ACT, ARTEFACTS, EVERYWHERE, PEOPLE, POINTING, PROJECT, WORK, any_of, pattern


class Strength(IntEnum):
    IMPLIED = 1  # it reads like a convention, unless the turn is specifying a task
    STATED = 2  # a rule, taste or choice, unless it points at something on the screen
    EXPLICIT = 3  # the speaker says that it is meant to last


@dataclass(frozen=True, slots=True)
class Cue:
    type: str
    strength: Strength
    wording: re.Pattern[str]


_ADVERBS = r"(?:(?:\w+ly|also|just|still|much|always|do|all|now|kind of|tend to|very much|even) ){0,2}"
_WE = r"(?:we|I|the team|our team)(?:'ve| have| has|'re| are|'m| am)?"
_NOT = r"(?:don'?t|do not)"
_MUST = r"(?:must|should(?:n'?t)?|needs?|ha(?:s|ve) to|requires?|(?:is|are) (?:required|to be)|may not|can ?not)"
_RATHER = r"(?:instead of|rather than|over|in favou?r of|, not)"

# "Remember that ...": what follows is the memory. "Remember to" is an order, and "remember when" a reminiscence.
ASKS_TO_REMEMBER = pattern(
    r"^(?:(?:can|could|would|will) you (?:please )?|I(?:'d| would)? (?:want|need|like) you to |just |do )?"
    + any_of(
        rf"""remember(?! (?:to|when|how|what|why|where|me)\b), {_NOT} forget(?= that|:|.\s(?:the|we|our|I)\b| we| I\b),
        (?:keep|bear) in mind, (?:make|take) a note(?: of)?, note (?:for later|for next time|to self|this down|down),
        (?:save|store|note|memori[sz]e) this(?: (?:to|in|as a) memory| for later)?(?=:), (?:fyi )?for future reference,
        for the record, (?:it's )?worth (?:remembering|knowing), (?:fyi|heads up) for (?:next time|the future|later),
        (?:one |another |some)thing to (?:remember|keep in mind|know)(?: is)?, you should know(?= that)"""
    )
    + r"\b(?: this(?=:| for))?(?: for (?:the future|later|next time))?[\s,:-]*(?:that\b)?\s*"
)
LASTING = (
    r"\b"
    + any_of(
        """from now on, from here on(?: out)?, from this point (?:on|forward), from today on(?:wards?)?, henceforth,
        (?:going|moving) forward, (?:in|for) (?:the )?future(?! (?:we|I|it) (?:might|may|could)), next time,
        (?:in|for) (?:all )?future \\w+, as a (?:general |standing )?(?:rule|habit|policy), rule of thumb,
        (?:standing|general|house|ground|golden|hard|team) rule, under no circumstances?, no exceptions, ever again,
        unless I (?:say|tell you|ask)(?: otherwise)?, (?:in )?every (?:session|project|conversation),
        make (?:it|that|this) a (?:habit|rule)"""
    )
    + r"\b"
)
_OCCASION = r"(?:whenever|(?:any|every|each) ?time|(?:before|after|on|for|with|in) (?:every|each|any)|if you ever)"
_TASTE = any_of(
    f"""prefer, favou?r, like, love, hate, dislike, avoid, can'?t stand, {_NOT} (?:really )?(?:like|care for),
    'd (?:much |always )?(?:rather|choose|pick|take)"""
)
_CHOSE = any_of(
    """decided(?! too| whether| what| which| yet), agreed (?:\\w+ ){0,5}?(?:to|on|that), settled on, chose, chosen,
    opted (?:for|to|against), picked, adopted, adopting, standardi[sz](?:ed|ing) on, ruled out, committed to,
    (?:went|gone|going) with, sticking (?:with|to), staying (?:on|with), landed on, deprecated, deprecating"""
)
_MOVED = r"(?:switch|mov|migrat|replac|dropp|ditch|retir|abandon|phas)(?:ed|ing)"

CUES = (
    Cue("preference", Strength.EXPLICIT, pattern(LASTING)),
    Cue(
        "decision",
        Strength.STATED,
        pattern(
            rf"\b{_WE} {_ADVERBS}{_CHOSE}\b",
            rf"\b(?:we|the team)(?:'ve| have|'re| are)? {_ADVERBS}{_MOVED} "
            r"(?:from|to|off|over|away|out|support|\S+ (?:\w+ )?(?:with|for|from|to|in favou?r))\b",
            r"^(?:(?:final |the |our |my )?(?:decision|verdict)|final call|decided|(?:it's|that's) (?:settled|decided))"
            r"(?: is| was| made)?\b[:,]? \w",
            r"\blet'?s (?:go with|stick (?:with|to)|standardi[sz]e|adopt|settle on|commit to|stay (?:on|with))\b",
            rf"\blet'?s (?:use|switch to|move to|keep|drop)\b.*(?:{_RATHER}|{EVERYWHERE}|\b(?:for|as) (?!now|a\b)\w)",
            r"\bwe(?:'ll| will|(?:'re| are) (?:going to|gonna)) (?:be )?"
            r"(?:us(?:e|ing)|go with|stay (?:on|with)|stick|standardi[sz]e|adopt|host|store|support|target|keep)\b",
            r"\bwe(?: won'?t| will not|(?:'re| are) not(?: going to)?) (?:be )?(?:us(?:e|ing)|support|adopt|maintain)",
            r"\bwe (?:no longer|stopped) (?:us|support|maintain|ship|allow|run)\w*",
            r"^[\w.+#-]+(?: [\w.+#-]+)? it is\b(?:[.,!]|$| then| for)",
        ),
    ),
    Cue(
        "preference",
        Strength.STATED,
        pattern(
            # Orders that hold every time.
            r"(?:^|[,:;] (?:so |but |and )?(?:please )?|\b(?:can|could|would) you (?:please )?)"
            r"(?:always|never(?: ever)?) (?!mind|the\b|an?\b|seen|been|heard|had|thought|knew|gonna|going|again\W*$"
            r"|\w+(?<!e)ed\b|\w{3,}ing\b|\w+[^su]s\b|good|nice|fun|happy|got|saw)[a-z]",
            r"\b(?:make sure|ensure|be sure|remember|try|important|want you|need you|like you) "
            r"(?:that )?(?:you |we |to )(?:always|never)\b",
            rf"\byou (?:should|must|need to|have to|are to) (?:always|never)\b|\b{_NOT} (?:want you to )?ever\b",
            rf"\b{_NOT}\b.*(?:\banymore|\bany more|, ever)\b",
            rf"^{_OCCASION}\b(?:[^,]*, (?:please |also |you (?:should|must) )?{ACT}\b| you\b|.* please )",
            rf"^(?:by default|in general|generally|as a default),? (?:please )?(?:{ACT}|we|I)\b",
            rf"^{ACT}\b.*(?:\bby default$|\b(?:every|each) time\b|\bat all times\b"
            r"|, always\b|\bwhe(?:n|r)ever (?:you|poss))",
            r"^(?:stop|quit) (?!\w*thing)\w+ing\b(?! (?:and|now|for|on|it)\b)",
            # The speaker's taste and habits.
            rf"\b(?:I|we) ?{_ADVERBS}{_TASTE} (?!it\W*$|it,|that\b|how\b|where\b|what\b"
            r"|the (?:look|sound|idea)|you\b(?! \w))\S",
            r"\bI(?:'m| am) (?:not )?(?:really )?an? (?:big |huge )?fan of\b",
            r"\bmy (?:\w+ )?(?:preference|preferred|go-to|favou?rite|default|usual)\b.* (?:is|are)\b",
            r"\bI (?:always|never|usually|generally|normally|only ever) (?:want|use|write|work|expect|need|commit)\b",
            r"\bI (?:want|expect|need)\b.*\b(?:always|every time)\W*$|\bworks? (?:better|best) for me\b",
            r"^(?:call me (?!when|if|back)|my (?:name|editor|shell|ide|terminal|os|time ?zone|pronouns) (?:is|are)\b)",
            # The team's conventions.
            r"\bwe (?:always|never|only ever) (?!got|had|did|made|saw|found|wrote|ran|seem|end|get|forget|\w+ed\b)\w",
            r"\b(?:our|the team'?s?|house|team|project|company|the) (?:\w+ )?(?:convention|policy|rule|standard|style)"
            r"(?: here)?(?: is\b|:)|^(?:convention|policy|rule|preference):",
            r"\b(?:that'?s|it'?s|is) (?:our|the team'?s?|team|company|house) (?:convention|policy|standard|style)\b",
            rf"^(?:in|for|on) {PROJECT},? (?:we|I|always|never|use|all|every|no|{_NOT})\b|\b{PROJECT} (?:only )?uses\b",
            rf"^(?:{_NOT}|no|avoid|only|use|prefer|keep|stick|we)\b.*\b(?:in|for|on|across) {PROJECT}\b",
            r"\b(?:is|are) (?:off[- ]limits|forbidden|banned|prohibited|mandatory)\b",
        ),
    ),
    Cue(
        "preference",
        Strength.IMPLIED,
        pattern(
            # A norm about a class of things, not about "the" thing at hand.
            rf"^(?!the |my |it |a |an )(?:[\w/.-]+ ){{0,3}}{ARTEFACTS}\b(?: [\w/.'-]+){{0,5}}? "
            rf"(?:{_MUST}|go(?:es)? (?:in|under|through|into)|belongs?|lives? (?:in|next|under|beside)|follows?"
            r"|(?:is|are) (?:always|never) (?!fail|slow|empty|null|wrong|broken|called|red)|use\b)",
            rf"^(?:any|every)thing (?:that|which|under|in|touching)\b.*\b(?:{_MUST}|goes)\b",
            r"^(?!the |my |it )\w+ (?:is|are) (?:always|never) (?:stored|represented|written|kept|named|passed|sent)\b",
            r"^(?!the |my |it |a |an )(?:[\w/.-]+ ){1,4}(?:must|should) (?:always|never)\b",
            rf"^(?:when|before|after) (?:you(?:'re| are)? )?\w+ (?:an? |any |new )?(?:\w+ )?"
            rf"{ARTEFACTS}\b[^,]*, {ACT}\b",
            rf"^(?:use|prefer|avoid|{_NOT}|no|only|write|keep|put|name)\b.*{EVERYWHERE}",
            rf"^{_NOT}\b.*\bwithout (?:asking|checking with|telling|my)\b|^(?:ask|check with) me before\b",
            r"^(?:prefer|favou?r) \w|^avoid (?!\w+ing\b)\w|^only (?:ever )?use\b.*\bnever\b",
            rf"\bwe (?:only |all )?(?:use|write|follow|deploy|squash|name|keep|require"
            rf"|{_NOT} (?:use|allow|do|mock|write))\b",
            r"^I (?:mostly |mainly |only )?(?:use|work (?:on|in|with)|develop on|code in)\b(?! (?:the|it|that)\b)",
        ),
    ),
)

QUESTION = pattern(
    r"\?[\s!)]*$",
    r"^(?:what|why|how|which|who|where|is|are|does|did|should|shall|any idea)(?:'s)?\b",
    r"^(?:do|can|could|would|will|have) (?:we|I)\b|^do you\b",
)
POLITE_ORDER = pattern(r"^(?:can|could|would|will) you (?:please )?(?:always|never|remember|keep in mind)\b(?!-)")
UNDECIDED = pattern(
    r"\b(?:what if|maybe|perhaps|suppose|supposing|imagine|hypothetical\w*|I wonder|wondering|in an ideal world|ideally"
    r"|might|we could|not (?:yet )?(?:sure|convinced|decided)|leaning|thinking (?:about|of)|considering|tempted|I wish"
    r"|would be (?:nice|good|great|cool)|(?:one|another) (?:option|idea)|haven'?t (?:yet )?(?:decided|agreed|chosen)"
    r"|probably|let'?s say|just kidding|jk|lol|haha)\b",
    r"^if (?:we|I)\b.*(?:\bwould\b|'d\b|\bcould\b)",
)
SOMEONE_ELSE = pattern(
    rf"^(?:(?:my|our|the|a|an|some|most|many|other|one of (?:my|our|the)) )(?:\w+ )?{PEOPLE}\b",
    r"^(?:he|she|they|people|everyone|everybody|nobody|someone|somebody|others|apparently|according to)\b",
    r"\b(?:(?:last|old|previous|former) (?:job|team|company|place|employer|project)|other teams?|used to)\b",
    r"^(?!(?:I|we|always|never|don'?t|do|when|if|unless)\b)(?:[\w'.-]+ ){1,5}"
    r"(?:says?|said|thinks?|told|claims?|suggest(?:s|ed)|recommends?|insists?|believes?|argues?)\b",
)
# A limit in time or to the work at hand.
_THIS_WORK = (
    r"(?:this|the current) (?:one|task|session|conversation|chat|pr|change|run|ticket|fix|refactor|branch|demo)"
)
FOR_THIS_WORK = pattern(
    rf"\b(?:for|in|during|on) {_THIS_WORK}\b|\b(?:for now|for the moment|for the time being|just this once|this time)\b"
)
PASSING = pattern(
    FOR_THIS_WORK.pattern,
    r"(?<!from )\b(?:today|tonight|tomorrow|this (?:afternoon|evening|week(?:end)?|sprint)|next week|right now)\b",
    r"\b(?:temporar(?:il)?y|at the moment|end of (?:the )?(?:day|week)|(?:until|till) (?:\d|I\b|lunch|\w+day\b|then)"
    r"|while (?:I|we|you)(?:'m|'re)? (?:debug|test|work|do|fix)\w*|when you(?:'re| are) (?:done|finished)|yet\W*$)",
    r"\b(?:demo|meeting|call|standup|stand-up|lunch) (?:is |starts )?(?:at|in|to|until) \d",
)
# A report of what happened, or of a failing of the speaker's own.
ANECDOTE = pattern(
    r"\b(?:and|but) (?:now |then )?(?:it|that|the \w+(?: \w+)?|everything|nothing) "
    r"(?:is |still |just )?(?:crash|fail|broke|went|work|stopp|hang|hung|didn|doesn)",
    r"\b(?:that'?s|which is|here'?s) the (?:bug|problem|issue)\b|\bthat explains\b",
    r"\bI (?:hate|love|like) (?:mondays?|fridays?|my (?:life|job)|computers|everything|when (?:that|this) happens)\b",
)
POINTS_AT_THE_SCREEN = pattern(
    POINTING, r"\b(?:go(?:ing)? with|use|prefer|like|keep|do) (?:it|that|them|both)\b(?! when)"
)
SETS_A_TASK = pattern(
    rf"^(?:now |next,? |first,? |(?:can|could) you (?:please )?|let'?s |help me |I (?:want|need) you to )?{WORK}\b",
    r"^(?:I (?:want|need)|I'd like|we need) (?:an?|the|to)\b|^you are\b|^(?:your |the )?(?:task|goal)\b",
    r"^(?:requirements|acceptance criteria|spec|constraints)\b",
)
ABOUT_THE_PROJECT = pattern(rf"\b(?:{PROJECT}|we|our)\b|(?<!from )\bhere\b")
