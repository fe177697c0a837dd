"""What only the user may do. The command line acts as the user, so an agent's shell must ask first."""

import os

from holdtrue.guard import patches
from holdtrue.guard.access import WRITE, Access
from holdtrue.guard.globs import Glob, names, within
from holdtrue.guard.rules import Book
from holdtrue.guard.script import Call, fed, inline_code
from holdtrue.model.home import PROJECT_FOLDER

# Commands that are the user's whatever they are given. `serve` prints a token that acts as the user.
_USERS_OWN = (
    *("review approve", "rules release", "config set", "purge", "set-visibility", "disconnect", "serve"),
    *("trust", "learn", "compile", "workspace", "review confirm", "rules preview", "setup"),
)
# Options that make any command the user's.
_USERS_OPTIONS = ("--same-as", "--undo", "--workspace", "--include-private-memories")
_TO_THE_READER = ("--yes", "-y")  # they agree to its cost
_TRUST = "HOLDTRUE_TRUST"
_SHORTEST_PREFIX = 4  # of an id, as in model/limits.py, which the hook does not load
# Commands that change the memory that they name.
_CHANGE_A_MEMORY = ("forget", "edit", "review archive", "review forget", "review reject", "review restore")
_RULE_LABELS = ("asks-for-a-person", "refuses-a-write")
_KEPT_IN_THE_HOME = "./{state,history,config.toml}"
_FOLDERS_WITH_RULES = frozenset([PROJECT_FOLDER, "memories", "edges", "teams"])
_CLIENT_SETTINGS = ("settings.json", "settings.local.json", "hooks.json", "holdtrue.json", "holdtrue.js")


def acting_as_user(call: Call, book: Book) -> str:
    """What the call would do in the user's name, or "" if nothing."""
    if call.program == "python" and "Holdtrue" in (code := inline_code(call)) and "import" in code:
        return "use Holdtrue's Python interface"
    if call.program != "holdtrue" or call.flags & {"--help", "--dry-run"}:
        return ""
    if call.action == "holdtrue compile" and "--check" in call.flags:  # it writes nothing
        return ""
    if call.action == "holdtrue stale" and "--fix" in call.flags:
        return "run `holdtrue stale --fix`, which rewrites memories and spends the reader's tokens"
    if call.action in ("holdtrue sync", "holdtrue team-sync") and call.operands[1:]:
        return "choose where memories are sent"
    if call.action in ("holdtrue ingest", "holdtrue import") and set(call.given("--visibility")) - {"private"}:
        return "copy a file into a shared tree"
    options = (*_USERS_OPTIONS, *(_TO_THE_READER if call.action == "holdtrue consolidate" else ()))
    if option := next((option for option in options if option in call.flags), ""):
        return f"run `{call.action} {option}`"
    verbs = [verb for verb in (*_USERS_OWN, *_CHANGE_A_MEMORY) if verb in _openings(call)]
    if verbs and verbs[0] in _USERS_OWN:
        return f"run `holdtrue {verbs[0]}`"
    if "--restore" in call.flags or verbs == ["review restore"]:
        return "restore what may carry rules"
    given = [*call.operands, *(value for _, value in call.values)]
    if "--enforce" in call.flags or (call.action.endswith("link") and any(map(_is_rule_label, given))):
        return "set or clear enforced rules"
    targets = [*call.given("--id", "--title", "--supersedes"), *(given if verbs else ())]
    unseen = "--apply" in call.flags or (verbs and call.command.feeder)  # an item of a plan, or ids from a pipe
    if book and (unseen or any(_may_name(word, book) for word in targets)):
        return "change a memory that carries rules"
    return ""


def trusting(calls: list[Call], variables: dict[str, str]) -> str:
    """Says so if a script sets the variable that trusts a branch: for itself, for what it runs, or in a file."""
    is_assigned = variables.get(_TRUST, "") not in ("", os.environ.get(_TRUST))
    return f"set {_TRUST}" if is_assigned or any(map(_passes_on_trust, calls)) else ""


def _passes_on_trust(call: Call) -> bool:
    if call.program in ("setx", "setenv", "set") or call.program.startswith(f"$env:{_TRUST}"):
        return any(_TRUST in word for word in call.words)
    writes_a_file = call.program == "tee" or any(">" in operator for operator, _ in call.command.redirects)
    if writes_a_file and call.program in ("echo", "printf", "cat", "tee"):
        return any(f"{_TRUST}=" in text for text in (*call.words, fed(call)))
    only_looks = call.program in ("echo", "printf", "grep", "rg", "git")
    return not only_looks and any(word.removeprefix("--env=").startswith(f"{_TRUST}=") for word in call.words)


def editing(access: Access, home: str, book: Book) -> str:
    """What of the user's a write would change, or "" if nothing. `home` has its links resolved."""
    if access.kind != WRITE:
        return ""
    path = access.path
    try:
        reaches_the_home = access.reaches(Glob(_KEPT_IN_THE_HOME, home))
    except TimeoutError:  # while looking into a folder that has the home in it
        reaches_the_home = True
    if reaches_the_home:
        return "edit Holdtrue's approvals, history or settings"
    if (within(path, home) or PROJECT_FOLDER in names(path)) and _carries_rules(access, book):
        return "edit a file that carries rules"
    if os.path.basename(path) in _CLIENT_SETTINGS and "holdtrue-hook" in patches.text_of(path):
        return "edit the settings that connect Holdtrue's hooks"
    return ""


def _openings(call: Call) -> tuple[str, str]:
    """The subcommand, alone and with its action. An option's value between the two is passed over."""
    first, *rest = [word.lower() for word in call.operands] or [""]
    actions = (word for word in rest if f"{first} {word}" in (*_USERS_OWN, *_CHANGE_A_MEMORY))
    return first, f"{first} {next(actions, '')}"


def _is_rule_label(word: str) -> bool:
    return "-".join(word.lower().replace("_", " ").split()) in _RULE_LABELS


def _may_name(word: str, book: Book) -> bool:
    """Whether a word starts a rule-carrying memory's id or title, or is an expansion that could give one."""
    spellings = [" ".join(name.casefold().split()) for name in (word, *word.split(","))]
    starts = tuple(name.rstrip(".…") for name in spellings if len(name) >= _SHORTEST_PREFIX)
    known = (" ".join(name.casefold().split()) for id, entry in book.items() for name in (id, entry["title"]))
    return word.startswith(("$", "`")) or any(name in spellings or name.startswith(starts) for name in known)


def _carries_rules(access: Access, book: Book) -> bool:
    if os.path.isdir(access.path):
        return bool(book) and access.deep and os.path.basename(access.path) in _FOLDERS_WITH_RULES
    text = patches.text_of(access.path)
    if access.path.endswith(".jsonl"):
        return any(f'"{label}"' in text for label in _RULE_LABELS)
    header = text.partition("\n---")[0]
    return "\nenforce:" in header or any(id in os.path.basename(access.path) or f"id: {id}" in header for id in book)
