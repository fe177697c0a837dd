"""Starting the server and firing a hook as a client would. Each trial returns what went wrong, or "" if nothing."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence

from holdtrue.model.records import new_id
from holdtrue.model.text import one_line, shorten

_SECONDS = 60  # well past any client's patience, so that a busy machine is not taken for a fault
_NEEDED_TOOLS = {"recall", "remember"}
_USERS_OWN_COMMAND = "holdtrue purge example"  # never run: it is only put to the hook, which must object


def start_server(command: Sequence[str], environment: Mapping[str, str]) -> str:
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    if not shutil.which(command[0]):
        return f"{command[0]} is missing, or can't be run."
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as errors:
        server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(environment), cwd=folder)

        async def list_tools() -> set[str]:
            async with Client(stdio_client(server, errors)) as client:
                return {tool.name for tool in (await client.list_tools()).tools}

        try:
            tools = asyncio.run(asyncio.wait_for(list_tools(), _SECONDS))
        except Exception as error:  # noqa: BLE001 (whatever it is, the client would meet it too)
            errors.seek(0)
            return f"The server did not answer: {_last_line(errors.read()) or type(error).__name__}"
    return "" if tools >= _NEEDED_TOOLS else "The server that it starts is not Holdtrue's."


def fire_hook(command: str, event: str, shell_tool: str, environment: Mapping[str, str]) -> str:
    """It runs in an empty folder and leaves no receipt, so that it uses up nothing meant for a real conversation."""
    stage = next((stage for stage in ("session-start", "pre-tool") if f" {stage}" in command), "")
    shell_command = _USERS_OWN_COMMAND if stage == "pre-tool" else "true"
    with tempfile.TemporaryDirectory() as folder:
        payload = {
            "session_id": f"doctor-{new_id()}",
            "hook_event_name": event,
            "cwd": folder,
            "transcript_path": "",
            "prompt": "Hello",
            "tool_name": shell_tool,
            "tool_input": {"command": shell_command},
            "command": shell_command,
        }
        try:
            done = subprocess.run(
                [*_shell(command), command],
                input=json.dumps(payload),
                env={**_plain_environment(), **environment, "HOLDTRUE_USAGE": "off", "HOLDTRUE_DEBUG": "1"},
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"A hook could not be run: {type(error).__name__}."
    must_answer = bool(stage)
    is_silent = done.stdout.strip() in ("", "{}")
    has_crashed = done.returncode or "Traceback" in done.stderr
    never_ran = is_silent and (must_answer or "not found" in done.stderr)
    if has_crashed or never_ran:
        return f"A hook failed: {_last_line(done.stderr) or 'it gave no answer.'}"
    return "" if is_silent or _is_json(done.stdout) else "A hook printed something other than JSON."


def _shell(command: str) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c"]
    return ["bash", "-c"] if command.startswith('"') else ["powershell", "-NoProfile", "-Command"]


def _plain_environment() -> dict[str, str]:
    """Clients pass on little, so what only this terminal has must not help."""
    from mcp.client.stdio import get_default_environment

    return {**get_default_environment(), "LANG": os.environ.get("LANG", "C.UTF-8")}


def _last_line(output: str) -> str:
    return shorten(one_line(output.strip().rpartition("\n")[2]), 300)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False
