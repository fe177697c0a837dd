"""What the person said in reply to something that the agent did.

No wording can tell "use the logger" from "use the blue one". So a correction is worth little by itself, and is
proposed once it comes back in another conversation, or the person says that it has, or it has the form of a rule.
"""

import re
from collections.abc import Iterator

from holdtrue.learning import typed
from holdtrue.learning.mining.findings import (
    CORRECTION,
    IS_OF_THIS_PIECE,
    IS_SAID_AGAIN,
    IS_TERSE,
    OBJECTS,
    SPEAKS_OF_THE_WAY_HERE,
    Finding,
    Trace,
)
from holdtrue.learning.mining.replies import Reply
from holdtrue.learning.mining.subjects import keywords, names, subject
from holdtrue.learning.statements import as_a_sentence, without_filler
from holdtrue.learning.wording import objections, vetoes, words
from holdtrue.model.text import digest, fold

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
_NOT_FOR_GOOD = (vetoes.A_MOMENT, vetoes.UNDECIDED)
_NOT_OF_THE_AGENT = (vetoes.SOMEONE_ELSE, vetoes.ANECDOTE)
_NEEDS_ITS_CONTEXT = words.pattern(r"\b(?:it|that|those|these|them|there|this one)\b")


def corrections(
    sentences: list[str], asked_for: frozenset[int], just_done: frozenset[int], reply: Reply
) -> Iterator[Finding]:
    """`asked_for` is the subject of the conversation's requests so far, and `just_done` of the agent's last turn.

    A correction of the way of working brings words of its own, where one of the task repeats the request's.
    """
    passages = _passages(sentences)
    for passage in passages:
        said = " ".join(passage)
        about = subject(said) - asked_for
        answered = reply if len(passages) == 1 or about & reply.subject else Reply()
        if about and len(said.split()) <= _MOST_WORDS and (worth := _worth(passage, answered, bool(about & just_done))):
            text = _as_a_rule(passage, about & answered.subject)
            pointed_at = " ".join(match["after"] or match["before"] for match in objections.FOCUS.finditer(said))
            conceded = answered.subject - asked_for if answered.concedes else frozenset()
            marked = subject(pointed_at) | just_done | conceded | keywords(said) | names(said)
            is_all_focus = len(about) <= (4 if worth == IS_SAID_AGAIN else 2)  # it is too short to say more
            trace = Trace(
                kind=CORRECTION,
                key=digest(fold(text))[:12],
                worth=worth,
                clarity=_clarity(text),
                subject=about,
                focus=about if is_all_focus else about & marked,
                answered=answered.subject - asked_for,
                conceded=conceded and about | conceded,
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


def _worth(passage: list[str], reply: Reply, takes_up: bool) -> float:
    """`takes_up` is whether it speaks of something that the agent brought in, and nobody asked for."""
    sentences = [typed.masked(sentence) for sentence in passage]

    def says(wording: re.Pattern[str]) -> bool:
        return any(wording.search(sentence) or wording.search(without_filler(sentence)) for sentence in sentences)

    instructs = says(objections.FORBIDS) or says(objections.PRESCRIBES)
    objects = instructs or reply.concedes or says(objections.COMPLAINS) or says(objections.UNDOES)
    reports = says(objections.REPORTS_A_FAULT) and not instructs
    only_asks = all(map(vetoes.QUESTION.search, sentences)) and not (says(objections.COMPLAINS) or reply.concedes)
    other_talk = _NOT_FOR_GOOD if reply.concedes else (*_NOT_FOR_GOOD, *_NOT_OF_THE_AGENT)
    is_other_talk = any(map(says, other_talk)) or _SETS_A_TASK.match(without_filler(sentences[0]))
    if (reports or only_asks or is_other_talk) and not says(objections.SAID_BEFORE):
        return 0
    if reply.promises and instructs:
        return IS_SAID_AGAIN
    again = says(objections.AGAIN) and not says(objections.ASKS_FOR_ANOTHER_TRY)
    if says(objections.OF_THIS_PIECE) and not (again or says(objections.OF_THE_WAY_HERE)):
        return IS_OF_THIS_PIECE
    if says(objections.SAID_BEFORE) or (again and (objects or len(passage) > 1)):
        return IS_SAID_AGAIN
    if objects or again:
        return SPEAKS_OF_THE_WAY_HERE if again or reply.promises or says(objections.OF_THE_WAY_HERE) else OBJECTS
    is_terse = len(" ".join(passage).split()) <= _TERSE_WORDS
    return IS_TERSE if (is_terse or takes_up) and not _ASKS_FOR_WORK.match(passage[0]) else 0


def _as_a_rule(passage: list[str], taken_up: frozenset[int]) -> str:
    """The person's words without the exasperation, and without the complaint where the rest stands alone.

    It does not if it lacks all of the words that the agent took up.
    """
    calm = [without_filler(objections.SAID_BEFORE.sub("", sentence).strip(" ,:;-")) for sentence in passage]
    calm = [sentence for sentence in calm if re.search(r"\w", sentence)] or passage
    rule = [sentence for sentence in calm if not (objections.COMPLAINS.search(sentence) or sentence.endswith("?"))]
    about = subject(" ".join(rule))
    has_the_point = len(about) >= 3 and (not taken_up or taken_up & about)
    stands_alone = has_the_point and not _NEEDS_ITS_CONTEXT.search(" ".join(rule))
    return " ".join(
        sentence if sentence.endswith("?") else as_a_sentence(sentence.rstrip(" ,.") or sentence)
        for sentence in (rule if stands_alone else calm)
    )


def _clarity(text: str) -> float:
    good = (objections.FORBIDS, objections.PRESCRIBES, objections.OF_THE_WAY_HERE)
    bad = (objections.COMPLAINS, objections.AGAIN, _NEEDS_ITS_CONTEXT, vetoes.QUESTION)
    detail = min(len(subject(text)), 5) / 2
    return detail + sum(bool(each.search(text)) for each in good) - sum(bool(each.search(text)) for each in bad)
