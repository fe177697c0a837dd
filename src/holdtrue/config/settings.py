"""Reading and changing settings."""

from dataclasses import field
from typing import Any

from holdtrue.lines import recency
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.model.result import ALWAYS, Problem, Result
from holdtrue.model.text import counted, digest
from holdtrue.session import Session, operation
from holdtrue.store import files, settings
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree


@frozen
class SettingValue(Result):
    key: str
    value: settings.Value = field(metadata=ALWAYS)
    origin: str = "default"


@frozen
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
    session: Session, key: str, value: settings.Value, *, shared: bool = False, dry_run: bool = False
) -> Configuration:
    """Change a setting for this user, or with `shared` in the project's own settings file."""
    session.require_user("change settings")
    checked = settings.checked(key, value, in_repository=shared)
    tree = session.tree("project" if shared else "private")
    with session.writing(dry_run=dry_run) as plan:
        if shared and session.settings.waiting:
            raise HoldtrueError(
                "not_approved",
                "The project's settings have a change waiting.",
                "See `holdtrue review` first.",
            )
        document, note = _editable(plan, tree, key)
        *tables, name = key.split(".")
        table = document
        for part in tables:
            table = table.setdefault(part, {})
        table[name] = checked
        content = document.as_string()
        plan.write(tree, settings.FILE, content.encode())
        if shared:
            settings.approve(plan.changes, tree, content)
        plan.log("configured", key)
    if key == "lines.max_lines" and (over := recency.list_lines(session, touch=False).total - int(checked)) > 0:
        note += f"That {'would prune' if dry_run else 'pruned'} {counted(over, 'line')}, the oldest first."
    if dry_run:
        note = f"Dry run: nothing was changed. {note}".strip()
    elif key == "lines.max_lines":
        recency.prune(session)
    return Configuration((SettingValue(key, checked, str(tree.root / settings.FILE)),), note)


def _editable(plan: Plan, tree: Tree, key: str) -> tuple[Any, str]:
    """The settings file with its comments, or a new one if it is malformed."""
    import tomlkit

    data = plan.read(tree, settings.FILE) or b""
    try:
        content = files.unix_lines(files.decode(data))
        if key.partition(".")[0] not in settings.parse(content) or "." not in key:
            return tomlkit.parse(content), ""
    except UnreadableError:
        pass
    copy = f"{settings.FILE}.{digest(data)[:6]}.bak"
    plan.write(tree, copy, data)
    return tomlkit.document(), f"The settings file was malformed; it is kept as {tree.root / copy}."
