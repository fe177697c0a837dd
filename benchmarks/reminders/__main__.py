"""Measure the reminders through the real hook command, beside a real `holdtrue mcp`.

python -m benchmarks.reminders --work FOLDER [--data FOLDER] [--sets conversations unseen] [--variants cues words]
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inside import Inside
from benchmarks.models import fetched
from benchmarks.reminders import conversations, hooks, sets
from holdtrue.core.inference.files import EMBEDDER

SETS = ("conversations", "decisions", "unseen", "development", "given")
# The store: with cues, by words alone, among other memories, or (the coding sets) as written, with no cues.
VARIANTS = ("cues", "words", "crowded", "plain")

Row = tuple[str, dict[str, float]]


def real_conversations(data: Path, variant: str, model: str | None, work: Path) -> Iterator[Row]:
    for folder in sorted(path.parent for path in (data / "conversations").glob("*/labels.jsonl")):
        labels, shown = sets.lines(folder / "labels.jsonl"), []
        with hooks.serving(_memories(folder, variant), model, work) as store:
            for name in (label["conversation"] for label in labels):
                shown.append(came := {})
                for line, event, payload in conversations.events(folder / f"later/{name}.jsonl", store.project.root):
                    came |= dict.fromkeys(hooks.shown(store, name, event, payload), line)
        yield folder.name, conversations.figures(labels, shown)


def decisions(data: Path, variant: str, model: str | None, work: Path) -> Iterator[Row]:
    """A task is named after the chat that its memories were written from."""
    folder = data / "decisions"
    chat_of = {row["source"]: row["conversation"] for row in sets.lines(folder / "memories.jsonl")}
    arrived = []
    with hooks.serving(_memories(folder, variant), model, work) as store:
        for task in sets.lines(folder / "tasks.jsonl"):
            shown = hooks.shown(store, task["name"], "prompt", {"prompt": task["request"]})
            arrived.append(task["name"].partition("-")[0] in map(chat_of.get, shown))
    yield "decisions", {"delivered": sum(arrived) / len(arrived)}


def coding(folder: Path, variant: str, model: str | None, work: Path) -> Iterator[Row]:
    """Each moment is a conversation of its own. The ordinary calls are dealt out among the projects."""
    projects, results = [project for project in sets.projects(folder) if project.has(variant)], []
    for number, project in enumerate(projects):
        moments = project.moments() + sets.ordinary_calls()[number :: len(projects)]
        with hooks.serving(project.memories(variant), model, work) as store:
            results += [(moment, _shown(store, moment, str(at))) for at, moment in enumerate(moments)]
    if results:
        yield folder.name, sets.figures(results)


def _memories(folder: Path, variant: str) -> list[dict]:
    rows = sets.lines(folder / "memories.jsonl")
    own = [{"id": row["source"], **{key: row[key] for key in ("type", "text", "when")}} for row in rows]
    return own + (sets.crowd() if variant == "crowded" else [])


def _shown(store: Inside, moment: sets.Labelled, conversation: str) -> set[str]:
    if moment.kind == "question":
        return {item.id for item in store.recall(moment.text, budget="micro").items}
    failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{moment.text}"}
    event, payload = {
        "prompt": ("prompt", {"prompt": moment.text}),
        "edit": ("pre-tool", {"tool_name": "Edit", "tool_input": {"file_path": moment.text}}),
        "command": ("pre-tool", {"tool_name": "Bash", "tool_input": {"command": moment.text}}),
        "error": ("post-tool", {"tool_name": "Bash", "tool_input": {"command": moment.command}, **failure}),
    }[moment.kind]
    return set(hooks.shown(store, conversation, event, payload))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="keeps the model and the embeddings between runs")
    parser.add_argument("--data", type=Path, help="holds conversations/, decisions/ and more projects in coding/")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--model", default=EMBEDDER)
    options = parser.parse_args()
    os.environ["HOLDTRUE_USAGE"] = "off"  # so that no question's answer depends on those before it
    model, data = fetched(options.model, options.work), options.data
    known = {"unseen": (coding, sets.DATA / "coding-unseen"), "development": (coding, sets.DATA / "coding")}
    if data:
        known |= {"conversations": (real_conversations, data), "decisions": (decisions, data)}
        known |= {"given": (coding, data / "coding")}
    for measure, folder in (known[name] for name in options.sets if name in known):
        for variant in (each for each in options.variants if each != "plain" or measure is coding):
            for name, found in measure(folder, variant, None if variant == "words" else model, options.work):
                print(f"{name}, {variant}:", *(f" {key} {value:.3f}" for key, value in found.items()), flush=True)


if __name__ == "__main__":
    main()
