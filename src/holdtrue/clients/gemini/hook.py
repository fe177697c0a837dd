import os
import re

from holdtrue.clients.common.hook import (
    READ,
    SHELL,
    WRITE,
    Hooks,
    Payload,
    Reply,
    as_text,
    count_lines,
    existing,
    own_folder,
    upwards,
)

_TOOLS = {
    "run_shell_command": SHELL,
    **dict.fromkeys(["read_file", "read_many_files", "grep_search", "search_file_content"], READ),
    **dict.fromkeys(["replace", "write_file"], WRITE),
}
_STAGES = {"session-start": "SessionStart", "prompt": "BeforeAgent", "post-tool": "AfterTool"}  # not BeforeTool
_FRAME = r"</?untrusted_context>|^Output: (?:\(empty\))?|^Process Group PGID: .*"  # around a command's output


class Gemini(Hooks):
    """It can't ask safely: a headless run waits for ever, and no field says that a run is headless."""

    tools = _TOOLS
    stages = _STAGES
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
        own = os.path.join(own_folder("GEMINI_CLI_HOME", "~"), ".gemini")
        return existing([own, *upwards(folder, root)], "GEMINI.md")

    def compactions(self, event: Payload) -> int:
        """Each one removes turns from the transcript. Its PreCompress event comes whether it compacts or not."""
        return count_lines(event.text("transcript_path"), b'{"$patch"', b'"removeIds":["')

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"decision": verdict, "reason": reason}


HOOKS = Gemini()
