"""False alarms and misses of `holdtrue stale FILE` on the documentation of real packages.

python -m benchmarks.code_checks --data FOLDER

What the docs name is listed here with plain patterns that share nothing with the product: any code span
or link that is a file, a definition, a variable in capitals, a dependency or a script of the package.
A seeded half of those are then removed or renamed in the code, one commit each, and the docs stay as they are.
"""

import argparse
import json
import os
import random
import re
import tempfile
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.source_packages import commit, repository
from holdtrue import Holdtrue


@dataclass(frozen=True)
class Package:
    releases: tuple[str, ...]  # the earlier ones give it a real history to be misled by
    sources: str
    definition: str
    manifest: str
    comment: str


PACKAGES = {
    "flask": Package(
        ("pip:flask==1.1.4", "pip:flask==2.2.5", "pip:flask==3.1.0"),
        "src/**/*.py",
        r"^ {0,4}(?:def|class) (\w+)",
        "pyproject.toml",
        "#",
    ),
    "fastify": Package(
        ("npm:fastify@3.29.5", "npm:fastify@4.28.1", "npm:fastify@5.2.1"),
        "lib/*.js",
        r"^ *(?:async )?function (\w+)",
        "package.json",
        "//",
    ),
    "regex": Package(("apt:librust-regex-dev",), "src/**/*.rs", r"^ *pub (?:fn|struct|enum) (\w+)", "Cargo.toml", "//"),
}
DOCS = (".md", ".rst")
# These tell of earlier releases. They are checked for false alarms, but no alarm is expected of them.
HISTORIES = re.compile(r"change|migrat|upgrad", re.I)
VERSION_NOTE = re.compile(r"\.\. version\w+::.*(?:\n.+)*")

# Alarms that are right, because the package's own docs are out of date. Model-labelled, by reading the source.
ALREADY_STALE = {"routerMethod"}  # fastify 5 removed it, and Reference/Server.md still describes it

Thing = tuple[str, str]  # a kind, and a name


