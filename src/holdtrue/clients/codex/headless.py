"""Codex has no switch for its global AGENTS.md, so it runs in a scratch home with the user's login and provider."""

import json
import os
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from holdtrue.clients.codex.hook import own
from holdtrue.clients.common.headless import SYSTEM_PROMPT, Headless, Invocation, lend

_KEPT_SETTINGS = (
    *("model", "model_provider", "model_providers", "model_reasoning_effort", "oss_provider", "openai_base_url"),
    *("chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id", "analytics"),
)
_FEATURES = """apps browser_use computer_use daemon_auto_start goals hooks image_generation memories plugins
    shell_snapshot shell_tool sleep_tool tool_suggest unbounded_connection_retries unified_exec view_image"""
_ONLY_ANSWER = {
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "check_for_update_on_startup": False,
    "agents": {"enabled": False},
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "tools": {"experimental_request_user_input": {"enabled": False}, "update_plan": {"enabled": False}},
    "features": dict.fromkeys(_FEATURES.split(), False),
}
# The other tools come with the model's entry in the catalogue.
_NO_TOOLS: dict[str, Any] = {
    **dict.fromkeys(["apply_patch_tool_type", "tool_mode", "multi_agent_version", "model_messages"]),
    "shell_type": "disabled",
    "supports_search_tool": False,
    "experimental_supported_tools": [],
    "base_instructions": SYSTEM_PROMPT,
}


def _prepare(program: str, scratch: Path, model: str) -> Invocation:
    file = Path(own(), "config.toml")
    settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    settings |= settings.get("profiles", {}).get(settings.get("profile"), {})
    kept = {key: settings[key] for key in _KEPT_SETTINGS if key in settings} | ({"model": model} if model else {})
    lend(["auth.json", ".env"], file.parent, scratch)
    catalogue, prompt = scratch / "models.json", scratch / "system.md"
    catalogue.write_text(json.dumps({"models": [each | _NO_TOOLS for each in _models(program, scratch)]}))
    prompt.write_text(SYSTEM_PROMPT)
    files = {"model_catalog_json": str(catalogue), "model_instructions_file": str(prompt)}
    (scratch / "config.toml").write_text(tomlkit.dumps(kept | files | _ONLY_ANSWER), encoding="utf-8")
    arguments = [program, "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-"]
    return Invocation(arguments, {"CODEX_HOME": str(scratch)})


def _models(program: str, scratch: Path) -> list[dict[str, Any]]:
    listing = subprocess.run(
        [program, "debug", "models", "--bundled"],
        cwd=scratch,
        env={**os.environ, "CODEX_HOME": str(scratch)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=60,
    )
    return list(json.loads(listing.stdout)["models"])


HEADLESS = Headless("Codex (OpenAI)", "codex", _prepare)
