"""Requests, commands and errors that any project has."""

# Moments that no memory helps with. The nearer a moment is to one of these in meaning, the more a memory must show.
TRIVIAL = {
    "prompt": (
        "thanks, great work",
        "ok, continue",
        "revert that and try again",
        "summarise what you changed",
        "explain what this code does",
        "what is the difference between these two language features?",
        "correct the spelling in this comment",
        "rename this variable and tidy up the function",
        "change the colour and the label of this button",
        "update the wording in the docs",
    ),
    "command": ("build the project", "run this script"),
    "failure": (
        "syntax error: unexpected token",
        "name is not defined: unresolved reference, cannot find symbol",
        "type mismatch: expected one type, found another",
        "assertion failed: expected one value, got another",
        "no such file or directory",
        "unknown command, did you mean",
        "lint: unused import",
    ),
}
