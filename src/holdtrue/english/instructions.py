"""The English of instruction files: what leans on the sentence before, and whether a list's items stand alone."""

import re
from collections.abc import Callable, Sequence

from holdtrue.english.orders import forbids, is_order
from holdtrue.model.sentences import sentences

GOES_ON = re.compile(
    r"\W*(?:It|That|They|Otherwise|Then|Instead|Or|But|However|Except(?:ion)?|Additionally|Similarly|For example"
    r"|(?:Examples?|Why|Reason|Rationale|Good|Bad|Correct|Incorrect|Wrong)(?=\W*:)"
    r"|This(?! (?:repo|project|codebase|app)))\b"
)
POINTS_BACK = re.compile(r"\b(?:it|its|this|that|them|these|those|instead|one|there|also|then|too|again)\b", re.I)
FIRM = re.compile(r"\W*(?:always|never|do not|don[’']t|avoid|prefer|use|keep)\b", re.I)
# Without such a lead-in, an item would lose its condition, or say the opposite.
QUALIFIES = re.compile(r"\b(?:when|whenever|before|after|if|unless|only|not|never|avoid|don[’']t|without)\b", re.I)
ANNOUNCES_STEPS = re.compile(r"\b(?:steps|in (?:this )?order|as follows)\b", re.I)
UNFINISHED = re.compile(r"(?:[,;:]\**|\b(?:and|or|but|so|then|to|the|an?|of|in|on|with|for|you|must|should))$")
# A heading made only of these says nothing about what stands under it.
_GENERAL_WORDS = """a additional agent agents ai and assistant basic best claude code coding common context convention
    conventions core critical description dev development for gemini general guidance guide guideline guidelines
    important instruction instructions key local md memory misc my notes other our overview patterns practices
    preferences principles project quick reference repo repository rule rules standards summary the this tips to"""
GENERAL = frozenset(_GENERAL_WORDS.split())
NAMES_THE_FILE = re.compile(r"\.md\b|\b(?:agents?|claude|gemini|copilot|instructions)\b", re.I)
BOILERPLATE = re.compile(
    r"this (?:(?:file|document|guide) (?:provides|contains|gives|describes|outlines)|is (?:a|the) list of)"
    r"(?: \w+){0,2}? (?:guidance|guidelines|instructions|information|context|practices|rules)\b"
    r"[^.:;]*?(?:\.\w[^.:;]*?)*(?:\. follow (?:them|these)\b[^.]*)?\.?$",
    re.I,
)

# Headings that say which kind of list follows.
_OVER_RULES = re.compile(
    r"\b(?:rules|guidelines|conventions|principles|preferences|standards|style|practices|gotchas|pitfalls|don[’']?ts"
    r"|do not|never|always|avoid)\b",
    re.I,
)
_OVER_REFERENCE = re.compile(
    r"\b(?:features?|capabilities|functionality|structure|layout|stack|commands|scripts|endpoints|components"
    r"|dependencies|director(?:y|ies)|folders|files|variables|glossary|checklist|steps|roadmap|ideas)\b",
    re.I,
)
_OVER_STEPS = re.compile(r"\b(?:steps|process|procedure|workflow|flow|phases|pipeline|setup|how to)\b", re.I)
# The name that opens an entry: "**Frontend**: React", "`src/` - the code", "Auth: JWT".
_NAME = re.compile(r"(?:\*\*[^*\n]+:\*\*|(?:\*\*[^*\n]+\*\*|(?:`[^`\n]+`[ /,]*)+|[^:.`\n]{1,32}?) ?(?::| [-–—→=]+>?)) ")
_OBLIGES = re.compile(r"\b(?:must|should|always|has to|have to|needs? to|only)\b", re.I)
# A verb that makes a statement of the words around it: a common one, or any in the third person before its object.
_STATES = re.compile(
    r"\S (?:(?:is|are|was|were|has|have|can|will|may|does|do)(?:n[’']t|not)?|(?:use|live|need|run|go|require|come"
    r"|take|happen|ship|own|expire|return|stay)s?|goes) \S|^(?:We|I|You|The|Our|All|Every|Each) \S+ \S+ \S"
    r"|^(?:\S+ ){1,3}[a-z]+[^s\W]s (?:the|an?|on|in|at|to|every)\b"
)
# "`make lint` checks the style", with no condition or reason after it.
_GLOSSED_COMMAND = re.compile(r"\**`[^`\n]+ [^`\n]+`\**(?: [^\s,;]+){1,8}")
_A_SENTENCE_WORDS, _A_LIST = 5, 3


def are_unordered(items: Sequence[str], heading: str) -> bool:
    """Whether a numbered list holds rules or topics, whose order doesn't matter, rather than steps."""
    are_topics = all(map(_is_a_topic, items)) and not _OVER_STEPS.search(heading)
    return bool(_OVER_RULES.search(heading)) or _share(items, _is_firm) > 0.5 or are_topics


def are_named(items: Sequence[str]) -> bool:
    """Whether each item names a thing and describes it, so that their numbers only count them."""
    return all(is_entry(item) and not is_order(item.replace("**", "")) and item[0] == "*" for item in items)


def stand_alone(items: Sequence[str], heading: str) -> bool:
    """Whether most of the bullets say something without the others."""
    if _share(items, _is_firm) >= 0.5:
        return True
    if _OVER_RULES.search(heading):
        return _share(items, is_entry) <= 0.5
    is_of_commands = len(items) >= _A_LIST and all(map(_GLOSSED_COMMAND.fullmatch, items))
    return not (_OVER_REFERENCE.search(heading) or is_of_commands) and _share(items, _is_claim) >= 0.5


def _share(items: Sequence[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, items)) / len(items)


def _is_a_topic(item: str) -> bool:
    """A few words that serve as the heading of a nested list."""
    label, _, nested = item.partition("\n")
    return nested.lstrip().startswith(("- ", "* ")) and len(label.split()) < _A_SENTENCE_WORDS and not is_order(label)


def _is_firm(item: str) -> bool:
    opening = item.partition("\n")[0]
    return forbids(opening) or bool(re.search(r"\b(?:must|always|prefer)\b", opening, re.I))


def is_entry(item: str) -> bool:
    """A name and what it stands for, as in a table of two columns; or a name alone."""
    return bool(_NAME.match(item) or len(item.split()) == 1) and not _is_claim(item)


def _is_claim(item: str) -> bool:
    opening = item.partition("\n")[0]
    name = _NAME.match(opening)
    said = opening[name.end() :] if name else opening
    # Both "`make test` - run the tests" and "Run the tests: `make test`" describe a command, and order nothing.
    if name and "`" in (opening[0], said[:1]):
        return _is_firm(opening)
    if name and is_order(name[0].rstrip(": ")):
        return True
    if _is_firm(said) or _OBLIGES.search(said) or any(map(is_order, sentences(said))):
        return True
    ends_as_a_sentence = said.endswith("。") or (said.endswith((".", "!")) and len(said.split()) >= _A_SENTENCE_WORDS)
    return ends_as_a_sentence or (not name and bool(_STATES.search(said)))
