"""Changed values in freely worded memories, which seldom name their key or its file.

python -m benchmarks.worded_values

Each project in data/values is a small repository whose second commit changes many values. Its `still_true` memories
are chosen to be close: most give a changed figure to something else. Only fleet has had no part
in shaping the rules.
"""

import re
import tempfile
import tomllib
from pathlib import Path

from benchmarks.code_values import check, report
from benchmarks.source_packages import commit, git

PROJECTS = Path(__file__).parent / "data" / "values"


def build(root: Path, files: dict[str, str]) -> None:
    root.mkdir()
    git(root, "init", "-q")
    for side in (r"\1", r"\2"):
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(re.sub("«(.*?)→(.*?)»", side, text))
        commit(root, "Set values")


def row(project: Path, folder: Path) -> str:
    data, root = tomllib.loads(project.read_text(encoding="utf-8")), folder / project.stem
    build(root, data["files"])
    outdated, still_true = data["outdated"], data["still_true"]
    _, found = check(root, outdated)
    missed = sum(report("missed", text, None, at not in found) for at, text in enumerate(outdated))
    _, alarms = check(root, still_true)
    false = sum(report("false alarm", still_true[at], finding, True) for at, finding in alarms.items())
    return f"| {project.stem} | {len(outdated) - missed} of {len(outdated)} | {false} of {len(still_true)} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(project, Path(folder).resolve()) for project in sorted(PROJECTS.glob("*.toml"))]
    print("\n| project | outdated memories flagged | false alarms |\n|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
