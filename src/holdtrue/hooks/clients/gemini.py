from holdtrue.hooks.clients.base import READ, SHELL, WRITE, Client, Reply

_TOOLS = {
    "run_shell_command": SHELL,
    **dict.fromkeys(["read_file", "read_many_files", "grep_search", "search_file_content"], READ),
    **dict.fromkeys(["replace", "write_file"], WRITE),
}
_STAGES = {"session-start": "SessionStart", "prompt": "BeforeAgent", "post-tool": "AfterTool"}


class Gemini(Client):
    """It can't ask safely: a headless run waits for ever, and no field says that a run is headless."""

    tools = _TOOLS
    stages = _STAGES

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"decision": verdict, "reason": reason}


CLIENT = Gemini()
