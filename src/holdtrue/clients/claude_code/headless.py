from pathlib import Path

from holdtrue.clients.common.headless import SYSTEM_PROMPT, Headless, Invocation

_ONLY_ANSWER = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands")
# Even without tools, it attaches any file that the prompt names as `@path`.
_SWITCHED_OFF = ("FILE_MENTIONS", "ATTACHMENTS", "AUTO_MEMORY", "CLAUDE_MDS")


def _prepare(program: str, scratch: Path, model: str) -> Invocation:
    arguments = [program, "--print", *_ONLY_ANSWER, "--no-session-persistence", "--system-prompt", SYSTEM_PROMPT]
    environment = {f"CLAUDE_CODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF}
    return Invocation([*arguments, *(["--model", model] if model else ())], environment)


HEADLESS = Headless("Claude Code (Anthropic)", "claude", _prepare)
