"""Settings: TOML in the home and in a project's tree, over the defaults."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from holdtrue.core.store import files
from holdtrue.core.store.edits import Edits
from holdtrue.core.store.journal import Bucket, Changes, Journal, never
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.result import Frozen, Problem
from holdtrue.model.text import digest

FILE = "config.toml"
PROJECTS = "projects"  # the home's table of what the user set for single projects, by their labels
FOR_THIS_PROJECT = ", for this project"  # after the path, in the origin of such a setting
APPROVAL_ID = "settings"
_IN_FORCE: Bucket[str] = Bucket("settings_in_force", erase_if=never)  # each project's settings as last approved
# The digest of the settings that wait for approval, so that git is asked once.
_FROM_GIT: Bucket[str] = Bucket("settings_from_git", erase_if=never)

Value = str | int | bool
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _never(value: Value) -> bool:
    return False


def _always(value: Value) -> bool:
    return True


def _stays_inside(value: Value) -> bool:
    """A repository may move the line files within its tree, but not onto anything else that the tree holds."""
    return (
        re.fullmatch(r"\.holdtrue/(?!(?:memories|wiki|raw|edges)/)[^.].*\.(?:txt|json)", str(value), re.I) is not None
    )


def _in_project(path: str) -> bool:
    parts = [part.lower().rstrip(" ") for part in path.replace("\\", "/").split("/")]
    return parts[-1] not in ("", ".") and not ({"..", ".git"} & set(parts) or re.search(r"^[/\\~]|[:\0-\x1f]", path))


def _misplaced(path: str, *, sidecar: bool) -> str:
    """The remedy, if one of the line files would leave the project, or overwrite the other or a file of the tree."""
    plain = posixpath.normpath(path.replace("\\", "/")).lower()
    if not _in_project(path):
        return "Name a file inside the project, relative to its root."
    if plain.endswith(".json") != sidecar:
        return "The sidecar's name must end in .json, and the line file's must not."
    if plain.partition("/")[0] == ".holdtrue" and not _stays_inside(plain):
        return "In .holdtrue/, name a .txt or .json file outside memories/, wiki/, raw/ and edges/."
    return ""


class Setting(Frozen):
    default: Value
    meaning: str
    choices: tuple[str, ...] = ()
    repository_may: Callable[[Value], bool] = _never  # a repository can never loosen trust

    def read(self, raw: object) -> Value:
        """Raises ValueError, saying what would do."""
        text = str(raw).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise ValueError("true or false")
            return _TRUTH[text.lower()]
        if isinstance(self.default, int):
            if not text.isdecimal() or not 0 < int(text[:12]) < 10**9:
                raise ValueError("a whole number from 1")
            return int(text)
        if isinstance(raw, list) or (self.choices and text.lower() not in self.choices):
            raise ValueError(" or ".join(self.choices) or "text")
        return text.lower() if self.choices else text


SETTINGS = {
    "active": Setting(
        True,
        "With `false`, hooks give no brief or reminder, and no conversation is captured or read. Rules still hold.",
        repository_may=lambda value: not value,
    ),
    "reminders": Setting(
        "all",
        "What hooks show unasked: `all` memories, only `constraints` (what forbids or demands something), or `off`.",
        ("all", "constraints", "off"),
        lambda value: value == "all",
    ),
    "writes": Setting(
        "ask",
        "What an agent learns by itself: `ask` makes a proposal, `auto` saves it as private and unreviewed.",
        ("ask", "auto"),
        lambda value: value == "ask",
    ),
    "reader.use": Setting(
        "off",
        "Who reads conversations and commits: nobody (`off`), the client that each came from (`auto`), one client, "
        "`reader.command`, or only an `agent` that you ask in a conversation.",
        ("off", "auto", "claude-code", "codex", "gemini", "command", "agent"),
    ),
    "reader.model": Setting("", "The model that a client reads with, instead of its usual one."),
    "reader.command": Setting("", "A shell command that takes a job on its standard input, and prints the answer."),
    "reader.daily_tokens": Setting(200_000, "Reading in the background stops once a day's jobs have cost this much."),
    "reader.timeout": Setting(300, "The seconds that a reader gets for one job."),
    "reader.review": Setting(False, "Every finding waits in the inbox.", repository_may=bool),
    "team": Setting("", "The team tree that is written to, when there are several."),
    "semantic.model": Setting("", "The embedding model: a Hugging Face name or a folder."),
    "semantic.reranker": Setting("", "The cross-encoder that reorders the best hits."),
    "semantic.nli": Setting("", "The inference model that looks for contradictions in new memories."),
    "auto.consolidate": Setting(False, "A near-duplicate supersedes the older memory at once."),
    "auto.sweep": Setting(False, "Archive a few old, unused, unlinked memories now and then."),
    "lines.path": Setting(".holdtrue/lines.txt", "The line file, in the project.", (), _stays_inside),
    "lines.metadata_path": Setting(".holdtrue/lines.json", "The line file's sidecar.", (), _stays_inside),
    "lines.max_lines": Setting(200, "The oldest lines past this many are pruned.", (), _always),
    "lines.dedupe": Setting(True, "Adding a line again leaves one newest copy.", (), _always),
    "lines.trim_blank_lines": Setting(True, "Drop blank lines when the line file is written.", (), _always),
}


class WaitingSettings(Frozen):
    """A project's settings file as it was approved, which still holds, and as it is now. No file is ""."""

    approved: str
    content: str


