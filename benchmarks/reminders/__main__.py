"""Measure the reminders through the real hook command, beside a real `holdtrue mcp`.

python -m benchmarks.reminders --work FOLDER [--data FOLDER] [--sets unseen] [--variants plain words]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from benchmarks.models import fetched
from benchmarks.reminders import sets
from holdtrue import Holdtrue
from holdtrue.hooks import channel
from holdtrue.inference.files import EMBEDDER

BIN = Path(sys.executable).parent
VARIANTS = ("plain", "words", "crowded", "cues")
COLUMNS = ("prompt", "command", "error", "edit", "silence", "precision", "ordinary silence", "question")
_WARM_UP_SECONDS = 6


def environment(store: Holdtrue) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(store.home.parent), "HOLDTRUE_HOME": str(store.home)}


@contextmanager
def server(store: Holdtrue) -> Iterator[None]:
    with subprocess.Popen([BIN / "holdtrue", "mcp"], env=environment(store), stdin=subprocess.PIPE):
        time.sleep(_WARM_UP_SECONDS)
        assert os.listdir(channel.folder(str(store.home)))
        yield


def event_of(moment: sets.Labelled, root: Path) -> tuple[str, dict]:
    """The hook's event, and what Claude Code would send."""
    if moment.kind == "prompt":
        return "prompt", {"prompt": moment.text}
    if moment.kind == "edit":
        return "pre-tool", {"tool_name": "Edit", "tool_input": {"file_path": str(root / moment.text)}}
    if moment.kind == "command":
        return "pre-tool", {"tool_name": "Bash", "tool_input": {"command": moment.text}}
    failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{moment.text}"}
    return "post-tool", {"tool_name": "Bash", "tool_input": {"command": moment.command}, **failure}


def shown(store: Holdtrue, moment: sets.Labelled, conversation: int) -> set[str]:
    if moment.kind == "question":
        return {item.id for item in store.recall(moment.text, budget="micro").items}
    event, payload = event_of(moment, store.project.root)
    payload |= {"session_id": str(conversation), "cwd": str(store.project.root)}
    call = [BIN / "holdtrue-hook", "claude-code", event]
    reply = subprocess.run(call, input=json.dumps(payload), env=environment(store), capture_output=True, text=True)
    text = json.loads(reply.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
    return set(re.findall(r"(?m)^- .*? \[(\w+)\](?: \(.*\))?$", text))


def measure(projects: list[sets.Project], variant: str, model: str, work: Path) -> dict[str, float]:
    """Each moment is a conversation of its own. The ordinary calls are dealt out among the projects."""
    results = []
    for number, project in enumerate(projects):
        moments = project.moments() + sets.ordinary_calls()[number :: len(projects)]
        with (
            sets.opened(project.memories(variant), None if variant == "words" else model, work) as store,
            nullcontext() if variant == "words" else server(store),
        ):
            results += [(moment, shown(store, moment, at)) for at, moment in enumerate(moments)]
    return sets.figures(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="keeps the model and the embeddings between runs")
    parser.add_argument("--data", type=Path, help="more projects, in its folder coding/")
    parser.add_argument("--sets", nargs="+", default=["development", "unseen", "given"])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--model", default=EMBEDDER)
    options = parser.parse_args()
    os.environ["HOLDTRUE_USAGE"] = "off"  # so that no question's answer depends on those before it
    model = fetched(options.model, options.work)
    folders = {"development": sets.DATA / "coding", "unseen": sets.DATA / "coding-unseen"}
    folders |= {"given": options.data / "coding"} if options.data else {}
    print(f"| set | store | {' | '.join(COLUMNS)} |\n{'|---' * (2 + len(COLUMNS))}|")
    for name, variant in ((name, variant) for name in options.sets if name in folders for variant in options.variants):
        if projects := [project for project in sets.projects(folders[name]) if project.has(variant)]:
            found = measure(projects, variant, model, options.work)
            cells = (f"{found[column]:.3f}" if column in found else "" for column in COLUMNS)
            print(f"| {name} | {variant} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
