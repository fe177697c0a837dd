"""Before a tool runs, hold it to the rules in force. Around it, remind the agent of what is on record about it.

Rules are judged here, and never by a server. With no objection, the client's own permissions decide.
"""

import os
import re

from holdtrue.agents.hooks import reminding
from holdtrue.agents.hooks.call import HookCall, note_failure
from holdtrue.clients.common.hook import DELETE, PATCH, POWERSHELL, READ, SHELL, Fields, Reply, as_text
from holdtrue.guard import access, patches, shell
from holdtrue.guard.access import Access
from holdtrue.guard.globs import within
from holdtrue.guard.rules import BOOK, Book, read_book
from holdtrue.guard.script import resolve
from holdtrue.guard.verdict import Action, Objection, judge
from holdtrue.model.errors import StoreError
from holdtrue.model.home import state_path
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, FILE, Moment

# The arguments in which the clients' tools name the folder that a command runs in, a file, or files by pattern.
_FOLDER_KEYS = ("dir_path", "directory", "workdir", "working_directory")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "target_file", "path", "dir_path")
_PATTERN_KEYS = ("include", "include_pattern", "paths", "glob")
_READ_AT_EACH_END = 1_000_000  # characters of output
_MOST_SHOWN = 3
_LINE_CHARS = 600
_DENIED = "Don't look for another way to do it. If it has to be done, tell the user, who can do it or change the rule."
_PAUSED = (
    "This call was paused once, so that you read this first. If it is still the right call, repeat it: it will run."
)
_CANNOT_ASK = (
    "This needs the user's OK, which this client can't ask for. Don't look for another way to do it: "
    "show the user the exact command or change, so that they can run it in their own terminal."
)
_MOST_FILES = 50


def pre_tool(hook: HookCall) -> Reply | None:
    try:
        if not (action := _action_of(hook)):
            return None
        objections = judge(action, _book(hook), hook.places)
    except Exception as error:  # noqa: BLE001 (rules that can't be read or applied don't let a call through)
        note_failure(hook.home, f"{hook.agent} pre-tool", error)
        return _refusal(hook, [Objection("ask", "The rules could not be checked. `holdtrue status` says why.")])
    if objections and objections[0].verdict != "pause":
        return _refusal(hook, objections)
    if pauses := [objection for objection in objections if _is_first_pause(hook, objection)][:_MOST_SHOWN]:
        hook.note("rule", ids=list(dict.fromkeys(o.id for o in pauses)), verdict="pause", rule=pauses[0].rule)
        return hook.client.decision("deny", "\n".join([*map(_described, pauses), _PAUSED]))
    return reminding.reply(hook, _moments_before(hook, action))


def post_tool(hook: HookCall) -> Reply | None:
    if not (action := _action_of(hook)):
        return None
    moments = _failure(hook, action) if action.command else []
    if hook.client.mute_stage == "pre-tool":
        moments += _moments_before(hook, action)
    moments += _moment_of_files(hook, FILE, [each.path for each in action.accesses])
    return reminding.reply(hook, moments)


def _book(hook: HookCall) -> Book:
    """Opening the store puts a missing or damaged book back. In CI it also reads the trusted branch's rules."""
    try:
        book, is_written = read_book(hook.home), os.path.exists(state_path(hook.home, BOOK))
        is_unused = not os.path.isdir(os.path.join(hook.home, "history"))
        if book or (not os.environ.get("HOLDTRUE_TRUST") and (is_written or is_unused)):
            return book
    except StoreError:
        pass
    with hook.open() as session:
        session.refresh()
    return read_book(hook.home)


def _is_first_pause(hook: HookCall, objection: Objection) -> bool:
    """Where the pause can't be noted, a repeat would be refused for ever. So there is none."""
    mark = f"pause-{objection.id}-{objection.rule}"
    if not hook.told.claim(mark) or mark not in hook.told:
        return False
    hook.told.claim(objection.id)  # the refusal is its reminder
    return True


