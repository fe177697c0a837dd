"""How the agent took what the person said.

People object in any words, spelt in any way. An agent owns up in few, and then names the matter in plain ones.
"""

import re
from collections.abc import Sequence

from holdtrue.learning import typed
from holdtrue.learning.mining.subjects import subject
from holdtrue.learning.wording.words import pattern
from holdtrue.model.frozen import frozen

_SENTENCES_HEARD = 2  # of an answer. The rest reports on the work
_CONCEDES = pattern(
    r"\b(?:sorry|apolog\w+|my (?:mistake|bad|fault)|you(?:'re| are) (?:\w+ )?(?:right|correct)|understood"
    r"|(?:fair|good) (?:point|enough|catch|call)|I should(?:n't| not)? have)\b"
)
_PROMISES = pattern(
    r"\bI(?:'ll| will| won't)\b.*\b(?:from (?:now|here) on|going forward|in (?:the )?future|next time|in mind)\b",
    r"\b(?:from now on|going forward),? I\b|\bI(?:'ll| will) remember\b|\bwon't happen again\b",
)
_WHAT_IT_DID = re.compile(r"(?:^|[.,] |\b(?:I|I've|have|and) )\w+ed\b|\bI'll\b")  # "I replaced" follows any correction


@frozen
class Reply:
    concedes: bool = False  # it admits to having done wrong
    promises: bool = False  # it takes the remark to hold beyond this task
    subject: frozenset[int] = frozenset()


def reply_of(answers: Sequence[str]) -> Reply:
    """From the first and the last thing that the agent said in its turn, which must be past the secret gate."""
    heard = " ".join(s for each in answers for s in typed.sentences(each)[:_SENTENCES_HEARD]).replace("’", "'")
    promises = bool(_PROMISES.search(heard))
    matter = _WHAT_IT_DID.sub(" ", _CONCEDES.sub("", heard))
    return Reply(promises or bool(_CONCEDES.search(heard)), promises, subject(matter))
