"""Seeded properties of what the reminders read in cues, commands, memories and failures."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from holdtrue import HoldtrueError
from holdtrue.guard import output
from holdtrue.reminders import commands, constraints, exact, failures, subject
from holdtrue.reminders.moment import COMMAND, FAILURE, Moment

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


@given(TEXTS, TEXTS)
def test_each_sign_of_any_memory_at_any_moment_is_a_share(memory, happening):
    signs = [constraints.touched({"text": memory}, happening)]
    if command := subject.of(Moment(COMMAND, command=happening, folder="/")):
        signs += commands.signs(command.calls, memory, {}).values()
    if failure := subject.of(Moment(FAILURE, happening, "make", folder="/")):
        signs += failures.Failure(failure).signs(memory).values()
    assert all(0 <= sign <= 1 for sign in signs)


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
        assert id in [match.id for match in exact.matches(store.catalog.db, PUSH, ())]

    check()
    assert store.validate().valid
