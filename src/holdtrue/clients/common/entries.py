"""What Holdtrue puts in a client's settings. Each entry can add itself any number of times, and take itself out."""

import re
from importlib import resources
from pathlib import Path
from typing import Any

from holdtrue.clients.common.document import Keys, SettingsDocument
from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

SERVER_NAME = "holdtrue"
HOME_VARIABLE = "HOLDTRUE_HOME"
ITEM = 3  # the keys that lead to an item in the list of hooks: "hooks", the event and its index
_ADDRESS_KEYS = ("url", "httpUrl", "serverUrl")
_PROGRAM_KEYS = ("command", "args", "env", "environment", "cwd")  # a client refuses these beside an address
_OUR_COMMAND = re.compile(r"""holdtrue-hook(?:\.exe)?["']? [\w-]+ [\w-]+(?: \|\| true|; exit 0)?$""")


class Obstacle(Frozen):
    """Something that keeps a connection from working."""

    cause: str
    remedy: str


class ServerEntry(Frozen):
    """The MCP server. What the user added to its entry stays, and so does an entry that points at a workspace."""

    file: Path
    keys: Keys
    value: dict[str, Any]

    def add(self, document: SettingsDocument) -> None:
        found = document.get(self.keys, dict)
        if found is None:
            document.put(self.keys, self.value)
            document.notes["replaced"] = None
            return
        if any(key in found for key in _ADDRESS_KEYS):
            return
        changes = _differences(found, self.value)
        for key in ("env", "environment"):  # the server and the hooks must not end up in different stores
            if key not in self.value and isinstance(found.get(key), dict) and HOME_VARIABLE in found[key]:
                changes.append(((key, HOME_VARIABLE), found[key][HOME_VARIABLE], None))
        if changes:  # an entry of the user's own making, unless there is already a note
            document.notes.setdefault("replaced", [(keys, old) for keys, old, _ in changes])
        for keys, _, new in changes:
            self._set(document, keys, new)

    def drop(self, document: SettingsDocument) -> None:
        if document.get(self.keys, dict) is None:
            return
        replaced = document.notes.get("replaced")
        if not replaced:
            document.remove(self.keys)
        for keys, old in reversed(replaced or ()):
            self._set(document, keys, old)

    def _set(self, document: SettingsDocument, keys: Keys, value: Any) -> None:
        if value is not None:
            document.put((*self.keys, *keys), value)
        elif document.get((*self.keys, *keys)) is not None:
            document.remove((*self.keys, *keys))


def _differences(found: dict[str, Any], wanted: dict[str, Any]) -> list[tuple[Keys, Any, Any]]:
    changes: list[tuple[Keys, Any, Any]] = []
    for key, new in wanted.items():
        old = found.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            changes += [((key, *keys), was, now) for keys, was, now in _differences(old, new)]
        elif old != new:
            changes.append(((key,), old, new))
    return changes


class WorkspaceEntry(ServerEntry):
    """It takes the place of an entry that we made. One that the user made may hold a secret, so it is left alone."""

    def add(self, document: SettingsDocument) -> None:
        found = document.get(self.keys, dict)
        if found is None:
            super().add(document)
        elif changes := {key: value for key, value in self.value.items() if found.get(key) != value}:
            if document.notes.get("replaced", "no note") is not None:
                raise UnreadableError("It has a `holdtrue` entry of your own.", "Remove that, and run this again.")
            for key, value in (changes | dict.fromkeys(_PROGRAM_KEYS)).items():
                self._set(document, (key,), value)


