"""One call of a hook: what the client said, in terms that all clients share."""

from __future__ import annotations

import json
import os

from holdtrue import clients
from holdtrue.agents.hooks.conversation import Conversation
from holdtrue.clients.common.payload import Payload
from holdtrue.guard import usage
from holdtrue.guard.places import Places
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from contextlib import closing
    from typing import Any

    from holdtrue.clients.common.hook import Hooks, Reply
    from holdtrue.core.session import Session


class Event(Payload):
    def __init__(self, agent: str, home: str, payload: dict[str, Any]) -> None:
        super().__init__(payload)
        # Cursor also runs the hooks in Claude Code's settings, and sends them its own payloads.
        borrowed = agent != "cursor" and "cursor_version" in payload
        self.agent = "cursor" if borrowed else agent
        self.is_repeat = borrowed and _cursor_is_connected()
        self.client: Hooks = clients.load(self.agent, "hook").HOOKS
        self.home = home
        self.session_id = self.text("conversation_id") or self.text("session_id")
        # A sub-agent has a context of its own, and so is told things anew.
        self.conversation = Conversation(home, f"{self.agent}-{self.session_id}-{self.text('agent_id')}")
        self.folder = os.path.realpath(self.client.folder(self) or starting_folder())
        self.places = Places(home, starting_folder(self.folder), self._register)

    @classmethod
    def read(cls, agent: str, home: str, data: bytes) -> Event:
        try:
            payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
        except ValueError:
            payload = None
        if not isinstance(payload, dict):
            raise HoldtrueError(
                "bad_event", "The client sent no JSON object.", "Check the hook's entry in its settings."
            )
        return cls(agent, home, payload)

    def instructions(self) -> dict[str, Any]:
        """The instruction files that this client loads here, as `InstructionFiles` takes them."""
        folder = self.places.folder
        paths = self.client.instruction_files(folder, self.places.here.root if self.places.here else folder)
        return {"paths": paths, "follows_includes": self.client.follows_includes, "later": self.client.loads_later}

    def open(self, project: str | None = None) -> closing[Session]:
        """The whole store, which takes several times as long to load as all else here."""
        from contextlib import closing

        from holdtrue.core.session import Session

        return closing(Session(self.home, project=project, actor="hook", surface="hook", folder=self.folder))

    def deliver(
        self, kind: str, stage: str, text: str, ids: Sequence[str], *, cut: bool = False, **details: object
    ) -> Reply:
        """The reply that adds a text to the model's context, noted for the receipt."""
        fitted = self.client.fit(text)
        given = [id for id in ids if fitted == text or f"[{id}]" in fitted]
        size = {"tokens": len(fitted) // 4, "cut": cut or fitted != text}
        self.note(kind, ids=given, **details, **size, **usage.fingerprint(fitted))
        return self.client.context(self, stage, fitted)

    def note(self, kind: str, **details: object) -> None:
        usage.record(
            self.home,
            kind,
            surface="hook",
            project=self.places.name(),
            agent=self.agent,
            session=self.session_id,
            subagent=self.text("agent_id"),
            transcript=self.text("transcript_path"),
            **details,
        )

    def _register(self, folder: str) -> None:
        from pathlib import Path

        from holdtrue.core.store.projects import Projects

        Projects(Path(self.home)).around(folder)


def _cursor_is_connected() -> bool:
    from holdtrue.guard.patches import text_of

    return "holdtrue-hook" in text_of(os.path.expanduser("~/.cursor/hooks.json"))
