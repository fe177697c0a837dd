"""Orders that hold every time, as against orders for the task at hand."""

from holdtrue.english.lasting import words
from holdtrue.english.lasting.words import MANNER, NOT, ORDER, Strength, any_of, pattern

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
    rf"^(?!{words.CREATE}){ORDER}\b.* (?:and|but) (?:please )?(?:always|never) {ORDER}\b",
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
_FEATURE = pattern(rf"^(?:{words.CREATE}|fix|find|change|show|log|print|set) (?:an?|the|it)\b(?!.*\byou\b)")
_PROJECT = pattern(words.PROJECT)


def strength(sentence: str) -> Strength:
    framed = _FRAME.match(sentence)
    frame, order = (framed[1], framed[2]) if framed else ("", sentence)
    order = _COURTESY.sub("", order.removeprefix("please "))
    if _ABSOLUTE.search(order):
        return Strength.STATED
    if not _IS_ORDER.match(order) or words.POINTING.search(sentence):
        return Strength.NONE
    if _EVERY_TIME.search(frame) or _BREAKS_A_HABIT.match(order):
        return Strength.STATED
    if _EVERY_TIME.search(order) and not _FEATURE.match(order):
        return Strength.STATED
    for_the_project = _MANNER.match(order) and words.EVERYWHERE.search(sentence) and _PROJECT.search(sentence)
    return Strength.STATED if for_the_project else Strength.NONE
