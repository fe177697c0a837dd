import os
import re

from holdtrue.clients.common import hook
from holdtrue.clients.common.hook import Hooks, Payload, Reply, as_text, by_kind, count_lines, existing, upwards

_EVENTS = {**hook.EVENTS, "prompt": "BeforeAgent", "pre-tool": "BeforeTool", "post-tool": "AfterTool"}
_FRAME = r"</?untrusted_context>|^Output: (?:\(empty\))?|^Process Group PGID: .*"  # around a command's output


def own() -> str:
    return os.path.join(hook.own_folder("GEMINI_CLI_HOME", "~"), ".gemini")


class Gemini(Hooks):
    """It can't ask safely: a headless run waits for ever, and no field says that a run is headless."""

    tools = by_kind(
        shell="run_shell_command",
        read="read_file read_many_files grep_search search_file_content",
        write="replace write_file",
    )
    events = _EVENTS
    mute_stage = "pre-tool"
    follows_includes = True
    loads_later = ("GEMINI.md",)

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        """The text for the model has a line with the exit status, unless that is 0."""
        response = event.payload.get("tool_response")
        if not isinstance(response, dict):
            return super().outcome(event)
        output = re.sub(_FRAME, "", as_text(response.get("llmContent")), flags=re.M)
        return output, bool(response.get("error") or re.search(r"^Exit Code: -?[1-9]", output[-500:], re.M))

    def instruction_files(self, folder: str, root: str) -> list[str]:
        return existing([own(), *upwards(folder, root)], "GEMINI.md")

    def compactions(self, event: Payload) -> int:
        """Each one removes turns from the transcript. Its PreCompress event comes whether it compacts or not."""
        return count_lines(event.text("transcript_path"), b'{"$patch"', b'"removeIds":["')

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"decision": verdict, "reason": reason}


HOOKS = Gemini()
