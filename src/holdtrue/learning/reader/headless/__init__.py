"""Running a client so that it can only answer: no tools, hooks, MCP servers, instruction files or transcript."""

from holdtrue.learning.reader.headless import claude_code, codex, gemini
from holdtrue.learning.reader.headless.launch import Headless

CLIENTS: dict[str, Headless] = {"claude-code": claude_code.HEADLESS, "codex": codex.HEADLESS, "gemini": gemini.HEADLESS}
