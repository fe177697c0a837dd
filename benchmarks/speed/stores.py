"""The same English memories, put into a store of each product."""

import json
import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
PEERS = {"tether": "tether-memory==0.6.1", "link": "link-mcp==5.0.0"}
DAY = "2026-01-01T00:00:00+00:00"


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


def run(command, env, **options):
    return subprocess.run(list(map(str, command)), env=env, check=True, capture_output=True, text=True, **options)


def environment(work, **variables):
    inherited = {key: value for key, value in os.environ.items() if key.startswith(("HF_", "SSL_", "PATH"))}
    return {**inherited, "HOME": str(work), "LANG": "C.UTF-8", **variables}


def holdtrue(work, corpus, count, *, semantic=False):
    home = work / f"holdtrue-{count}{'-semantic' * semantic}"
    env = environment(work, HOLDTRUE_HOME=str(home))
    if not home.exists():
        source = work / f"{count}.jsonl"
        source.write_text("\n".join(json.dumps({"title": t, "text": text}) for t, text in corpus.memories(count)))
        if semantic:
            run([BIN / "holdtrue", "semantic", "setup"], env)
        run([BIN / "holdtrue", "import", source], env, cwd=work)
    return Product(home.name, [str(BIN / "holdtrue"), "mcp"], env)


def tether(work, corpus, count):
    programs = install(work, "tether")
    env = environment(work, TETHER_DB=str(work / "tether.db"), TETHER_SEMANTIC="0")
    if not (work / "tether.db").exists():
        times = {"created_at": DAY, "updated_at": DAY}
        rows = [
            {"id": number, "type": "reference", "title": title, "body": text, "tags": "", "links": [], **times}
            for number, (title, text) in enumerate(corpus.memories(count), 1)
        ]
        (work / "tether.json").write_text(json.dumps(rows))
        run([programs / "tether", "import", work / "tether.json"], env)
    return Product("tether", [str(programs / "tether-memory")], env, "body", (("type", "reference"),))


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
