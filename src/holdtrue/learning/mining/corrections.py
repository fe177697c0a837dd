"""What the person said in reply to something that the agent did.

No wording can tell "use the logger" from "use the blue one". So a correction is worth little by itself, and is
proposed once it comes back in another conversation, or the person says that it has.
"""

import re
from collections.abc import Iterator

from holdtrue.learning import typed
from holdtrue.learning.mining.findings import CORRECTION, Finding, Trace
from holdtrue.learning.mining.subjects import keywords, subject
from holdtrue.learning.statements import as_a_sentence, without_filler
from holdtrue.learning.wording import objections, vetoes, words
from holdtrue.model.text import digest, fold

# The worth of a reply that ...
_IS_TERSE, _OBJECTS, _SPEAKS_OF_THE_WAY_HERE, _IS_SAID_AGAIN = 0.15, 0.3, 0.42, 0.55
_TERSE_WORDS, _MOST_WORDS, _MOST_SENTENCES = 12, 45, 3
_CHANGES_THE_SUBJECT = words.pattern(
    r"^(?:also|and|oh|btw|plus|now|next|then|anyway|after that|once|otherwise|other than that)\b"
)
_ASKS_FOR_WORK = words.pattern(
    rf"^(?:(?:can|could) you )?(?:{words.WORK}|redo|undo|run|commit|push|take) (?:the|that|an?|it)\b"
)
_SETS_A_TASK = words.pattern(
    rf"^(?:(?:can|could) you )?(?:{words.CREATE}|refactor|document|explain|show|check|find|sort) "
    r"(?:an?|the|me|that|whether)\b",
    r"^let'?s\b",
)
_OTHER_TALK = (vetoes.A_MOMENT, vetoes.UNDECIDED, vetoes.SOMEONE_ELSE, vetoes.ANECDOTE)
_NEEDS_ITS_CONTEXT = words.pattern(r"\b(?:it|that|those|these|them|there|this one)\b")


def corrections(sentences: list[str], asked_for: frozenset[int], just_done: frozenset[int]) -> Iterator[Finding]:
    """`asked_for` is the subject of the conversation's requests so far, and `just_done` of the agent's last turn.

    A correction of the way of working brings words of its own, where one of the task repeats the request's.
    """
    for passage in _passages(sentences):
        said = " ".join(passage)
        about = subject(said) - asked_for
        if about and len(said.split()) <= _MOST_WORDS and (worth := _worth(passage)):
            text = _as_a_rule(passage)
            pointed_at = " ".join(match["after"] or match["before"] for match in objections.FOCUS.finditer(said))
            marked = subject(pointed_at) | just_done | keywords(said)
            is_all_focus = len(about) <= (4 if worth == _IS_SAID_AGAIN else 2)  # it is too short to say more
            trace = Trace(
                kind=CORRECTION,
                key=digest(fold(text))[:12],
                worth=worth,
                clarity=_clarity(text),
                subject=about,
                focus=about if is_all_focus else about & marked,
            )
            yield Finding(trace=trace, text=text, quote=said, type="preference")


def _passages(sentences: list[str]) -> list[list[str]]:
    """The sentences in runs that each make one point."""
    passages: list[list[str]] = [[]]
    for sentence in sentences:
        turns_away = _CHANGES_THE_SUBJECT.match(sentence) or _ASKS_FOR_WORK.match(sentence)
        if turns_away or len(passages[-1]) == _MOST_SENTENCES or vetoes.PASSING.search(sentence):
            passages.append([])
        if not vetoes.PASSING.search(sentence) and (passages[-1] or without_filler(sentence)):
            passages[-1].append(sentence)
    return [passage for passage in passages if passage]


def _worth(passage: list[str]) -> float:
    sentences = [typed.masked(sentence) for sentence in passage]

    def says(wording: re.Pattern[str]) -> bool:
        return any(wording.search(sentence) or wording.search(without_filler(sentence)) for sentence in sentences)

    instructs = says(objections.FORBIDS) or says(objections.PRESCRIBES)
    objects = instructs or says(objections.COMPLAINS) or says(objections.UNDOES)
    reports = says(objections.REPORTS_A_FAULT) and not instructs
    only_asks = all(map(vetoes.QUESTION.search, sentences)) and not says(objections.COMPLAINS)
    is_other_talk = any(map(says, _OTHER_TALK)) or _SETS_A_TASK.match(without_filler(sentences[0]))
    if (reports or only_asks or is_other_talk) and not says(objections.SAID_BEFORE):
        return 0
    again = says(objections.AGAIN) and not says(objections.ASKS_FOR_ANOTHER_TRY)
    if says(objections.OF_THIS_PIECE) and not (again or says(objections.OF_THE_WAY_HERE)):
        return _IS_TERSE
    if says(objections.SAID_BEFORE) or (again and (objects or len(passage) > 1)):
        return _IS_SAID_AGAIN
    if objects or again:
        return _SPEAKS_OF_THE_WAY_HERE if again or says(objections.OF_THE_WAY_HERE) else _OBJECTS
    is_terse = len(" ".join(passage).split()) <= _TERSE_WORDS
    return _IS_TERSE if is_terse and not _ASKS_FOR_WORK.match(passage[0]) else 0


def _as_a_rule(passage: list[str]) -> str:
    """The person's words without the exasperation, and without the complaint where the rest stands alone."""
    calm = [without_filler(objections.SAID_BEFORE.sub("", sentence).strip(" ,:;-")) for sentence in passage]
    calm = [sentence for sentence in calm if re.search(r"\w", sentence)] or passage
    rule = [sentence for sentence in calm if not (objections.COMPLAINS.search(sentence) or sentence.endswith("?"))]
    stands_alone = len(subject(" ".join(rule))) >= 3 and not _NEEDS_ITS_CONTEXT.search(" ".join(rule))
    return " ".join(
        sentence if sentence.endswith("?") else as_a_sentence(sentence.rstrip(" ,.") or sentence)
        for sentence in (rule if stands_alone else calm)
    )


def _clarity(text: str) -> float:
    good = (objections.FORBIDS, objections.PRESCRIBES, objections.OF_THE_WAY_HERE)
    bad = (objections.COMPLAINS, objections.AGAIN, _NEEDS_ITS_CONTEXT, vetoes.QUESTION)
    detail = min(len(subject(text)), 5) / 2
    return detail + sum(bool(each.search(text)) for each in good) - sum(bool(each.search(text)) for each in bad)
