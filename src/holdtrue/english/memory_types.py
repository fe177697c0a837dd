"""What a memory's wording says about it: its type, whether it holds for every task, and for which projects."""

import re

from holdtrue.model.patterns import pattern
from holdtrue.model.records import Record

# A choice that was made, usually among alternatives.
_DECISION = pattern(
    r"\b(?:decid(?:ed|e)|decision|chose|chosen|agreed|settled on|opted|adopted|picked|went with|go(?:ing)? with"
    r"|(?:switched|moved|migrated)\b.{0,60}\bto|we(?:'ll| will) use|let's use)\b",
    re.I,
)
# The speaker's taste, or an instruction that is meant to last.
_PREFERENCE = pattern(
    r"\b(?:prefers?|preference|(?:I|user) (?:\w+ )?(?:like|love|hate|dislike|want|avoid)s?|I(?:'d| would) rather"
    r"|my favou?rite|from now on)\b|^(?:please )?(?:always|never|avoid|don't|do not)\b",
    re.I,
)
# A condition, a path or a piece of code ties a preference to some tasks, whose queries will find it.
_TIED_TO_A_TASK = pattern(r"^(?:when|while|if|for|in)\b|\b(?:only (?:when|for|in)|when working)\b|\w/\w+[./]", re.I)

_REPOSITORY = r"(?:repo|repository|monorepo|project|code ?base)"
PLACE = (
    rf"(?:{_REPOSITORY}|checkout|workspace|worktree|fork|branch|folder|directory|dir|module|package|library|crate"
    r"|app|application|service|api|(?:web)?site|plugin|extension|front-?end|back-?end)"
)
HERE = pattern(
    r"(?<!from )\bhere\b(?!['’]s|[\s-]+(?:is|are|and there|doc\w*|strings?)\b)"
    rf"|\b(?:this|our|the current) (?:\w+ )?{PLACE}\b|\bthese {PLACE}s\b|\b(?:in|for) this one\b"
    rf"|\b(?:in|for|across|throughout) the {_REPOSITORY}\b(?! (?:pattern|layer|root)\b)",
    re.I,
)
EVERYWHERE = pattern(
    rf"\b(?:all|every|any|each|other|new) (?:of )?(?:my |our )?(?:projects?|repos?|repositor(?:y|ies))\b"
    rf"|\bnot (?:just|only) (?:here|in this {PLACE})|\bhere (?:and|or) (?:every|any|else)where",
    re.I,
)
NAMES_A_FOLDER = pattern(r"\bthe `?([\w-]+)`? (?:folder|directory|dir|package|module)\b|\bthe ([A-Z][a-z]+file)\b")


def guess_type(text: str) -> str:
    opening = text[:400].strip().replace("’", "'")
    if _DECISION.search(opening):
        return "decision"
    return "preference" if _PREFERENCE.search(opening) else "fact"


def is_standing(record: Record) -> bool:
    """Whether this is a preference that holds for every task, which no query would find."""
    if record.type != "preference" or record.project or record.unreviewed:
        return False
    return "standing" in record.tags or not _TIED_TO_A_TASK.search(record.text[:400].strip())
