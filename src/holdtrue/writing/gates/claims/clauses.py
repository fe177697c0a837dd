"""Cutting a text into clauses, each in the plainest wording that means the same."""

import re
from collections.abc import Iterator

from holdtrue.model.sentences import spans
from holdtrue.model.text import one_line

# Wordings that only dress a claim, and their plain forms. They apply in order. Each comes with a first look, which is
# several times quicker for being made in lower case and from its first letter on.
_PLAINER = tuple(
    (re.compile(pattern.removeprefix(r"\b")).search, pattern, plain)
    for pattern, plain in (
        (r"\b(?:can't|cannot|won't)", "can not"),
        (r"n't\b", " not"),
        (r"\blet's\b", "we"),
        (r"'re\b|(?<=\bi)'m\b|(?<=\bit)'s\b", " is"),
        (r"'ve\b", " have"),
        (r"'(?:s|ll|d)\b", ""),
        # when the speaker changed their mind, as against when the claim applies
        (
            r"\b(?:from now on|going forward|these days|any ?more|by default|at the moment|for now|right now"
            r"|last (?:week|month|year|sprint)|yesterday|as of \w+(?: \d+)?|since \w+(?: \d+)?$)\b,?",
            "",
        ),
        (r"^\W*(?:actually|note|update|correction|decision|decided|fact|rule|reminder|fyi|important) ?[:,]", ""),
        (r"^\s*(?:please )?(?:remember|note|make sure|ensure|be sure) (?:that|to)\b", ""),
        (r"^\s*it is (?:now )?(not )?(?:fine|ok|okay|safe|allowed|acceptable) to\b", r"we \1"),
        (r"\b(?:(?:have|has) )?(?:decided|agreed|opted|chose) to\b|\b(?:have|has|needs?) to\b", "will"),
        (r"^\s*we (?:decided|agreed) that\b", ""),
        (r"\b(?:(?:go|goes|going|went) with|(?:settled|standardi[sz]ed|decided) on|opted for)\b", "use"),
        (r"\b(?:stopped|quit|stop) using\b", "not use"),
        (r"\b(?:drop|end|remove)(?:p?e?d)? support for\b", "not support"),
        (r"\bmust have\b", "require"),
        (r"\bin charge of\b", "responsible for"),
        (r"\b(?:has |have )?(?:taken|took|takes) over\b(.{1,80}?)(?: from\b.*)?$", r"owns \1"),
        (r"\b(?:turn|switch)(?:ed)? on\b", "enabled"),
        (r"\b(?:turn|switch)(?:ed)? off\b", "disabled"),
        (
            r"\b(?:is|are) (?:now )?(?:called|named)\b(?! (?:by|from|when|on|in|with|after|before|for|once)\b)",
            "name is",
        ),
        (r"\bis on[ -]call\b", "is the on-call"),
        (r"\b(?:better|more) than\b(?! \d)", "over"),
        (r"\b(before|after) (?:you|we|i)\b", r"\1"),
        (r"\b(is|are) (?:now )?on(?= (?:for|in)\b|\s*$)", r"\1 enabled"),
        (r"\b(is|are) (?:now )?off(?= (?:for|in)\b|\s*$)", r"\1 disabled"),
        (r"\bgets? (?=(?:\w+ed|reset|run|built|rebuilt|sent)\b)", "is "),
        (r",? (?:and |but )?(?:rather than|in place of)\b|(?:,| and| but) (?:not|never)\b", " instead of"),
        (r"\b(?:at most|up to|no more than)\b", "maximum"),
        (r"\b(?:more|greater|higher|longer) than(?= \d)", "above"),
        (r"\b(?:less than|fewer than|lower than|shorter than|under)(?= \d)", "below"),
        (r"(?<=\w)[是为為は] ?(\d[\d.:]*)(?:です)?。?$", r" is \1"),  # the copula in Chinese and Japanese
        (r"\bat least\b", "minimum"),
    )
)
_COMPARISON = re.compile(r" ([<>]) ?(?=\d)")
_QUOTED = re.compile(r"`[^`]*`|\[\[[^\]]*]]")
_MARKUP = re.compile(r"[<>{}\[\]→]")
# What follows these explains a claim, and is not part of it.
_ASIDE = re.compile(r",? (?:because|so that|due to)\b|, (?:so|since|which|as)\b| [-–—]+ | \(|—")
_CONJUNCTION = re.compile(r",? (?:and|but|whereas) |, ")


def parts(text: str) -> Iterator[tuple[str, bool]]:
    """Each part of the text, and whether it asserts something. Code, headings, questions and asides do not."""
    text = text.replace("’", "'")
    for start, end in spans(text):
        line = text[text.rfind("\n", 0, start) + 1 : end].lstrip()
        if line.startswith(("#", "|", "```", "~~~")):
            yield text[start:end], False
            continue
        for statement in _COMPARISON.sub(_in_words, one_line(text[start:end])).split("; "):
            main, *asides = _ASIDE.split(statement.rstrip(".;!"), maxsplit=1)
            if main:
                yield main, not (statement.endswith("?") or _MARKUP.search(_QUOTED.sub("", main)))
            yield from ((aside, False) for aside in asides)


def _in_words(comparison: re.Match[str]) -> str:
    return " above " if comparison[1] == ">" else " below "


def plainly(sentence: str) -> str:
    lower = sentence.lower()
    for may_match, pattern, plain in _PLAINER:
        if may_match(lower):
            sentence = re.sub(pattern, plain, sentence, flags=re.I)
            lower = sentence.lower()
    return sentence.strip()


def halves(sentence: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a sentence at a conjunction."""
    for joint in _CONJUNCTION.finditer(sentence):
        yield sentence[: joint.start()], sentence[joint.end() :]
