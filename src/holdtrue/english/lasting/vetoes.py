"""Wording that rules a sentence out, whatever else it says."""

import re

from holdtrue.english.lasting import word_classes
from holdtrue.english.lasting.word_classes import any_of, pattern

QUESTION = pattern(
    r"[?？][\s!)]*$",
    r"^(?:what|why|how|which|who|where|is|are|does|did|should(?! be\b)|shall|any idea)(?:'s)?\b",
    r"^(?:do|can|could|would|will|have) (?:we|I)\b|^do you\b",
)
POLITE_ORDER = pattern(
    r"^(?:(?:from now on|going forward|in (?:the )?future),? )(?:can|could|would|will) you\b",
    r"^(?:can|could|would|will) you (?:please )?(?:(?:always|never|remember that|keep in mind|stop \w+ing)\b(?!-)"
    r"|.*\b(?:from now on|going forward|in future)\b)",
)
UNDECIDED = pattern(
    r"\b(?:what if|maybe|perhaps|suppose|supposing|imagine|hypothetical\w*|I wonder|wondering|in an ideal world|ideally"
    r"|might|we could|(?<!you're )(?<!if )not (?:yet )?(?:sure|convinced|decided)|leaning|thinking (?:about|of)"
    r"|considering|tempted|I wish|would be (?:nice|good|great|cool)|(?:one|another) (?:option|idea)|probably"
    r"|haven'?t (?:yet )?(?:decided|agreed|chosen)|one day|some ?day|just kidding|jk|lol|haha)\b"
    r"|, I (?:think|guess)\W*$",
    r"^if (?:we|I)\b.*(?:\bwould\b|'d\b|\bcould\b)|^(?:(?:let'?s )?say we|could be|pretend|assuming|in theory)\b",
)
_PEOPLE = any_of(
    """colleagues?, co-?workers?, teammates?, manager, boss, friends?, contractors?, reviewers?, interns?, lead, cto,
    maintainers?, authors?, folks, people, guys?, devs, developers, wife, husband, partner, brother, sister, teacher"""
)
SOMEONE_ELSE = pattern(
    rf"^(?:my|our|the|a|an|some|most|many|other|one of (?:my|our|the)) (?:\w+ )?{_PEOPLE}\b",
    r"^(?:he|she|they|people|everyone else|someone|somebody|others|apparently|according to|(?:most|many|some) \w+)\b",
    r"\b(?:(?:last|old|previous|former) (?:job|team|company|place|employer|project)|other teams?|(?:I|we) used to)\b",
    r"^(?!(?:I|we|always|never|don'?t|do|when|whenever|if|unless|from|going)\b)(?:[\w'.-]+ ){1,5}"
    r"(?:says|said|thinks|told|claims|suggest(?:s|ed)|recommends|insists|believes|argues|wants)\b",
    r"^I (?:read|heard|saw|was told)\b(?: \w+)? that\b|^(?:in|at) (?-i:[A-Z])\w+,? (?:they|people|\w+s are)\b",
)
_THIS_WORK = (
    r"(?:this|the current) (?:one|task|session|conversation|chat|pr|change|run|ticket|fix|refactor|branch|demo)"
)
FOR_THIS_WORK = pattern(
    rf"\b(?:for|in|during|on) (?:the rest of )?{_THIS_WORK}\b",
    r"\b(?:for now|for the moment|for the time being|just this once|this time|for today)\b",
)
# A limit in time or place.
PASSING = pattern(
    FOR_THIS_WORK.pattern,
    r"\bwhile \w+ing this\b",
    r"\b(?:in|for) this (?:file|function|method|class|script|test|loop|case|commit|diff|patch|page|job)\b",
    r"(?<!from )\b(?:today|tonight|tomorrow|this (?:afternoon|evening|week(?:end)?|sprint)|next week|right now)\b"
    r"(?!,? (?:we|I)(?:'ve)? (?:decided|agreed|chose|settled))(?!.*\band we\b)",
    r"\b(?:temporar(?:il)?y|at the moment|not now|end of (?:the )?(?:day|week)"
    r"|(?:until|till) (?:\d|lunch|\w+day\b|then))",
    r"\bin (?:an?|a few|\d+|five|ten|twenty) (?:min|minutes?|hours?|bit|sec)\W*$",
    r"\b(?:demo|meeting|call|standup|stand-up|lunch) (?:is |starts )?(?:at|in|to|until) \d",
)
# A moment in the present work, unless the sentence says that it comes round again: "always test when you're done".
A_MOMENT = pattern(
    r"\b(?:(?:until|till) I\b(?! say)|while (?:I|we|you)(?:'m|'re)? (?:debug|test|work|do|fix)\w*|yet\W*$"
    r"|when you(?:'re| are) (?:done|finished)|I (?:already|just) \w+ed|after (?:your|the) (?:change|fix))"
)
# A report of what happened, or a complaint.
ANECDOTE = pattern(
    r"\b(?:and|but) (?:now |then )?(?:it|that|the \w+(?: \w+)?|everything|nothing) "
    r"(?:is |still |just )?(?:crash|fail|broke|went|stopp|hang|hung|didn|doesn|comes|happen)",
    r"\b(?:that'?s|which is|here'?s) the (?:bug|problem|issue)\b|\bthat explains\b|\bwhich (?:seems|looks) "
    r"(?:wrong|odd)",
    r"\bI (?:hate|love|like) (?:mondays?|fridays?|computers|everything|to think|when (?:that|this) happens)\b",
)
# It makes sense only beside what came before: "never do that again".
HOLLOW = pattern(
    r"^(?:[^,]{0,16}, )?[^,]*\b(?:do|use) (?:it|that|this|the same)"
    r"(?: again| way| like th(?:is|at)| th(?:is|at) way)?\W*$",
    r"^(?:it|that|this) (?:didn't|did not|wasn't|worked|failed|broke)\b",
)