def _refusal(hook: HookCall, objections: list[Objection]) -> Reply | None:
    if hook.is_answered(hook.tool_call_id):
        return None
    first = objections[0]
    decisive = [objection for objection in objections if objection.verdict == first.verdict]
    lines = [_described(objection) for objection in decisive[:_MOST_SHOWN]]
    verdict = first.verdict if hook.client.can_ask(hook) else "deny"
    if verdict == "deny" and not all(objection.way_round for objection in decisive):
        lines.append(_DENIED if first.verdict == "deny" else _CANNOT_ASK)
    hook.note("rule", ids=list(dict.fromkeys(o.id for o in decisive if o.id)), verdict=verdict, rule=first.rule)
    return hook.client.decision(verdict, "\n".join(lines))


def _described(objection: Objection) -> str:
    source = f"Holdtrue rule `{objection.rule}` [{objection.id}]" if objection.id else "Holdtrue"
    line = f"{source}: {objection.reason} {objection.way_round}".strip()[:_LINE_CHARS]
    return "".join(character if character.isprintable() else " " for character in line)


def _moments_before(hook: HookCall, action: Action) -> list[Moment]:
    """The moments of a call that is about to run: its command, and the files that it will change."""
    command = [Moment(COMMAND, command=action.command, folder=action.folder)] if action.calls else []
    return command + _moment_of_files(hook, EDIT, [each.path for each in action.accesses if each.kind == access.WRITE])


def _moment_of_files(hook: HookCall, kind: str, paths: list[str]) -> list[Moment]:
    """One moment, for those of the files that lie in the same checkout as the first."""
    files = [path for path in list(dict.fromkeys(paths))[:_MOST_FILES] if not os.path.isdir(path)]
    roots = (checkout.root for path in files for checkout in hook.places.holding(path) if within(path, checkout.root))
    root = next(roots, hook.places.folder)
    inside = [path for path in files if within(path, root)]
    return [Moment(kind, paths=inside, folder=root)] if inside else []


def _failure(hook: HookCall, action: Action) -> list[Moment]:
    from holdtrue.guard import routine
    from holdtrue.guard.output import ends

    output, failed = hook.client.outcome(hook)
    if failed is False and any(joint in action.command.strip() for joint in "|;\n"):
        failed = None  # `pytest | tail` and `make; echo done` succeed whatever their first part does
    if not output.strip() or failed is False:
        return []
    # The errors in a log that `cat` shows, or in the code that `grep` finds, are not this command's.
    if failed is None and all(map(routine.only_reads_text, action.calls)):
        return []
    output = ends(output, _READ_AT_EACH_END)
    return [Moment(FAILURE, output, action.command, folder=action.folder, status_known=failed is not None)]


def _action_of(hook: HookCall) -> Action | None:
    """None for a tool that neither runs a command nor touches a file."""
    kind, arguments = hook.client.tool(hook)
    folder = hook.folder
    if not kind:
        return None
    if kind in (SHELL, POWERSHELL):
        folder = resolve(next(iter(_texts(arguments, _FOLDER_KEYS)), "."), folder)
        command = _command(arguments)
        return Action(folder, shell.from_powershell(command) if kind == POWERSHELL else command)
    named = patches.paths(_command(arguments)) if kind == PATCH else _texts(arguments, _PATH_KEYS)
    paths = [resolve(name, folder) for name in named]
    if kind == READ:
        return Action(folder, touched=_reads(arguments, paths, folder))
    return Action(folder, touched=[Access(access.WRITE, path, deep=kind == DELETE) for path in paths])


def _reads(arguments: Fields, paths: list[str], folder: str) -> list[Access]:
    """A tool that is given a folder, or no path, searches all that its filters let through."""
    patterns = _texts(arguments, _PATTERN_KEYS)
    globs = [
        glob for pattern in patterns for glob in (pattern.split() if "{" in pattern else re.split("[ ,]", pattern))
    ]
    starts = paths or [folder]
    named = [path for pattern in patterns for path in access.expand(pattern, starts[0])]
    searched = [read for start in starts for read in access.search(start, globs, _texts(arguments, ("type",)))]
    return searched + [Access(access.READ, path, deep=True) for path in named]


def _command(arguments: Fields) -> str:
    command = arguments.get("command")
    if isinstance(command, list):
        from shlex import join

        return join(map(as_text, command))
    return as_text(command)


def _texts(arguments: Fields, keys: tuple[str, ...]) -> list[str]:
    values = [arguments.get(key) for key in keys]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return list(filter(None, map(as_text, flat)))