class Hook(Frozen):
    """A handler for one event. It goes last, because Codex trusts hooks by their position."""

    file: Path
    event: str
    handler: dict[str, Any]
    tools: str = ""  # a matcher, so that other tools don't pay for the hook
    grouped: bool = True  # the item lists its handlers, and is not one itself

    def add(self, document: SettingsDocument) -> None:
        if not (places := self.places(document)):
            matcher = {"matcher": self.tools} if self.tools else {}
            item = {**matcher, "hooks": [self.handler]} if self.grouped else {**self.handler, **matcher}
            document.put(("hooks", self.event, len(self._listed(document))), item)
        for place in places:
            if document.get((*place, "command")) != self.handler["command"]:
                document.put((*place, "command"), self.handler["command"])
            if self.misses_tools(document, place) and self._is_alone(document, place):
                document.put((*place[:ITEM], "matcher"), self.tools)

    def drop(self, document: SettingsDocument) -> None:
        for place in reversed(self.places(document)):
            document.remove(place[:ITEM] if self._is_alone(document, place) else place)

    def misses_tools(self, document: SettingsDocument, place: Keys) -> bool:
        """Whether the matcher there leaves out a tool that this release needs. One that the user widened is fine."""
        matcher = document.get((*place[:ITEM], "matcher"))
        if not self.tools or not matcher or matcher == "*":
            return False
        try:
            return not all(re.fullmatch(str(matcher), tool) for tool in re.findall(r"\w+", self.tools))
        except re.error:
            return True

    def obstacle(self, document: SettingsDocument, place: Keys) -> Obstacle | None:
        """Why the client would skip the handler there."""
        return None

    def _is_alone(self, document: SettingsDocument, place: Keys) -> bool:
        return len(place) == ITEM or len(document.get(place[:-1])) == 1

    def _listed(self, document: SettingsDocument) -> list[Any]:
        return document.get(("hooks", self.event), list) or []

    def places(self, document: SettingsDocument) -> list[Keys]:
        """Where the file has handlers of ours for this event."""
        places: list[Keys] = []
        for index, item in enumerate(self._listed(document)):
            if _is_ours(item):
                places.append(("hooks", self.event, index))
            elif isinstance(item, dict) and isinstance(item.get("hooks"), list):
                inner = (number for number, handler in enumerate(item["hooks"]) if _is_ours(handler))
                places += [("hooks", self.event, index, "hooks", number) for number in inner]
        return places


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and bool(_OUR_COMMAND.search(str(handler.get("command", ""))))


class Required(Frozen):
    """A setting that the file must have. It goes again if we added it, and the user has added nothing since."""

    file: Path
    keys: Keys
    value: Any

    def add(self, document: SettingsDocument) -> None:
        if document.get(self.keys) is None:
            document.notes["required"] = self._the_rest(document)
            document.put(self.keys, self.value)

    def drop(self, document: SettingsDocument) -> None:
        if document.get(self.keys) is not None and document.notes.get("required") == self._the_rest(document):
            document.remove(self.keys)

    def _the_rest(self, document: SettingsDocument) -> str:
        return digest(repr({key: value for key, value in document.data().items() if key != self.keys[0]}))


class Plugin(Frozen):
    """A whole file of code, for a client that has plugins instead of hooks. It begins by saying that it is ours."""

    file: Path
    text: str
    commands: dict[str, str]  # what it runs, as a shell would write it, and at which stage

    def add(self, document: SettingsDocument) -> None:
        if document.text.strip() and not self.is_in(document):
            raise UnreadableError("It is not Holdtrue's.", "Rename it and run this again.")
        document.text = self.text

    def drop(self, document: SettingsDocument) -> None:
        if self.is_in(document):
            document.discard()

    def is_in(self, document: SettingsDocument) -> bool:
        return self.text.partition(".")[0] in document.text


class Skill(Frozen):
    """The skill file. One that the user wrote or changed is theirs, and stays."""

    file: Path

    def add(self, document: SettingsDocument) -> None:
        if not document.text or self._is_ours(document):
            document.text = skill()
            document.notes["digest"] = digest(document.text)

    def drop(self, document: SettingsDocument) -> None:
        if self._is_ours(document):
            document.discard()

    def _is_ours(self, document: SettingsDocument) -> bool:
        return document.text == skill() or digest(document.text) == document.notes.get("digest")


def skill() -> str:
    return resources.files("holdtrue.clients").joinpath("SKILL.md").read_text(encoding="utf-8")


Entry = ServerEntry | Hook | Required | Plugin | Skill
