"""The same English memories, put into a store of each product."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from holdtrue.model.records import id_from

BIN = Path(sys.executable).parent
PEERS = {"tether": "tether-memory==0.6.1", "link": "link-mcp==5.0.0"}
RULES = ("--enforce", "deny command: git push --force", "--enforce", "ask write: migrations/**")
DUE = (
    "Rate limiting is done in nginx, for each endpoint. The application never counts calls itself.",
    "`too many clients already` in the tests means that xdist started too many workers. Run with `-n 4`.",
    "Before `systemctl restart worker`, check the queued jobs: a restart drops them.",
)
DAY = "2026-01-01T00:00:00Z"


@dataclass(frozen=True)
class Product:
    """How to start a product's MCP server, and the arguments that its `remember` takes."""

    name: str
    command: list[str]
    env: dict[str, str]
    text_key: str = "text"
    extra: tuple[tuple[str, str], ...] = ()


class Corpus:
    """LoCoMo's sentences, drawn in pairs to make any number of distinct memories, and its questions."""

    def __init__(self, data):
        def field(pattern, key):
            files = sorted((data / "locomo").glob(pattern))
            return [json.loads(line)[key] for file in files for line in file.read_text().splitlines()]

        sentences = (s for text in field("*.memories.jsonl", "text") for s in re.split(r"(?<=[.!?]) ", text))
        self.sentences = [sentence for sentence in sentences if len(sentence.split()) > 5]
        self.questions = field("*.questions.jsonl", "query")
        random.Random(0).shuffle(self.questions)

    def memories(self, count, seed=1):
        draw = random.Random(seed)
        for number in range(count):
            text = " ".join(draw.sample(self.sentences, 2))
            yield f"{' '.join(text.split()[:4])} {seed}.{number}", text

    def new_memories(self, count):
        """Each sentence loses a word, so that no model has met it in the store."""
        draw = random.Random(seed := time.time_ns())
        for number in range(count):
            sentences = [sentence.split() for sentence in draw.sample(self.sentences, 2)]
            for words in sentences:
                del words[draw.randrange(1, len(words) - 1)]
            yield f"{' '.join(sentences[0][:4])} {seed}.{number}", " ".join(sentences[0] + sentences[1])


def run(command, env, **options):
    return subprocess.run(list(map(str, command)), env=env, check=True, capture_output=True, text=True, **options)


def environment(work, **variables):
    inherited = {key: value for key, value in os.environ.items() if key.startswith(("HF_", "SSL_", "PATH"))}
    return {**inherited, "HOME": str(work), "LANG": "C.UTF-8", **variables}


def repository(work):
    """Where every server and hook runs."""
    folder = work / "project"
    if not folder.exists():
        folder.mkdir()
        (folder / "app.py").write_text("def main():\n    pass\n")
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.test")
        for command in (["init"], ["add", "app.py"], [*identity, "commit", "-m", "Start"]):
            run(["git", *command], environment(work), cwd=folder)
    return folder


def holdtrue(work, corpus, name, count, model=None):
    """The project's memories, among them its rules and the few that the hooks are to bring up."""
    home = work / f"{name}-{count}"
    env = environment(work, HOLDTRUE_HOME=str(home))
    if not home.exists():
        for arguments in (("Never force-push", *RULES), *((text,) for text in DUE)):
            run([BIN / "holdtrue", "remember", *arguments], env, cwd=repository(work))
        _write_memories(home / "memories", corpus.memories(count))
        for command in [["rebuild"]] + ([["semantic", "setup", "--model", model]] if model else []):
            run([BIN / "holdtrue", *command], env, cwd=repository(work))
    return Product(name, [str(BIN / "holdtrue"), "mcp"], env)


def _write_memories(folder, memories):
    """As files, which is quicker than importing them."""
    project = next(line for file in folder.iterdir() for line in file.read_text().splitlines() if "project:" in line)
    for title, text in memories:
        id = id_from(title)
        header = f"id: {id}\ntitle: {json.dumps(title)}\ntype: fact\nscope: project\n{project}\ndate_captured: {DAY}"
        (folder / f"{id}.md").write_text(f"---\n{header}\n---\n{text}\n")


def compiling(work, corpus, count):
    """The seconds that `compile` takes in a project whose tree has so many memories."""
    project, env = work / f"compile-{count}", environment(work, HOLDTRUE_HOME=str(work / f"compile-{count}-home"))
    if not project.exists():
        shutil.copytree(repository(work), project)
        notes = (
            {"title": title, "text": f"{text} See `app.py`.", "type": "fact"} for title, text in corpus.memories(count)
        )
        (work / "notes.jsonl").write_text("".join(json.dumps(note) + "\n" for note in notes))
        for command in (["init"], ["import", work / "notes.jsonl", "--visibility", "project"]):
            run([BIN / "holdtrue", *command], env, cwd=project)
    started = time.perf_counter()
    assert json.loads(run([BIN / "holdtrue", "compile", "--json"], env, cwd=project).stdout)["memories"]
    return time.perf_counter() - started


def echo(work):
    return Product("echo", [sys.executable, str(Path(__file__).with_name("echo.py"))], environment(work))


def tether(work, corpus, name, count):
    programs, database = install(work, "tether"), work / f"{name}.db"
    env = environment(work, TETHER_DB=str(database), TETHER_SEMANTIC="0")
    if not database.exists():
        times = {"created_at": DAY, "updated_at": DAY}
        rows = [
            {"id": number, "type": "reference", "title": title, "body": text, "tags": "", "links": [], **times}
            for number, (title, text) in enumerate(corpus.memories(count), 1)
        ]
        (work / "tether.json").write_text(json.dumps(rows))
        run([programs / "tether", "import", work / "tether.json"], env)
    return Product(name, [str(programs / "tether-memory")], env, "body", (("type", "reference"),))


def link(work, corpus, count):
    programs = install(work, "link")
    folder = work / "link-store/wiki/memories"
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, (title, text) in enumerate(corpus.memories(count)):
            fields = {"type": "memory", "title": title, "memory_type": "fact", "scope": "user", "status": "active"}
            fields |= {"visibility": "private", "date_captured": DAY, "review_status": "reviewed"}
            header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
            (folder / f"m{number}.md").write_text(f"---\n{header}---\n# {title}\n\n## Memory\n\n{text}\n")
    return Product("link", [str(programs / "link-mcp"), "--wiki", str(folder.parent)], environment(work))


def install(work, peer):
    """Each peer gets an environment of its own."""
    programs = work / peer / "bin"
    if not programs.exists():
        run([sys.executable, "-m", "venv", programs.parent], None)
        run([programs / "pip", "install", "--quiet", PEERS[peer]], None)
    return programs
