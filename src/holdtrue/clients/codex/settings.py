import re
from pathlib import Path
from typing import Any

from holdtrue.clients.codex.hook import HOOKS, own
from holdtrue.clients.common.document import Keys, SettingsDocument
from holdtrue.clients.common.editing import setting
from holdtrue.clients.common.entries import ITEM, Hook, Obstacle, Skill
from holdtrue.clients.common.settings import ByUrl, Client, Launch, matcher, skill_in
from holdtrue.model.text import digest

_REVIEW = "Start Codex and accept the review, or use /hooks."
# A required server that is out of reach would keep Codex from starting.
REMOTE = ByUrl(
    lambda url, name: {"url": url, "bearer_token_env_var": name, "required": False},
    "Codex",
    "~/.codex/config.toml",
    "mcp_servers",
)


class ReviewedHook(Hook):
    """Codex runs a hook only once the user has trusted it as it now is, and notes a hash of it in config.toml."""

    def add(self, document: SettingsDocument) -> None:
        for place in self.places(document):  # so that a trust of the old definition is not taken for one of the new
            if trusted := self._state(place).get("trusted_hash"):
                document.notes.setdefault("trusted", {}).setdefault(trusted, self._definition(document, place))
        super().add(document)

    def obstacle(self, document: SettingsDocument, place: Keys) -> Obstacle | None:
        state, definition = self._state(place), self._definition(document, place)
        if state.get("enabled") is False:
            return Obstacle("A hook is turned off in Codex.", "Turn it on with /hooks.")
        if not state.get("trusted_hash"):
            return Obstacle("Codex skips hooks that are not yet trusted.", _REVIEW)
        if document.notes.get("trusted", {}).get(state["trusted_hash"], definition) != definition:
            return Obstacle("Codex skips hooks that have changed since they were trusted.", _REVIEW)
        return None

    def _state(self, place: Keys) -> dict[str, Any]:
        event = re.sub("(?<=.)(?=[A-Z])", "_", self.event).lower()
        states = setting(self.file.with_name("config.toml"), "hooks", "state")
        names = (f"{file}:{event}:{place[2]}:{place[-1]}" for file in (self.file, self.file.resolve()))
        found = (states.get(name) for name in names) if isinstance(states, dict) else ()
        return next((state for state in found if isinstance(state, dict)), {})

    def _definition(self, document: SettingsDocument, place: Keys) -> str:
        return digest(repr((document.get((*place[:ITEM], "matcher")), document.get(place))))


class _FormerSkill(Skill):
    """Where an earlier release put the skill file."""

    add = Skill.drop


def client(launch: Launch) -> Client:
    folder = Path(own())
    hooks = (
        ReviewedHook(folder / "hooks.json", event, launch.handler("codex", stage), matcher(stage, HOOKS.tools))
        for stage, event in (*HOOKS.events.items(), ("session-start", "SubagentStart"))
    )
    former = skill_in(folder).file
    return Client(
        title="Codex",
        program="codex",
        folder=folder,
        # Codex waits only for a required server. Another one's tools are missing from the first turns.
        server=launch.server(folder / "config.toml", "mcp_servers", required=True, startup_timeout_sec=30),
        hooks=tuple(hooks),
        skills=(skill_in(Path.home() / ".agents"), *([_FormerSkill(former)] if former.exists() else [])),
        advice="Codex skips hooks until you trust them: start it and accept the review, or use /hooks.",
    )
