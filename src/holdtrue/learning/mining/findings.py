"""One thing that the word rules found in one conversation, and the trace that it leaves for later runs."""

from holdtrue.model.frozen import frozen

STATEMENT, FIX = "statement", "fix"


@frozen(kw_only=True)
class Trace:
    """Enough of a finding to tell its repeats, and none of its words. Only this is kept between runs."""

    kind: str
    key: str  # the same for the same text, or for a fix with the same remedy
    worth: float  # how likely it is to be worth keeping, if it is never seen again
    at: str = ""
    record: str = ""
    turn: str = ""  # a digest of the turn that it was typed in, so that a purge can follow it there


@frozen(kw_only=True)
class Finding:
    trace: Trace
    text: str  # as it would be proposed
    quote: str  # the evidence
    type: str
    personal: bool = False  # about the person, so it holds in any project
    error: str = ""  # of a fix: the words by which the failure will be recognised
