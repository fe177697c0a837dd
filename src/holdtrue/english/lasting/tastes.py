"""What the speaker likes, and how they work."""

from holdtrue.english.lasting import words
from holdtrue.english.lasting.words import ADVERBS, CLAUSE, NOT, Strength, any_of, pattern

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


def strength(sentence: str) -> Strength:
    return Strength.STATED if _TASTE.search(sentence) and not words.POINTING.search(sentence) else Strength.NONE
