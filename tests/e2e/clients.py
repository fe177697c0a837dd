"""How each client is pointed at the scripted model, and what its tools are called."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.e2e.model import PORT

URL = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True)
class Client:
    command: list[str]  # the prompt follows
    environment: dict[str, str]
    settings: dict[str, str]  # files in the fresh home
    shell: Callable
    read: Callable
    create: Callable
    recall: Callable


def step(name, /, **arguments):
    return {"name": name, "input": arguments}


CLAUDE_TOOLS = "Bash,Read,Write,mcp__holdtrue,mcp__plugin_holdtrue_holdtrue"
CLAUDE_CODE = Client(
    command=["claude", "--permission-mode", "default", "--allowedTools", CLAUDE_TOOLS, "-p"],
    environment={
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "none",
        **dict.fromkeys(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"], "1"),
    },
    settings={},
    shell=lambda command: step("Bash", command=command),
    read=lambda path: step("Read", file_path=str(path)),
    create=lambda path: step("Write", file_path=str(path), content="new"),
    recall=lambda query: step("mcp__holdtrue__recall", query=query),
)

CODEX_SETTINGS = f"""
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
CODEX = Client(
    # The hooks under test are our own, and nobody is there to review them.
    command=["codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust"],
    environment={"MOCK_KEY": "none"},
    settings={".codex/config.toml": CODEX_SETTINGS},
    shell=lambda command: step("exec_command", cmd=command),
    read=lambda path: step("exec_command", cmd=f"cat {path}"),
    create=lambda path: {
        "name": "apply_patch",
        "input": f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n",
    },
    recall=lambda query: {**step("recall", query=query), "namespace": "mcp__holdtrue"},
)

GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False},
}
GEMINI = Client(
    command=["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
    environment={"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    settings={".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    shell=lambda command: step("run_shell_command", command=command),
    read=lambda path: step("read_file", file_path=str(path)),
    create=lambda path: step("write_file", file_path=str(path), content="new"),
    recall=lambda query: step("mcp_holdtrue_recall", query=query),
)

COPILOT = Client(
    command=["copilot", "--allow-all-tools", "-p"],
    environment={
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    },
    settings={},
    shell=lambda command: step("bash", command=command, description="step"),
    read=lambda path: step("view", path=str(path)),
    create=lambda path: step("create", path=str(path), file_text="new"),
    recall=lambda query: step("holdtrue-recall", query=query),
)

OPENCODE_SETTINGS = {
    "model": "mock/mock",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "none"},
            "models": {"mock": {}},
        }
    },
}
OPENCODE = Client(
    command=["opencode", "run"],
    environment={
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_fetch_retries": "0",  # it fetches its plugin types, which ours doesn't need
    },
    settings={".config/opencode/opencode.json": json.dumps(OPENCODE_SETTINGS)},
    shell=lambda command: step("bash", command=command),
    read=lambda path: step("read", filePath=str(path)),
    create=lambda path: step("write", filePath=str(path), content="new"),
    recall=lambda query: step("holdtrue_recall", query=query),
)

CLIENTS = {"claude-code": CLAUDE_CODE, "codex": CODEX, "gemini": GEMINI, "copilot": COPILOT, "opencode": OPENCODE}
