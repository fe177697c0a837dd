"""Whether two remarks make the same point."""

from holdtrue.learning.mining.findings import FEW_WORDS, IS_TERSE, LASTS, OBJECTS, STATEMENT, Trace
from holdtrue.model.frozen import frozen

_MOSTLY_THE_SAME = 0.5
_ENOUGH_FOR_ONE_WORD = 0.7  # the worth of two remarks together, when one word is all that they share


def _has_its_own_point(trace: Trace) -> bool:
    """It would be proposed by itself, and be lost if a chance word joined it to another."""
    return (trace.kind == STATEMENT or trace.lasting >= LASTS) and len(trace.subject) > FEW_WORDS


@frozen
class Likeness:
    everyday: set[int]  # words that show nothing in this project
    are_few: bool  # whether there are so few remarks that a word in common is seldom chance

    def __call__(self, one: Trace, other: Trace) -> float:
        """Zero unless the two make the same point."""
        ways = (self._in_their_own_words, self._in_the_agents_words, self._crosswise)
        return next(filter(None, (way(one, other) for way in ways)), 0)

    def _in_their_own_words(self, one: Trace, other: Trace) -> float:
        shared = one.subject & other.subject
        telling, fewer = shared - self.everyday, min(len(one.subject), len(other.subject))
        in_both, in_either = telling & one.focus & other.focus, telling & (one.focus | other.focus)
        mostly = len(shared) >= max(2, _MOSTLY_THE_SAME * fewer)
        if STATEMENT == one.kind == other.kind:  # two rules on one subject are still two rules
            differ_in_one_word = len(one.subject - shared) == len(other.subject - shared) == 1
            overlap = len(in_both) > 1 or len(shared) > _MOSTLY_THE_SAME * len(one.subject | other.subject)
            alike = mostly and overlap and not differ_in_one_word
        elif len(shared) == 1 and not self.are_few and any(map(_has_its_own_point, (one, other))):
            alike = False
        elif STATEMENT in (one.kind, other.kind):
            alike = bool(in_both or (mostly and telling))
        elif len(shared) > 1:
            alike = bool(in_either or (mostly and telling)) or len(shared) == fewer
        else:  # one word is enough if both point at it, or one does and they both insist
            weaker, stronger = sorted((one.worth, other.worth))
            both_insist = weaker >= OBJECTS and weaker + stronger >= _ENOUGH_FOR_ONE_WORD
            one_may_point = both_insist or (self.are_few and weaker >= IS_TERSE)
            alike = bool(in_either if one_may_point else in_both) and stronger >= OBJECTS
        return len(shared) / fewer + len(telling) if alike else 0

    def _in_the_agents_words(self, one: Trace, other: Trace) -> float:
        """Remarks in different words make the same point if the agent owned up to the same thing after both."""
        shared = one.conceded & other.conceded
        were_told_apart = STATEMENT == one.kind == other.kind and one.subject & other.subject
        if were_told_apart or len(shared - self.everyday) < 2:
            return 0
        return len(shared) / min(len(one.conceded), len(other.conceded))

    def _crosswise(self, one: Trace, other: Trace) -> float:
        """So do two corrections if the agent answered each of them with a word of the other."""
        echoes = (one.subject & other.answered, other.subject & one.answered)
        return _MOSTLY_THE_SAME if all(echo - self.everyday for echo in echoes) else 0
