"""Fuzzing the parsers. Each may refuse its input, but never crash or be slow. All times are CPU time."""

import random
import signal
import time
from contextlib import suppress

from benchmarks.faults.parsers import TARGETS
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.limits import TEXT_BYTES

SLOW_SECONDS = 5
COMMON = [*" \n\t\r\0\\\"'`.,:;=-_/@#$%^&*()[]{}<>|!?é字🚀", "a", "A", "1", "9999", "word "]


def run(name, seconds):
    parser, words = TARGETS[name]
    pieces = COMMON + words.split("  ") * 3
    chance, count, slowest = random.Random(name), 0, 0.0
    signal.signal(signal.SIGPROF, _too_slow)
    end = time.process_time() + seconds
    while (started := time.process_time()) < end:
        text = _text(chance, pieces)
        signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
        try:
            with suppress(UnreadableError, HoldtrueError):
                parser(text)
        except Exception as error:
            error.add_note(f"on {len(text)} characters: {text[:200]!r} ... {text[-50:]!r}")
            raise
        count, slowest = count + 1, max(slowest, time.process_time() - started)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return f"{count:,} inputs in {seconds:g} s; the slowest took {slowest * 1000:.0f} ms"


def _text(chance, pieces):
    """Mostly short. Now and then a motif repeated up to the size limit, which is what makes a pattern slow."""
    start, motif, end = ("".join(chance.choices(pieces, k=chance.randint(0, most))) for most in (12, 4, 6))
    repeats = TEXT_BYTES // max(len(motif.encode()), 1) - 100 if chance.random() < 0.02 else chance.randint(1, 3)
    return start + motif * repeats + end


def _too_slow(*_):
    raise AssertionError(f"took over {SLOW_SECONDS} seconds")
