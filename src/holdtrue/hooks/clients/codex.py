from holdtrue.hooks.clients.base import PATCH, SHELL, Client

_TOOLS = {"Bash": SHELL, "apply_patch": PATCH}


class Codex(Client):
    """It can't ask: on "ask" it runs the command. It reads files through the shell."""

    tools = _TOOLS

    def size(self, text: str) -> int:
        return len(text.encode(errors="replace"))


CLIENT = Codex()
