from holdtrue.clients.common.hook import Hooks, by_kind, existing, own_folder, upwards


def own() -> str:
    return own_folder("CODEX_HOME", "~/.codex")


class Codex(Hooks):
    """It can't ask: on "ask" it runs the command. It reads files through the shell, and gives no exit status."""

    tools = by_kind(shell="Bash", patch="apply_patch")
    counts_bytes = True
    may_answer_twice = True  # each hook runs only while the user trusts it

    def instruction_files(self, folder: str, root: str) -> list[str]:
        folders = [own(), *upwards(folder, root)]
        return [path for at in folders for path in existing([at], "AGENTS.override.md", "AGENTS.md")[:1]]


HOOKS = Codex()