@dataclass(slots=True, eq=False, repr=False)
class Settings:
    """The settings in force, where each came from, and what was wrong with the files."""

    values: dict[str, Value] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    waiting: WaitingSettings | None = None

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key, SETTINGS[key].default)

    @classmethod
    def load(cls, journal: Journal, home: Tree, shared: Tree | None, project: Project | None = None) -> "Settings":
        """The home's, then those that the project shares, then what the user set for that project alone."""
        settings, here = cls(), dict[str, object]()
        for tree in filter(None, (home, shared)):
            path = os.path.join(tree.root, FILE)
            try:
                content = read_file(tree)
                if tree.shared and (waiting := _waiting(journal, tree, content)):
                    settings.waiting, content = waiting, waiting.approved
                for key, raw in parse(content).items() if content else ():
                    table, _, rest = key.partition(".")
                    label, _, name = rest.partition(".")
                    if tree.shared or table != PROJECTS:
                        settings._take(tree, key, raw)
                    elif project and project.sees(label):
                        here[name] = raw
            except UnreadableError as error:
                settings.problems.append(Problem(path, error.line, error.cause, error.remedy))
        for key, raw in here.items():
            settings._take(home, key, raw, FOR_THIS_PROJECT)
        return settings

    def _take(self, tree: Tree, key: str, raw: object, reach: str = "") -> None:
        path = os.path.join(tree.root, FILE)
        try:
            self.values[key] = checked(key, raw, in_repository=tree.shared)
            self.origins[key] = path + reach
        except HoldtrueError as error:
            self.problems.append(Problem(path, 1, f"{error.cause} It is ignored.", error.next_step))


def known(key: str) -> Setting:
    if key not in SETTINGS:
        raise HoldtrueError("bad_setting", f"{shown(key)} is not a setting.", f"Use: {', '.join(SETTINGS)}.")
    return SETTINGS[key]


def checked(key: str, raw: object, *, in_repository: bool) -> Value:
    setting = known(key)
    try:
        value = setting.read(raw)
    except ValueError as error:
        raise HoldtrueError("bad_setting", f"{key} can't be {shown(raw)}.", f"Make it {error}.") from None
    if key.endswith("path") and (remedy := _misplaced(str(value), sidecar=key == "lines.metadata_path")):
        raise HoldtrueError("bad_setting", f"{key} can't be {shown(raw)}.", remedy)
    if in_repository and not setting.repository_may(value):
        raise HoldtrueError(
            "bad_setting",
            f"A repository can't set {key} to {shown(raw)}.",
            f"Set it for yourself with `holdtrue config set {key} VALUE`.",
        )
    return value


def read_file(tree: Tree) -> str:
    try:
        return files.decode(files.read_bounded(os.path.join(tree.root, FILE), limits.TEXT_BYTES))
    except FileNotFoundError:
        return ""


def approve(changes: Changes, tree: Tree, content: str) -> None:
    """Put this version of a project's settings in force, now and whenever the file has it again."""
    changes.approvals.append((tree.key, APPROVAL_ID, approval_digest(content)))
    _IN_FORCE.change(changes, tree.key, content)


def _waiting(journal: Journal, tree: Tree, content: str) -> WaitingSettings | None:
    """The change that waits, unless the user approved this content before or has just typed it."""
    in_force, version = _IN_FORCE.get(journal, tree.key) or "", approval_digest(content)
    if content == in_force:
        return None
    if _FROM_GIT.get(journal, tree.key) == version and not journal.is_approved(tree.key, APPROVAL_ID, version):
        return WaitingSettings(in_force, content)
    changes = Changes()
    own = journal.is_approved(tree.key, APPROVAL_ID, version) or _typed_here(journal, tree, in_force)
    if own:
        approve(changes, tree, content)
    _FROM_GIT.change(changes, tree.key, None if own else version)
    journal.commit(changes)
    return None if own else WaitingSettings(in_force, content)


def _typed_here(journal: Journal, tree: Tree, in_force: str) -> bool:
    edits = Edits(tree)
    base = edits.base(FILE)
    if base is None:
        return False
    if not base:
        return bool(in_force) or edits.additions_are_own(journal)
    return journal.is_approved(tree.key, APPROVAL_ID, approval_digest(files.decode(base)))


def approval_digest(content: str) -> str:
    return digest(files.unix_lines(content))


@lru_cache(maxsize=64)  # every view of the store reads each project's settings
def parse(content: str) -> Mapping[str, object]:
    """The file's values by dotted key. Raises UnreadableError."""
    import tomllib

    try:
        return dict(_flatten(tomllib.loads(files.unix_lines(content))))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise UnreadableError(
            f"It is not valid TOML, so the defaults hold: {error}.",
            "Correct it, or run `holdtrue config set`, which replaces it and keeps a copy.",
            int(line[1]) if line else 1,
        ) from None


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        name = prefix + (key if prefix == f"{PROJECTS}." else key.lower().replace("-", "_"))
        if isinstance(value, dict):
            yield from _flatten(value, f"{name}.")
        else:
            yield name, value
