"""How many changed values `holdtrue stale FILE` catches on real packages, and how many false alarms it raises.

python -m benchmarks.code_values --set development

Each package is a repository with a commit for each release. A memory is worded for every value of the last release
but one. The last release changes some of them, and a seeded third of the rest are then changed, one commit each.
A change is caught only if the finding names its file, its old value and its new one. An alarm is false if it is on
a memory whose value stayed, on a decoy that gives a changed value to something else, or on the memories of other
projects.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.package_values import Value, values_of
from benchmarks.source_packages import add_release, commit, repository
from holdtrue import Holdtrue
from holdtrue.checks.report import StaleFinding

SETS = {
    "development": {
        "flask": ("pip:flask==1.1.4", "pip:flask==2.2.5", "pip:flask==3.1.0"),
        "fastify": ("npm:fastify@3.29.5", "npm:fastify@4.28.1", "npm:fastify@5.2.1"),
        "celery": ("pip:celery==5.2.7", "pip:celery==5.3.6", "pip:celery==5.5.0"),
    },
    "second": {
        "scrapy": ("pip:scrapy==2.11.2", "pip:scrapy==2.13.0"),
        "kombu": ("pip:kombu==5.2.4", "pip:kombu==5.3.7", "pip:kombu==5.5.0"),
        "pino": ("npm:pino@7.11.0", "npm:pino@8.21.0", "npm:pino@9.6.0"),
        "undici": ("npm:undici@5.28.4", "npm:undici@6.21.0", "npm:undici@7.3.0"),
        "pm2": ("npm:pm2@4.5.6", "npm:pm2@5.4.3", "npm:pm2@6.0.5"),
    },
    "held-out": {
        "gunicorn": ("pip:gunicorn==20.1.0", "pip:gunicorn==23.0.0"),
        "rq": ("pip:rq==1.15.1", "pip:rq==2.1.0"),
        "sanic": ("pip:sanic==22.12.0", "pip:sanic==24.6.0"),
        "mocha": ("npm:mocha@9.2.2", "npm:mocha@11.1.0"),
        "verdaccio": ("npm:verdaccio@5.15.4", "npm:verdaccio@6.0.5"),
        "webpack-dev-server": ("npm:webpack-dev-server@4.11.1", "npm:webpack-dev-server@5.2.0"),
    },
}
OTHER_PROJECTS = Path(__file__).parent / "data" / "coding"

# Model-written. `words` is the name as prose, and `value` may be in words or have a unit.
OF_A_SETTING = (
    "`{name}` is {number}. We settled on that after the last load test.",
    "{path} sets {name} to {number}. Ask before changing it.",
    "Our {words} is {value}, which has been enough so far. Nobody should need to touch it.",
    "This came up in review. We keep the {words} at {value} on purpose.",
    "The {words} defaults to {value}. The setting lives in {path}.",
    "We went with a {words} of {value} because anything else caused trouble.",
)
OF_A_VERSION = (
    "We are on {name} {number}. Check its changelog before you upgrade.",
    "The project uses {name} {number}, see {path}.",
    "Upgrades have been painful. We stay on {name} v{number} for now.",
    "{name} is pinned to {number} because the next release needs work on our side.",
)
OF_AN_IMAGE = ("The image is `{name}:{number}`. Keep CI on the same one.", "We run {name} {number} in Docker.")
SETTING_DECOYS = (
    "Salesforce's {words} is {value}. That is outside our control.",
    "The {words} used to be {value}.",
    "If the {words} were {value}, we could drop the workaround.",
    "Set `{name}` to {number} to reproduce the bug.",
    "The on-call rota has {number} people. One of them knows about the {words}.",
)
VERSION_DECOYS = (
    "That option has existed since {name} {number}.",
    "We upgraded from {name} {number} last spring.",
    "Prefer the {name} {number} style of configuration.",
)
SMALL = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905


def stated(value: Value) -> str:
    """A version is given as people give it: by its major number, or for 0.x and Python packages by two."""
    if value.sort not in ("dependency", "image"):
        return value.value
    by_major = value.path.endswith(".json") and not value.value.startswith("0.")
    return ".".join(value.value.split(".")[: 1 if by_major else 2])


def worded(template: str, value: Value) -> str:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", value.name)]
    spoken = number = stated(value)
    if words[-1] in ("ms", "seconds", "secs") and number.isdigit():
        is_whole = words.pop() != "ms"
        spoken = f"{number} seconds" if is_whole else f"{int(number) / 1000:g}s"
    elif number.isdigit():
        spoken = SMALL[int(number)] if int(number) < len(SMALL) else f"{int(number):,}" if len(number) > 5 else number
    prose = " ".join(word for word in words if word != "default")
    return template.format(name=value.name, path=value.path, number=number, words=prose, value=spoken)


def change(root: Path, value: Value, chance: random.Random) -> None:
    lines = (root / value.path).read_text().split("\n")
    first, dot, rest = value.value.partition(".")
    new = (
        f"{int(first) + 1}{dot}{rest}" if dot or value.sort == "dependency" else str(int(first) * chance.choice((2, 3)))
    )
    digits = "_?".join(map(re.escape, value.value))
    lines[value.line - 1] = re.sub(rf"(?<![\w.]){digits}", new, lines[value.line - 1], count=1)
    (root / value.path).write_text("\n".join(lines))
    commit(root, f"Change {value.name}")


def check(root: Path, texts: list[str]) -> tuple[int, dict[int, StaleFinding]]:
    """The references that were checked, and each finding by the number of its text."""
    notes = root.parent / "notes.md"
    notes.write_text("\n\n".join(" ".join(text.split()) for text in texts))
    report = Holdtrue.stale_files(notes, project=root)
    return report.references_checked, {(finding.line or 0) // 2: finding for finding in report.findings}


def is_caught(finding: StaleFinding | None, old: Value, new: Value, after: dict[tuple[str, str], Value]) -> bool:
    """The file may be another that gives the same name the same new value, as two requirements files can."""

    def has(written: str, value: str) -> bool:
        wanted = [*map(int, value.split("."))]
        numbers = ([*map(int, number.split(".")), 0] for number in re.findall(r"\d+(?:\.\d+)*", written))
        return any(number[: len(wanted)] == wanted for number in numbers)

    twins = {twin.path for twin in after.values() if (twin.name, twin.value) == (new.name, new.value)}
    changes = finding.values if finding else ()
    return any(one.path in twins and has(one.was, stated(old)) and has(one.now, new.value) for one in changes)


def run(root: Path, releases: tuple[str, ...], data: Path, seed: int) -> Counter[str]:
    chance, counts = random.Random(seed), Counter[str]()
    repository(root, releases[:-1], data)
    before = values_of(root)
    add_release(root, releases[-1], data)
    released = {key: value for key, value in values_of(root).items() if key in before}
    same = [key for key in released if stated(released[key]) == stated(before[key])]
    for key in chance.sample(same, len(same) // 3):
        change(root, released[key], chance)
    after = values_of(root)
    pairs = [(before[key], after[key]) for key in released if key in after]

    templates = {"dependency": OF_A_VERSION, "image": OF_AN_IMAGE}
    memories = [worded(chance.choice(templates.get(old.sort, OF_A_SETTING)), old) for old, _ in pairs]
    _, findings = check(root, memories)
    for number, (old, new) in enumerate(pairs):
        finding = findings.get(number)
        if stated(old) == stated(new):
            counts["memories that stay true"] += 1
            counts["false alarms"] += report("false alarm", memories[number], finding, finding)
            continue
        caught = is_caught(finding, old, new, after)
        report("missed", f"{memories[number]} ({old.path}: {old.value} to {new.value})", finding, not caught)
        for row in ("", f", {old.sort}", ", by a real release" if (old.path, old.name) not in same else ", seeded"):
            counts[f"changes{row}"] += 1
            counts[f"caught{row}"] += caught

    changed = [old for old, new in pairs if stated(old) != stated(new)]
    decoys = [worded(chance.choice(VERSION_DECOYS if v.sort in templates else SETTING_DECOYS), v) for v in changed]
    counts["decoys"] = len(decoys)
    counts["false alarms"] += alarms_on(root, decoys)
    counts["false alarms"] += alarms_on(root, other_projects())
    return counts


def alarms_on(root: Path, texts: list[str]) -> int:
    return sum(report("false alarm", texts[at], one, one.values) for at, one in check(root, texts)[1].items())


def other_projects() -> list[str]:
    """Those of their memories that have a digit."""
    lines = (line for path in sorted(OTHER_PROJECTS.glob("*/memories.jsonl")) for line in path.read_text().splitlines())
    return [text for line in lines if re.search(r"\d", text := json.loads(line)["text"])]


def report(what: str, text: str, finding: StaleFinding | None, applies: object) -> bool:
    if applies:
        said = [*finding.changed, *(lost.evidence for lost in finding.stale_paths)] if finding else ""
        print(f"  {what}: {text[:200]} {said}")
    return bool(applies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "holdtrue-packages"))
    parser.add_argument("--set", choices=SETS, default="development")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, releases in SETS[options.set].items():
            root = Path(folder).resolve() / name
            results[name] = run(root, releases, options.data.absolute(), options.seed)
    print(f"\n| | {' | '.join(results)} | all |\n{'|---' * (len(results) + 2)}|")
    for row in sorted(set[str]().union(*results.values())):
        counts = [result[row] for result in results.values()]
        print(f"| {row} | {' | '.join(f'{count:,}' for count in counts)} | {sum(counts):,} |")
    print(f"\nEach package was also checked against {len(other_projects())} memories of other projects.")


if __name__ == "__main__":
    main()
