"""Reading and changing settings."""

from contextlib import suppress
from dataclasses import field
from typing import Any

from holdtrue.content import lines
from holdtrue.core.session import Session, operation
from holdtrue.core.store import files, settings
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.result import ALWAYS, Problem, Result
from holdtrue.model.text import counted, digest


class SettingValue(Result):
    key: str
    value: settings.Value = field(metadata=ALWAYS)
    origin: str = "default"


class Configuration(Result):
    settings: tuple[SettingValue, ...]
    note: str = ""
    problems: tuple[Problem, ...] = ()


@operation
def config_get(session: Session, key: str | None = None) -> Configuration:
    """One setting, or all, with the file that each comes from."""
    if key:
        settings.known(key)
    current = session.settings
    keys = [key] if key else settings.SETTINGS
    path = session.home / settings.FILE
    note = "" if path.exists() else f"There is no {path}, so the defaults hold."
    if current.waiting:
        note += " The project's settings wait for approval: see `holdtrue review`."
    values = tuple(SettingValue(k, current[k], current.origins.get(k, "default")) for k in keys)
    return Configuration(values, note.strip(), tuple(current.problems))


@operation
def config_set(
    session: Session,
    key: str,
    value: settings.Value,
    *,
    shared: bool = False,
    here: bool = False,
    dry_run: bool = False,
) -> Configuration:
    """Change a setting for this user: everywhere, or only `here`. With `shared`, in the project's own settings file."""
    session.require_user("change settings")
    checked = settings.checked(key, value, in_repository=shared)
    place = [*(_table_for_here(session, shared) if here else ()), *key.split(".")]
    tree = session.tree("project" if shared else "private")
    with session.writing(dry_run=dry_run) as plan:
        if shared and session.settings.waiting:
            cause = "The project's settings have a change waiting."
            raise HoldtrueError("not_approved", cause, "See `holdtrue review` first.")
        document, note = _editable(plan, tree, ".".join(place))
        *tables, name = place
        table = document
        for part in tables:
            table = table.setdefault(part, {})
        table[name] = checked
        content = document.as_string()
        plan.write(tree, settings.FILE, content.encode())
        if shared:
            settings.approve(plan.changes, tree, content)
        plan.log("configured", key)
    if key == "lines.max_lines" and (over := lines.list_lines(session, touch=False).total - int(checked)) > 0:
        note += f"That {'would prune' if dry_run else 'pruned'} {counted(over, 'line')}, the oldest first."
    if not (here or shared) and session.settings.origins.get(key, "").endswith(settings.FOR_THIS_PROJECT):
        note += " This project keeps its own value, which `--here` changes."
    if dry_run:
        note = f"Dry run: nothing was changed. {note}".strip()
    elif key == "lines.max_lines":
        lines.prune(session)
    origin = f"{tree.root / settings.FILE}{settings.FOR_THIS_PROJECT if here else ''}"
    return Configuration((SettingValue(key, checked, origin),), note.strip())


def _table_for_here(session: Session, shared: bool) -> tuple[str, str]:
    if shared:
        raise HoldtrueError("bad_setting", "`here` is for you alone, and `shared` for everyone.", "Give one of them.")
    if not session.project:
        raise HoldtrueError("no_project", "This is not inside a project.", "Run it inside the project.")
    return settings.PROJECTS, session.project.label


def _editable(plan: Plan, tree: Tree, key: str) -> tuple[Any, str]:
    """The settings file with its comments, or a new one if it is malformed."""
    import tomlkit

    data = plan.read(tree, settings.FILE) or b""
    with suppress(UnreadableError):
        content = files.unix_lines(files.decode(data))
        if key.partition(".")[0] not in settings.parse(content) or "." not in key:
            return tomlkit.parse(content), ""
    copy = f"{settings.FILE}.{digest(data)[:6]}.bak"
    plan.write(tree, copy, data)
    return tomlkit.document(), f"The settings file was malformed; it is kept as {tree.root / copy}."
