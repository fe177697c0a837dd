from __future__ import annotations

from holdtrue.hooks.clients.base import READ, SHELL, WRITE, Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.event import Event

_TOOLS = {
    **dict.fromkeys(["Bash", "PowerShell"], SHELL),
    **dict.fromkeys(["Read", "Grep"], READ),
    **dict.fromkeys(["Edit", "MultiEdit", "Write", "NotebookEdit"], WRITE),
}


class ClaudeCode(Client):
    tools = _TOOLS

    def can_ask(self, event: Event) -> bool:
        """With nobody there to ask, it refuses the call."""
        return True


CLIENT = ClaudeCode()
