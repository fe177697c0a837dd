from holdtrue.clients.common.hook import PATCH, SHELL, Hooks, existing, own_folder, upwards

_TOOLS = {"Bash": SHELL, "apply_patch": PATCH}


class Codex(Hooks):
    """It can't ask: on "ask" it runs the command. It reads files through the shell, and gives no exit status."""

    tools = _TOOLS
    may_answer_twice = True  # each hook runs only while the user trusts it

    def instruction_files(self, folder: str, root: str) -> list[str]:
        folders = [own_folder("CODEX_HOME", "~/.codex"), *upwards(folder, root)]
        return [path for at in folders for path in existing([at], "AGENTS.override.md", "AGENTS.md")[:1]]

    def size(self, text: str) -> int:
        return len(text.encode(errors="replace"))


HOOKS = Codex()
