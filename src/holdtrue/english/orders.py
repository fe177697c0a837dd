"""Whether a sentence is an order, and whether it forbids. Every feature uses these, so that they agree."""

import re
from collections.abc import Iterable, Iterator

from holdtrue.model.sentences import sentences

# Verbs that open an order, and are seldom the subject of a statement.
_VERBS = """add allow answer apply ask assume avoid be bump choose configure confirm consider create declare define
    delete disable edit enable ensure explain favor favour follow generate give go implement include keep leave let
    make mention prefer put raise rebase refactor regenerate remember remove rename replace reply respond rerun
    re-run send show skip stick stop take tell throw treat try use validate verify wait warn wrap write"""
# Verbs that are nouns as often: "test the parser" is an order, and "test coverage is low" is not.
_VERBS_OR_NOUNS = """back branch build call change check clean commit default deploy document export fix format
    handle import indent install limit link lint log mark merge mock move name open pass pin place prefix pull push
    read rebuild release restart return review run set sign sort squash start store tag target test update"""
_ALWAYS_VERBS, _MAYBE_VERBS = frozenset(_VERBS.split()), frozenset(_VERBS_OR_NOUNS.split())

_POLITE = r"\W*(?:(?:please|just|also|then|so|and|but|first|instead|from now on|going forward)\b,?\s+)*"
_FIRM = r"(?:always|never|only ever|do ?n[o']t|no(?!\s+(?:one|longer)\b))\s+\S"
# The time or place of an order may come first: "Before a release, run the smoke tests".
_SETTING = r"\W*(?:before|after|when|whenever|while|if|unless|for|in|on|to|with|by default)\b[^,]{0,160},\s+"
# A verb that shows the words before it to be a subject ...
_STATES = (
    r"(?:is|are|was|were|has|have|can|must|should|will|does|(?:take|live|happen|fail|need|come|use|run|require)s"
    r"|take|live|happen|fail|need|come|go|goes)(?:n't)?"
)
# ... unless one of these came first, and made them an object.
_OPENS_AN_OBJECT = r"(?:the|a|an|all|every|each|any|your|our|it|them|that|with|to|before|after|when|if|so|and|only)"
_SUBJECT = rf"(?:(?!{_OPENS_AN_OBJECT}\s)[\w/.-]+\s+){{0,3}}?{_STATES}\b"
# A plain "don't" forbids only as an order, or of "we": "the tests don't use it" is a fact.
_FORBIDS = (
    r"\b(?:never|avoid|must ?n[o']t|should ?n[o']t|may not|forbidden|prohibited|banned|not allowed|off.limits)\b"
    r"|(?:^\W*|[,:;] |\b(?:we|you|please|but|and|so) )(?:do ?n[o']t|no(?! (?:one|longer)\b)(?= \w))\b"
)
# How a memory warns of something that it doesn't forbid, and what it says is done to a file.
WARNS = (
    r"(?i)\b(?:before|careful|caution|beware|warning|watch out|danger\w*|risky|only|first|silently|irreversibl\w+"
    r"|(?:wipe|drop|delete|destroy|corrupt|break|lock|rewrite|overwrite|revert|lose)s|reverted|overwritten|lost)\b"
)
CONTRASTS = r", not |instead of|rather than"
CHANGING = r"(?i)\b(?:edit|chang|modif|touch|writ|delet|remov|regenerat|reformat|updat|renam|mov)\w*"
READING = r"(?i)\b(?:read|open|print|cat|look at)\b"
_DEMANDS = r"(?i)\b(?:always|must|only|required|requires?|mandatory|make sure)\b"
# Where a sentence turns from the constraint to its reason.
_REASON = r"[;:] |\(| [-—] |\b(?:because|since|so that|otherwise)\b"
EXAMPLES = r"(?i)\b(?:e\.g\.|such as|for example|like)\s(.+)"
# Words that nearly any constraint or request has, and that say nothing of its subject.
GENERIC = """never always avoid must mustn shouldn may forbidden prohibited banned allowed limits required mandatory
    make sure ever please use run add write get keep put let need want without unless instead first every directly
    repo repository project code file new user prefer"""
# Words that make no subject by themselves, as in "never change it".
VAGUE = "change edit modify touch update remove delete create skip forget try work fix check test need know think"
_OPENING_CHARS = 1_000  # of a memory: a constraint that matters is stated early


def is_order(sentence: str) -> bool:
    """Whether it tells its reader what to do or not to do, as "Use pnpm" and "Before a release, run the tests" do."""
    words = _plain(sentence)
    if words.endswith("?"):
        return False
    setting = re.match(_SETTING, words)
    return _opens_with_an_order(words) or bool(setting and _opens_with_an_order(words[setting.end() :]))


def forbids(sentence: str) -> bool:
    """Whether it rules something out, as an order ("Never edit it") or as a rule ("Edits are forbidden")."""
    return bool(re.search(_FORBIDS, _plain(sentence)))


def constraints(text: str, rules: Iterable[str]) -> Iterator[str]:
    """Each piece of a memory, or of its enforced rules, that forbids or demands something."""
    yield from (rule.partition(":")[2] for rule in rules)
    for sentence in sentences(text[:_OPENING_CHARS]):
        for statement in re.split(_REASON, sentence):
            for clause in dict.fromkeys([statement, *statement.split(", ")]):
                if forbids(clause) or re.search(_DEMANDS, clause):
                    yield clause


def _opens_with_an_order(words: str) -> bool:
    words = re.sub(_POLITE, "", words, count=1)
    if re.match(_FIRM, words):
        return True
    verb, _, rest = words.partition(" ")
    if verb in _MAYBE_VERBS:
        return bool(rest) and not re.match(_SUBJECT, rest)
    return verb in _ALWAYS_VERBS and bool(rest) and not re.match(r"(?:\w+ )?(?:is|are|was|were)\b", rest)


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().replace("’", "'").replace("**", "").split())
