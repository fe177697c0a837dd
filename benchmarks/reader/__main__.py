"""python -m benchmarks.reader SET... --data FOLDER --work FOLDER [--reader COMMAND]

`digests` needs no model. The others put the real jobs to the command, and write what came of them to the work folder,
as SET.jsonl, for another model to judge: the first findings of `conversations`, and what each task was shown.
"""

import argparse
import json
import random
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from benchmarks import coding_pairs
from benchmarks.inside import Inside
from benchmarks.models import fetched
from benchmarks.reader import pairs, projects
from benchmarks.reminders import hooks
from benchmarks.reminders.sets import lines
from holdtrue.core.inference.files import EMBEDDER
from holdtrue.learning import transcripts
from holdtrue.learning.reader import backlog, books
from holdtrue.learning.reader import job as material

FIRST = 20  # findings of each project
_UNSEEN = Path(__file__).parents[1] / "data" / "coding-unseen"


def digests(options: argparse.Namespace) -> None:
    """With the set's own memories on record, so that the jobs are as large as they would be by then."""
    print("| project | quotes in the jobs | conversations | jobs | tokens for a conversation |\n|---|---|---|---|---|")
    for folder in _projects(options.data):
        memories = lines(folder / "memories.jsonl")
        with projects.opened(options.work / f"digests-{folder.name}", (), None) as store:
            projects.add_transcripts(store, folder / "past")
            for memory in memories:
                store.remember(memory["text"], scope="project")
            found = transcripts.find(store)
            jobs = [each.write() for each in backlog.to_read(store, found, books.Due(store, ""), "", None)]
        quoted = sum(any(material.quoted_passage(memory["quote"], job.passages) for job in jobs) for memory in memories)
        tokens = sum(material.tokens(job.text) for job in jobs) // len(found)
        print(f"| {folder.name} | {quoted} of {len(memories)} | {len(found)} | {len(jobs)} | {tokens:,} |")


def conversations(options: argparse.Namespace) -> None:
    rows = []
    for folder in _projects(options.data):
        commits = lines(file) if (file := folder / "commits.jsonl").exists() else ()
        with projects.opened(options.work / folder.name, commits, options.model) as store:
            projects.add_transcripts(store, folder / "past")
            rows += [each.to_json() | {"project": folder.name} for each in _learn(store, options)[:FIRST]]
    _write(options.work / "conversations.jsonl", rows)


def chats(options: argparse.Namespace) -> None:
    """The decisions that one chat settled, among the decoys and a real project's commit messages."""
    tasks = [task for task in _tasks(options) if len(task.get("chats", ())) == 1]
    settling = [(task["name"], task["chats"][0]) for task in tasks]
    with projects.opened(options.work / "chats", [*_modules(tasks), *_real_commits(options)], options.model) as store:
        for day, (name, turns) in zip(_days(), _shuffled([*settling, *_decoys(options)]), strict=False):
            projects.add_chat(store, name, turns, day)
        _play(store, tasks, options, "chats")


def amended(options: argparse.Namespace) -> None:
    """The two chats are months apart, so the later is read first, and the earlier in another job."""
    tasks = [task for task in _tasks(options) if len(task.get("chats", ())) == 2]
    earlier, later = ([(f"{task['name']}-{at}", task["chats"][at]) for task in tasks] for at in (0, 1))
    with projects.opened(options.work / "amended", _modules(tasks), options.model) as store:
        for day, (name, turns) in zip(_days(), [*earlier, *_decoys(options)[:12], *later], strict=False):
            projects.add_chat(store, name, turns, day)
        _play(store, tasks, options, "amended")


def commits(options: argparse.Namespace) -> None:
    tasks = [task for task in _tasks(options) if "commit" in task]
    settling = [task["commit"] | {"paths": [task["module"]]} for task in tasks]
    history = [
        each | {"date": day}
        for day, each in zip(_days(), _shuffled([*settling, *_real_commits(options)]), strict=False)
    ]
    with projects.opened(options.work / "commits", [*_modules(tasks), *history], options.model) as store:
        _play(store, tasks, options, "commits")