def text_files(root: Path) -> dict[Path, str]:
    paths = (path for path in sorted(root.rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {path: data.decode(errors="replace") for path in paths if b"\0" not in (data := path.read_bytes())}


def declared(root: Path, package: Package) -> set[Thing]:
    code = "\n".join(path.read_text() for path in root.glob(package.sources))
    things = {("symbol", name) for name in re.findall(package.definition, code, re.M) if not name.startswith("__")}
    things |= {("capitals", name) for name in re.findall(r"""["'.]([A-Z]+_[A-Z_]+)\b""", code)}
    text = (root / package.manifest).read_text()
    data = json.loads(text) if package.manifest.endswith(".json") else tomllib.loads(text)
    needs = [*data.get("dependencies", ()), *data.get("project", {}).get("dependencies", ())]
    things |= {("dependency", re.split("[<>=]", need)[0]) for need in needs}
    return things | {("script", name) for name in data.get("scripts", ())}


def named(root: Path, package: Package) -> dict[Thing, set[tuple[str, int]]]:
    """Each thing that the docs name, with the files and lines that do."""
    exists, places = declared(root, package), defaultdict(set)
    for path, text in text_files(root).items():
        if path.suffix not in DOCS or HISTORIES.search(path.name):
            continue
        text = VERSION_NOTE.sub(lambda note: "\n" * note[0].count("\n"), text)
        for number, line in enumerate(text.split("\n"), 1):
            spans, links = re.findall(r"`+([^`]+)`+", line), re.findall(r"\]\(([^:#()]+)[#)]", line)
            things = {("script", name) for name in re.findall(r"npm run ([\w:-]+)", line)}
            for span in spans:
                last = span.removesuffix("()").replace("::", ".").rpartition(".")[2]
                things |= {("symbol", last), ("capitals", last), ("dependency", span)} if " " not in span else set()
            targets = [*(root / span for span in spans if len(span) < 200), *(path.parent / link for link in links)]
            files = {target.resolve() for target in targets if target.is_file()}
            inside = {("file", str(file.relative_to(root))) for file in files if file.is_relative_to(root)}
            for thing in (things & exists) | (inside - {("file", package.manifest)}):
                places[thing].add((str(path), number))
    return places


def lose(root: Path, package: Package, thing: Thing, by_rename: bool) -> None:
    kind, name = thing
    if kind == "file":
        path = root / name
        path.rename(path.with_name(f"moved-{path.name}")) if by_rename else path.unlink()
    elif kind == "script":
        manifest = root / package.manifest
        manifest.write_text(manifest.read_text().replace(f'"{name}":', f'"other-{name}":'))
    else:  # renamed throughout the code, with the old name left in a comment
        word = re.compile(rf"(?<!\w){re.escape(name)}\b", re.I if kind == "dependency" else 0)
        for path, text in text_files(root).items():
            if path.suffix not in DOCS and name.lower() in text.lower() and word.search(text):
                text = word.sub(f"{name[0]}x{name[1:]}", text)
                is_source = path.suffix == Path(package.sources).suffix
                path.write_text(f"{text}\n{package.comment} Formerly {name}\n" if is_source else text)
    commit(root, f"Lose {name}")


def alarms(root: Path) -> tuple[int, list[tuple[str, int, str]]]:
    """How many references were checked, and each alarm: its file and line, and the name or path that it is about."""
    report = Holdtrue.stale_files(*(path for path in text_files(root) if path.suffix in DOCS))
    return report.references_checked, [
        (finding.file, finding.line, lost.evidence.rpartition(" was ")[0] if lost.kind == "file" else lost.path)
        for finding in report.findings
        for lost in finding.stale_paths
        if lost.path not in ALREADY_STALE
    ]


def run(root: Path, package: Package, seed: int) -> Counter[str]:
    places = named(root, package)
    checked_before, before = alarms(root)
    chosen = sorted(random.Random(seed).sample(sorted(places), len(places) // 2), key=lambda thing: thing[0] == "file")
    lost = {name for _, name in chosen}
    for number, (kind, name) in enumerate(chosen):
        if kind == "file" and number % 2 and not name.endswith(DOCS):  # a deleted file takes its definitions along
            lost.update(re.findall(r"\w+", (root / name).read_text(errors="replace")))
        lose(root, package, (kind, name), by_rename=not number % 2)
    checked_after, after = alarms(root)
    after = [(file.replace("moved-", ""), line, name) for file, line, name in after]
    false = [*before, *(alarm for alarm in after if alarm[2] not in lost)]
    left = {str(path).replace("moved-", "") for path in text_files(root)}
    mentions = {thing: {(*place, thing[1]) for place in places[thing] if place[0] in left} for thing in chosen}
    reported = {name for _, _, name in after}
    missed = [thing for thing in chosen if mentions[thing] and thing[1] not in reported]
    for file, line, name in false:
        print(f"  false alarm: {name} at {os.path.relpath(file, root.parent)}:{line}")
    for thing in missed:
        file, line, _ = min(mentions[thing])
        print(f"  missed: {' '.join(thing)} at {os.path.relpath(file, root.parent)}:{line}")
    losses = sum(map(bool, mentions.values()))
    return Counter(
        {
            "references before": checked_before,
            "references after": checked_after,
            "false alarms before": len(before),
            "false alarms after": len(false) - len(before),
            "losses": losses,
            "caught": losses - len(missed),
            "lines that name a loss": sum(map(len, mentions.values())),
            "lines flagged": sum(len(lines.intersection(after)) for lines in mentions.values()),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "holdtrue-packages"))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, package in PACKAGES.items():
            root = Path(folder).resolve() / name
            repository(root, package.releases, options.data.absolute())
            results[name] = run(root, package, options.seed)
    print(f"\n| | {' | '.join(results)} | all |\n{'|---' * (len(results) + 2)}|")
    for row in next(iter(results.values())):
        counts = [result[row] for result in results.values()]
        print(f"| {row} | {' | '.join(f'{count:,}' for count in counts)} | {sum(counts):,} |")


if __name__ == "__main__":
    main()
