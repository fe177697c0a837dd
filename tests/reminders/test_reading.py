"""Seeded properties of what the reminders read in cues, commands, memories and failures."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from holdtrue import HoldtrueError
from holdtrue.guard import cue_matching, output
from holdtrue.retrieval.reminders import matching
from holdtrue.retrieval.reminders.moment import COMMAND, Moment

WORDS = [
    "never ",
    "git ",
    "push ",
    "--force ",
    "`git push`",
    "KeyError",
    "error: ",
    "command: ",
    "path: ",
    "db/**",
    "$(",
]
TEXTS = st.lists(st.sampled_from([*WORDS, *"`\"',.;|-\n[]{}()\\ é"]), max_size=20).map("".join)
PUSH = Moment(COMMAND, command="git push --force", folder="/")


@given(TEXTS)
def test_an_error_is_found_in_any_output_that_has_it(noise):
    assert cue_matching.reports(output.plain_words(f"{noise}\nFATAL: too many clients\n{noise}"), "Too many clients")


@given(TEXTS, st.integers(0, 3_000), st.sampled_from(["\n", "\r\n"]))
def test_colour_line_ends_and_routine_lines_change_no_telling_line(message, routine, line_end):
    lines = ["ok"] * routine + f"KeyError: {message}".split("\n")
    coloured = line_end.join(f"\x1b[31m{line}\x1b[0m" for line in lines)
    assert output.telling_lines(coloured) == output.telling_lines(f"KeyError: {message}") != []


def test_no_cue_or_memory_keeps_another_from_being_found(store):
    id = store.remember("Releases are pushed by CI", when=["command: git push"]).id

    @given(TEXTS, TEXTS)
    def check(text, when):
        with suppress(HoldtrueError):
            store.remember(text, when=when, force=True)
        assert id in [match.id for match in matching.matches(store.catalog.db, PUSH, ())]

    check()
    assert store.validate().valid
