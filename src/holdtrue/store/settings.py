"""Settings: TOML in the home and in a project's tree, over the defaults."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.result import Problem
from holdtrue.model.text import digest
from holdtrue.store import files
from holdtrue.store.journal import Journal
from holdtrue.store.trees import Tree

FILE = "config.toml"
APPROVAL_ID = "settings"

Value = str | int | bool
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _never(value: Value) -> bool:
    return False


def _always(value: Value) -> bool:
    return True


def _stays_inside(value: Value) -> bool:
    parts = str(value).replace("\\", "/").split("/")
    return parts[0] == ".holdtrue" and ".." not in parts


@dataclass(frozen=True, slots=True)
class Setting:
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
    "writes": Setting(
        "ask",
        "What an agent learns by itself: `ask` makes a proposal, `auto` saves it as private and unreviewed.",
        ("ask", "auto"),
        lambda value: value == "ask",
    ),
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


@dataclass(slots=True)
class Settings:
    """The settings in force, where each came from, and what was wrong with the files."""

    values: dict[str, Value] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    waiting: str = ""  # the project's settings file, when it changed and is not yet approved

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key, SETTINGS[key].default)

    @classmethod
    def load(cls, journal: Journal, home: Tree, project: Tree | None) -> "Settings":
        settings = cls()
        for tree in filter(None, (home, project)):
            path = os.path.join(tree.root, FILE)
            try:
                content = read_file(tree)
                if tree.shared and not journal.is_approved(tree.key, APPROVAL_ID, approval_digest(content)):
                    settings.waiting = content
                else:
                    settings._take(tree, parse(content))
            except FileNotFoundError:
                continue
            except UnreadableError as error:
                settings.problems.append(Problem(path, error.line, error.cause, error.remedy))
        return settings

    def _take(self, tree: Tree, pairs: dict[str, object]) -> None:
        path = os.path.join(tree.root, FILE)
        for key, raw in pairs.items():
            try:
                self.values[key] = checked(key, raw, in_repository=tree.shared)
                self.origins[key] = path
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
    if in_repository and not setting.repository_may(value):
        raise HoldtrueError(
            "bad_setting",
            f"A repository can't set {key} to {shown(raw)}.",
            f"Set it for yourself with `holdtrue config set {key} VALUE`.",
        )
    return value


def read_file(tree: Tree) -> str:
    return files.decode(files.read_bounded(os.path.join(tree.root, FILE), limits.TEXT_BYTES))


def approval_digest(content: str) -> str:
    return digest(files.unix_lines(content))


def parse(content: str) -> dict[str, object]:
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
        name = prefix + key.lower().replace("-", "_")
        if isinstance(value, dict):
            yield from _flatten(value, f"{name}.")
        else:
            yield name, value
