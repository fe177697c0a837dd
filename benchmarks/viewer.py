"""How long each of the viewer's pages takes at 10,000 memories, and how large it is, beside a recall."""

import argparse
import http.client
import itertools
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from benchmarks.inside import Inside
from benchmarks.speed.stores import BIN, Corpus, environment, run
from holdtrue.core.session import Session
from holdtrue.retrieval.recall.recall import recall

PROPOSALS, RECALLS, FILES = 30, 200, 50


def fill(store, work, corpus, count):
    """Every other memory links to an earlier one. Early ones are favoured, which makes hubs."""
    draw, titles, lines = random.Random(0), [], []
    for number, (title, text) in enumerate(corpus.memories(count)):
        link = f" See [[{titles[int(number * draw.random() ** 3)]}]]." if number % 2 else ""
        lines.append(json.dumps({"title": title, "text": text + link, "tags": [f"topic-{number % 50}"]}))
        titles.append(title)
    (work / "memories.jsonl").write_text("\n".join(lines))
    store.import_path(work / "memories.jsonl")
    for _, text in corpus.memories(PROPOSALS, seed=2):
        store.acting_as("agent").remember(text, learned=True, force=True)
    for number in range(FILES):
        store.remember(f"Part {number} starts at `run_{number}` in `src/part_{number}.py`.", force=True)
    store.remember("Never force-push.", enforce="deny command: git push --force")
    return [store.require(title).record.id for title in draw.sample(titles, 50)]


def milliseconds(action, *arguments):
    started = time.perf_counter()
    result = action(*arguments)
    return (time.perf_counter() - started) * 1000, result


def client(url):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc)

    def get(path):
        connection.close()  # the server drops an idle connection
        connection.request("GET", path, headers={"Cookie": address.query.replace("token", "holdtrue")})
        response = connection.getresponse()
        assert response.status == 200, path
        return len(response.read())

    return get


def measure(store, recall, get, questions, ids, rounds):
    hub = store.graph().hubs[0]
    pages = {
        "overview": ["/"],
        "search": [f"/search?q={quote(question)}" for question in questions],
        "list": [f"/search?page={number}" for number in range(1, 400, 20)],
        "memory": [f"/memory/{id}" for id in ids],
        f"memory with {hub.degree} links": [f"/memory/{hub.id}"],
        "edit": [f"/memory/{id}/edit" for id in ids],
        "inbox": ["/inbox"],
        "stale": ["/stale"],
        "graph": ["/graph"],
        "receipts": ["/receipts"],
    }
    print("| page | after a write | times a recall | with no write | first visit | largest |\n" + "|---" * 6 + "|")
    writes, all_recalls = itertools.count(), []
    for name, paths in pages.items():
        first, _ = milliseconds(get, paths[0])
        written, unwritten, sizes, recalls = [], [], [], []
        for path, question in zip(itertools.cycle(paths), questions[:rounds]):  # in turns, to meet the same noise
            write(store, ids, next(writes))
            elapsed, size = milliseconds(get, path)
            written.append(elapsed)
            sizes.append(size)
            unwritten.append(milliseconds(get, path)[0])
            recall(questions[-1])  # the timed recall is a warm one
            recalls.append(milliseconds(recall, question)[0])
        after, without, warm = map(statistics.median, (written, unwritten, recalls))
        times = f"{after:.0f} ms | {after / warm:.1f} | {without:.0f} ms | {first:,.0f} ms"
        print(f"| {name} | {times} | {max(sizes) / 1000:.0f} kB |")
        all_recalls += recalls
    print(
        f"A warm recall, as the MCP server makes it but without the round trip: {statistics.median(all_recalls):.1f} ms"
    )


def write(store, ids, number):
    """By turns, a new memory that links and names code, and a revision of an old one."""
    id = ids[number % len(ids)]
    if number % 2:
        store.remember("", id=id, tags=f"round-{number}", force=True)
    else:
        store.remember(f"Write {number} is about `src/part_{number % FILES}.py`. See [[{id}]].", force=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds locomo/")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    corpus = Corpus(options.data)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        env = environment(work, HOLDTRUE_HOME=str(work / "home"))
        os.environ.update(env)
        (project := work / "project").mkdir()
        run(["git", "init", "-q"], env, cwd=project)
        (project / "src").mkdir()
        for number in range(FILES):
            (project / f"src/part_{number}.py").write_text(f"def run_{number}():\n    return {number}\n")
        run(["git", "add", "."], env, cwd=project)
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.test"]
        run(["git", *identity, "commit", "-m", "Start"], env, cwd=project)
        command = [BIN / "holdtrue", "serve", "--port", "0", "--json"]
        with Inside(project=project) as store:
            ids = fill(store, work, corpus, options.memories)
            for question in corpus.questions[-RECALLS:]:
                store.recall(question)
            with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE) as server:
                try:
                    get = client(json.loads(server.stdout.readline())["url"])
                    with closing(Session.open(project=project, surface="mcp")) as reader:
                        measure(store, partial(recall, reader), get, corpus.questions, ids, options.rounds)
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
