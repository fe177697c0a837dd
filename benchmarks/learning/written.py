"""Writing a scripted conversation straight into Claude Code's format, for when no client is at hand."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path


def write(path: Path, steps: Iterable[dict], folder: Path | str = "", day: str = "2026-03-02") -> Path:
    """Add the steps to a transcript, whose name is its conversation's id."""
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": path.stem, "cwd": str(folder), "timestamp": f"{day}T09:00:00Z"}
    with path.open("a", encoding="utf-8") as file:
        for number, step in enumerate(steps):
            file.writelines(json.dumps(record | common) + "\n" for record in records(step, f"toolu_{number}"))
    return path


def records(step: dict, id: str) -> Iterator[dict]:
    if "user" in step:
        yield {"type": "user", "promptSource": "typed", "message": {"role": "user", "content": step["user"]}}
    elif "answer" in step:
        yield _of_the_agent({"type": "text", "text": step["answer"]})
    else:
        name, given = ("Bash", {"command": step["run"]}) if "run" in step else ("Edit", {"file_path": step["edit"]})
        status, output = step.get("exit", 0), step.get("output", "")
        content = f"Exit code {status}\n{output}" if status else output
        result = {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": bool(status)}
        yield _of_the_agent({"type": "tool_use", "id": id, "name": name, "input": given})
        yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": {"stdout": output}}


def _of_the_agent(part: dict) -> dict:
    return {"type": "assistant", "message": {"role": "assistant", "content": [part]}}
