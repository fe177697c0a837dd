import json
from pathlib import Path

import pytest


@pytest.fixture
def samples():
    """Transcripts and settings that the real clients wrote."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def transcript(tmp_path):
    """transcript(*turns, injected=[...], name=...) adds to a transcript in Claude Code's format."""

    def write(*turns, injected=(), name="session"):
        records = [
            {
                "type": "attachment",
                "attachment": {"type": "hook_additional_context", "content": [text]},
                "rendered": [{"content": f"<system-reminder>\nSessionStart hook context: {text}\n</system-reminder>"}],
            }
            for text in injected
        ]
        records += [{"type": "user", "promptSource": "typed", "message": {"content": turn}} for turn in turns]
        path = tmp_path / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return path

    return write
