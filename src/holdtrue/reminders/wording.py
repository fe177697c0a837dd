"""Words that any project's requests, commands and errors have."""

from holdtrue.index.terms import terms

# A store of fifty memories can't tell that these are common: each may be in only one of them.
COMMONPLACE = frozenset(
    terms(
        """able add already always anything app back bad better big call change check class code come command create
        current data default delete different directory done each else error even every exception exit expected
        explain fail failure fatal feel file find first fix folder found function get give go good got happen help
        instead just keep know last let lib like line list little long look lot main make many maybe mean message
        method might module move much must name need never new next nice now number ok okay old one open output
        please problem project put py quick read really remove result return right run say script see set short show
        small something src start still stuff sure take tell test text thanks thing think time tmp try two type
        update use user value version want warning way well without work write wrong yes"""
    )
)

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
