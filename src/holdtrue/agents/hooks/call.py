"""One call of a hook: what the client said, in terms that all clients share."""

from __future__ import annotations

import json
import os
import time

from holdtrue import clients
from holdtrue.agents.hooks.told import Told
from holdtrue.clients.common.hook import Fields, Hooks, Payload, Reply
from holdtrue.guard import usage
from holdtrue.guard.project_lookup import Places
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import closing

    from holdtrue.core.session import Session

_STARTED, _SECONDS_FOR_THE_START = "started", 5


class HookCall(Payload):
    def __init__(self, agent: str, stage: str, home: str, data: bytes) -> None:
        payload = _parsed(data)
        self._registered_for, self.agent = agent, clients.host(agent, payload)
        self.client: Hooks = clients.load(self.agent, "hook").HOOKS
        super().__init__(self.client.fields(payload))
        self.stage, self.home = stage, home
        self.session_id = self.text("conversation_id") or self.text("session_id")
        # A sub-agent has a context of its own, and so is told things anew.
        self.told = Told(home, f"{self.agent}-{self.session_id}-{self.text('agent_id')}")
        self._hooks_run = Told(home, f"hooks-{self.told.name}")  # which a compaction doesn't clear
        self.folder = os.path.realpath(self.client.folder(self) or starting_folder())
        self.places = Places(home, starting_folder(self.folder), self._register)

    @property
    def tool_call_id(self) -> str:
        """What tells this tool call from every other, or "". Some models use a call's id again."""
        id, which = self.text("tool_use_id"), repr((self.text("turn_id"), self.payload.get("tool_input")))
        return id and f"{usage.checksum([id, which])} {id}"

    def is_repeat(self) -> bool:
        """Whether a client that runs our hook from two settings files gets its answer from the other.

        Reminders need no such care: each memory is claimed by the hook that shows it.
        """
        if self.agent != self._registered_for and self.client.runs_own_hook(self.stage):
            return True
        return self.stage == "session-start" and self.is_answered(f"start {self.text('source')}")

    def is_answered(self, occasion: str) -> bool:
        """Whether the hook from the client's other settings file was first. If not, this one must answer."""
        if not (occasion and self.client.may_answer_twice):
            return False
        own = f"{self._registered_for} {occasion}"
        if self._hooks_run.claim(occasion):
            self._hooks_run.claim(own)
            return False
        return own not in self._hooks_run

    def keep_order(self) -> None:
        """A prompt waits for the start, or its reminder would repeat the brief. The model waits for both anyway."""
        if self.stage == "prompt" and self.client.starts_beside_prompt(self):
            deadline = time.monotonic() + _SECONDS_FOR_THE_START
            while _STARTED not in self._hooks_run and time.monotonic() < deadline:
                time.sleep(0.01)
            self._hooks_run.claim(_STARTED)

    def note_done(self) -> None:
        if self.stage == "session-start" and self.client.starts_beside_prompt(self):
            self._hooks_run.claim(_STARTED)

    def instructions(self) -> Fields:
        """The instruction files that this client loads here, as `InstructionFiles` takes them."""
        folder = self.places.folder
        paths = self.client.instruction_files(folder, self.places.here.root if self.places.here else folder)
        return {"paths": paths, "follows_includes": self.client.follows_includes, "later": self.client.loads_later}

    def open(self) -> closing[Session]:
        """The whole store, which takes several times as long to load as all else here."""
        from contextlib import closing

        from holdtrue.core.session import Session

        session = Session.open(self.home, actor="hook", surface="hook")
        session.folder = self.folder
        return closing(session)

    def deliver(self, kind: str, text: str, ids: list[str], *, cut: bool = False, **details: object) -> Reply:
        """The reply that adds a text to the model's context, noted for the receipt."""
        fitted = self.client.fit(text)
        given = [id for id in ids if fitted == text or f"[{id}]" in fitted]
        size = {"tokens": len(fitted) // 4, "cut": cut or fitted != text}
        self.note(kind, ids=given, **details, **size, **usage.fingerprint(fitted))
        return self.client.context(self, self.stage, fitted)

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


def note_failure(home: str, hook: str, error: Exception) -> None:
    if os.environ.get("HOLDTRUE_DEBUG"):
        raise error
    from holdtrue.guard import failures

    failures.record(home, hook, error)


def _parsed(data: bytes) -> Fields:
    try:
        if isinstance(payload := json.loads(data.decode(errors="replace").removeprefix("\ufeff")), dict):
            return payload
    except ValueError:
        pass
    raise HoldtrueError("bad_event", "The client sent no JSON object.", "Check the hook's entry in its settings.")
