"""Enforced rules, such as `deny command: git push --force`."""

from holdtrue.model.errors import HoldtrueError, shown

VERDICTS = ("ask", "deny")
SUBJECTS = ("command", "write", "read")


def parse_rule(text: str) -> tuple[str, str, str]:
    """The verdict, subject and pattern of a rule."""
    head, _, pattern = text.partition(":")
    words = head.lower().split()
    if len(words) == 1:
        words.insert(0, "ask")
    if len(words) != 2 or words[0] not in VERDICTS or words[1] not in SUBJECTS or not pattern.strip():
        raise HoldtrueError(
            "bad_rule",
            f"{shown(text)} is not a rule.",
            'Write "[ask|deny] command|write|read: PATTERN", such as "deny command: git push --force".',
        )
    return words[0], words[1], pattern.strip()
