"""Whether a call tries again what failed. Agents seldom repeat a command to the letter."""

import re

from holdtrue.core.index.spelling import is_slip
from holdtrue.guard.call import Call
from holdtrue.guard.routine import only_checks

_A_PLACE = re.compile(r"/|::|\.\w{1,4}$|^\.$")
_NAMES_A_SOURCE = re.compile(r"\w\.[a-z]{1,4}(?:[:(]|$)", re.M)


def is_a_retry(failed: Call, output: str, now: Call) -> bool:
    """`output` is what the call that failed printed."""
    if now.words[-len(failed.words) :] == failed.words and len(failed.words) > 1:  # inside a wrapper
        return True
    if now.program != failed.program:
        return _stands_in(failed, output, now)
    added, dropped = _certain(now) - set(failed.operands), _certain(failed) - set(now.operands)
    if added | dropped == {"run"} and now.operands and failed.operands:  # `npm run test` is `npm test`
        return True
    if not only_checks(failed):
        return not (added or dropped)

    # Checking more places proves as much, and so does checking only those that failed.
    wider = {place for place in added if any(before.startswith(place) for before in dropped)}
    named = {place for place in added if _A_PLACE.search(place) and place in output}
    return all(map(_A_PLACE.search, dropped)) and added == wider | named


def is_a_part(failed: Call, output: str, now: Call) -> bool:
    """Whether a call does some of the work of one that failed as a whole, and not in a file of its own."""
    work = {word for word in _certain(failed) if not _A_PLACE.search(word)}
    is_the_same_work = now.program == failed.program and work <= set(now.operands) and (work or only_checks(failed))
    return bool(is_the_same_work) and not _NAMES_A_SOURCE.search(output)


def flags(call: Call) -> set[str]:
    """With those that it passes on after `--`, and the `clean` of a build tool, which acts as one."""
    return call.flags | {word.partition("=")[0] for word in call.operands if word.startswith("-") or word == "clean"}


def _certain(call: Call) -> set[str]:
    """The operands that are no flag, and no flag's value."""
    before = ["", *call.operands]
    return {
        word
        for at, word in enumerate(call.operands)
        if at not in call.loose and word.partition("=")[0] not in flags(call) and not before[at].startswith("-")
    }


def _stands_in(failed: Call, output: str, now: Call) -> bool:
    """Another program does the same work, where the first is missing or the error names the second."""
    same_work = bool(failed.operands) and now.operands[-len(failed.operands) :] == failed.operands
    signs = (
        rf"\b{re.escape(now.program)}\b|not found: {re.escape(failed.program)}|{re.escape(failed.program)}: .*not found"
    )
    was_mistyped = sorted(failed.program) == sorted(now.program) or is_slip(failed.program, now.program)
    return same_work and not was_mistyped and bool(re.search(signs, output))