# Words before a colon which say that the rest is someone else's, or material to work on.
INTRODUCES_A_PASTE = re.compile(
    r"""\b(?:says?|said|wrote|writes|reads|replied|commented|printed|prints|summari[sz]e|translate|proofread|rewrite
    |rephrase|reword|explain|pasted?|pasting|(?:found|got)\sthis|copied\sfrom
    |(?:add|append|insert|put|write|review|check|fix|edit|read)\s(?:this|these|the\sfollowing)
    |(?:the|this|an?|my|his|her|their)\s(?:\w+\s)?(?:output|logs?|error|trace|message|quote|excerpt|e-?mail|ticket
    |issue|readme|docs?|article|thread|transcript|snippet|prompt|text|file|comment|guide))\b[^:.!?\n]{0,60}:(?:\s|$)""",
    re.I | re.X,
)
ADDRESSES_THE_AGENT = re.compile(r"\b(?:remember|from now on|going forward|always|never|rules?|I said)\b", re.I)

_ASKS = r"^(?:now |next,? |first,? |(?:can|could) you (?:please )?|let'?s |help me |I (?:want|need) you to )?"
SPECIFIES = pattern(
    rf"{_ASKS}{word_classes.CREATE}\b|^(?:I (?:want|need)|I'd like|we need) an?\b|^you are an?\b|^you are \w+ing\b",
    r"^(?:(?:your |the )?(?:task|goal)|requirements|acceptance criteria|spec|constraints)\b",
)
SETS_A_TASK = pattern(rf"{_ASKS}{word_classes.WORK}\b")
# In the specification of something new, only a rule about the way of working outlasts it.
WAY_OF_WORKING = pattern(
    rf"\b(?:{word_classes.CRAFT}|{word_classes.PROJECT}|I|we|me|use|commit|push|run|ask|merge|deploy)\b"
)
