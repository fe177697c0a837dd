import os

from holdtrue.clients.common.hook import Hooks, Payload, by_kind, existing, files_below, own_folder, upwards


def own() -> str:
    return own_folder("CLAUDE_CONFIG_DIR", "~/.claude")


class ClaudeCode(Hooks):
    tools = by_kind(
        shell="Bash Monitor", powershell="PowerShell", read="Read Grep", write="Edit MultiEdit Write NotebookEdit"
    )
    follows_includes = True
    loads_later = ("CLAUDE.md", "CLAUDE.local.md", ".claude/rules/")

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        """A failure is an event of its own."""
        if "error" in event.payload:
            return "" if event.payload.get("is_interrupt") else event.text("error"), True
        output, failed = super().outcome(event)
        return output, bool(failed)

    def instruction_files(self, folder: str, root: str) -> list[str]:
        """AGENTS.md is read only in a project that has no CLAUDE.md."""
        names = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
        stand_in = [] if existing(upwards(folder, root), *names) else existing(upwards(folder, root), "AGENTS.md")
        rules = [path for at in (own(), os.path.join(root, ".claude")) for path in files_below(f"{at}/rules", ".md")]
        return [*existing(upwards(folder), *names), *existing([own()], "CLAUDE.md"), *stand_in, *rules]

    def can_ask(self, event: Payload) -> bool:
        """With nobody there to ask, it refuses the call."""
        return True


HOOKS = ClaudeCode()
