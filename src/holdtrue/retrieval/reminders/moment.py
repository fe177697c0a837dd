"""A moment in an agent's work at which a memory may matter. It is all that a hook tells the server."""

from __future__ import annotations

from holdtrue.guard.usage import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PROMPT, COMMAND, EDIT, FAILURE = "prompt", "command", "edit", "failure"
FILE = "file"  # a file was read or edited
KINDS = (PROMPT, COMMAND, EDIT, FAILURE, FILE)


class Moment:
    """`text` is the prompt, or the output of the `command` that failed. `paths` are absolute."""

    def __init__(
        self,
        kind: str,
        text: str = "",
        command: str = "",
        paths: Sequence[str] = (),
        folder: str = "",
        status_known: bool = True,
        follows_up: bool = False,
        loaded: Sequence[str] = (),
    ) -> None:
        self.kind = kind
        self.text = text
        self.command = command
        self.paths = paths
        self.folder = folder  # where the command runs, or the checkout that holds the paths
        self.status_known = status_known  # or else only the output can show that the command failed
        self.follows_up = follows_up  # the prompt is not the conversation's first request
        self.loaded = loaded  # the ids of the parts of instruction files that the client has loaded itself


class Match:
    """A memory that bears on a moment. Verdicts count for its `trigger`: a cue, or else the kind of moment."""

    def __init__(self, id: str, trigger: str, reason: str) -> None:
        self.id = id
        self.trigger = trigger
        self.reason = reason


def trigger_of(cue: str) -> str:
    """A cue's name in the usage ledger, which holds no text."""
    return f"cue-{checksum([cue]):x}"