def settle(options: argparse.Namespace) -> None:
    found = defaultdict(list)
    for project in coding_pairs.projects([options.data / "coding", _UNSEEN], "pairs.jsonl"):
        for number, some in enumerate(pairs.rounds(project)):
            with projects.opened(
                folder := options.work / f"settle-{project.name}-{number}", (), options.model
            ) as store:
                pairs.add(store, project.memories, "2026-01-01", folder / "old.jsonl")
                if number:  # the first round has asked about the old memories' own pairs
                    _use(store, "echo {}")
                    store.settle()
                pairs.add(store, {f"new {pair.old}": pair.text for pair in some}, "2026-06-01", folder / "new.jsonl")
                _use(store, options.reader)
                for name, happened in pairs.outcomes(store, some):
                    found[name].append(happened)
    for name, values in sorted(found.items()):
        print(f"{name}: {sum(values)} of {len(values)}")


def cues(options: argparse.Namespace) -> None:
    """Whether `micro` answers the coding sets' questions, once the reader has written the memories' cues."""
    for folder in sorted(
        path.parent for each in (options.data / "coding", _UNSEEN) for path in each.glob("*/moments.jsonl")
    ):
        with projects.opened(work := options.work / f"cues-{folder.name}", (), options.model) as store:
            pairs.add(
                store,
                {row["source"]: row["text"] for row in lines(folder / "memories.jsonl")},
                "2026-01-01",
                work / "old.jsonl",
            )
            questions = [
                each for each in lines(folder / "moments.jsonl") if each["kind"] == "question" and each["needs"]
            ]
            before = _answered(store, questions)
            _learn(store, options)
            print(f"{folder.name}: {before}, and with cues {_answered(store, questions)}, of {len(questions)}")


def _answered(store: Inside, questions: list[dict]) -> int:
    given = ({item.source for item in store.recall(each["text"], budget="micro").items} for each in questions)
    return sum(not sources.isdisjoint(each["needs"]) for sources, each in zip(given, questions, strict=True))


def _use(store: Inside, command: str) -> None:
    for key, value in {"use": "command", "command": command, "timeout": "3600"}.items():
        store.config_set(f"reader.{key}", value)


def _play(store: Inside, tasks: list[dict], options: argparse.Namespace, name: str) -> None:
    """Each task is a new conversation: its request, then a first read of its module."""
    _learn(store, options)
    rows = []
    with hooks.beside_a_server(store):
        for task in tasks:
            read = {"tool_name": "Read", "tool_input": {"file_path": str(store.project.root / task["module"])}}
            moments = (("prompt", {"prompt": task["request"]}), ("pre-tool", read), ("post-tool", read))
            conversation = f"{task['name']}-{random.random()}"
            shown = [hooks.context(store, conversation, *moment) for moment in moments]
            rows.append(
                {"name": task["name"], "policy": task["policy"], "request": shown[0], "read": "".join(shown[1:])}
            )
    _write(options.work / f"{name}.jsonl", rows)


def _learn(store: Inside, options: argparse.Namespace) -> tuple:
    _use(store, options.reader)
    result = store.learn()
    waiting = sum(each.state == "waiting" for each in result.findings)
    dropped = [each.reason for each in result.dropped]
    print(f"{result.jobs} jobs, {result.tokens:,} tokens, {len(result.findings)} findings, {waiting} wait; {dropped=}")
    assert result.ok, result.failures
    return result.findings


def _projects(data: Path) -> list[Path]:
    return sorted(path.parent for path in (data / "conversations").glob("*/past"))


def _tasks(options: argparse.Namespace) -> list[dict]:
    return lines(options.data / "decisions/tasks.jsonl")


def _decoys(options: argparse.Namespace) -> list[tuple[str, list[dict]]]:
    return [(f"decoy-{at}", turns) for at, turns in enumerate(lines(options.data / "decisions/decoys.jsonl"))]


def _real_commits(options: argparse.Namespace) -> list[dict]:
    return [commit for file in sorted(options.data.glob("conversations/*/commits.jsonl")) for commit in lines(file)]


def _modules(tasks: list[dict]) -> list[dict]:
    """The set has no code, so each module only defines the task's function."""
    first = {"subject": "Add a module", "date": "2026-01-01"}
    return [first | {"paths": [t["module"]], "code": f"def {t.get('function', 'main')}(): ...\n"} for t in tasks]


def _days() -> list[str]:
    return [str(date(2026, 1, 2) + timedelta(days)) for days in range(300)]


def _shuffled(items: list) -> list:
    return random.Random(1).sample(items, len(items))


def _write(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def main() -> None:
    sets = {each.__name__: each for each in (digests, conversations, chats, amended, commits, settle, cues)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=sets)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--reader", help="a command that takes a job on its standard input, and prints the answer")
    options = parser.parse_args()
    options.model = fetched(EMBEDDER, options.work) if options.reader else None
    for name in options.sets:
        sets[name](options)


if __name__ == "__main__":
    main()
