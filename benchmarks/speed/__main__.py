"""Measure Holdtrue beside tether and Link, inside a git repository and with rules in force."""

import argparse
import statistics
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.models import fetched
from benchmarks.speed import processes, servers, stores
from holdtrue.core.inference.files import EMBEDDER

SIZE = 10_000
TETHER_RECALL, INTERPRETER = ("tether", "recall"), ("interpreter", "process")
# Each row: its label, what is measured, and what that is compared with.
ROWS = [
    ("recall with the default model", ("default", "recall"), ("beside", "recall")),
    ("remember with the default model", ("default", "remember"), ("beside", "remember")),
    ("floor: the model on the question", ("default", "embedding"), ("beside", "recall")),
    ("recall by words", ("words", "recall"), TETHER_RECALL),
    ("floor: the SDK's round trip", ("echo", "recall"), TETHER_RECALL),
    ("remember by words", ("words", "remember"), ("tether", "remember")),
    ("floor: a write's three fsyncs", ("disk", "fsyncs"), ("tether", "remember")),
    ("server start to first answer", ("words", "start"), ("tether", "start")),
    ("a server that is never called, MB", ("idle", "memory"), ("echo", "memory")),
    ("a server by words, MB", ("words", "memory"), ("tether", "memory")),
    ("a server with the model, MB", ("default", "memory"), ("tether", "memory")),
    ("four conversations with the model, MB of PSS", ("four", "memory"), ("default", "memory")),
    *((label, (label, "process"), INTERPRETER) for label in processes.LABELS),
    *((f"{what} in the large store", ("large", what), ("words", what)) for what in ("recall", "remember", "memory")),
    *((f"Link's {what}", ("link", what), ("words", what)) for what in ("recall", "remember", "start", "memory")),
]


def measure(options, corpus, model):
    """Two or three products take turns. More of them at once would only measure who stays in the processor's cache."""
    work, samples = options.work, defaultdict(list)
    words, default = stores.holdtrue(work, corpus, "words", SIZE), stores.holdtrue(work, corpus, "default", SIZE, model)
    rounds = [
        [words, stores.tether(work, corpus, "tether", SIZE), stores.echo(work)],
        [default, replace(words, name="beside")],
    ]
    if "large" not in options.skip:
        rounds.append([stores.holdtrue(work, corpus, "large", options.large)])
    for products in rounds:
        servers.measure(products, work, corpus, options.calls, samples)
    servers.conversations(default, work, corpus, samples)
    samples["disk", "fsyncs"] = servers.fsyncs(work)
    samples["default", "embedding"] = servers.embeddings(model, corpus.questions[: options.calls])
    processes.measure(words, default, corpus.questions[: options.calls // 10], samples)
    if "link" not in options.skip:
        servers.measure([stores.link(work, corpus, SIZE)], work, corpus, 3, samples)
    return samples


def report(runs):
    """Each row comes from the run in which its ratio was worst."""
    print("| | median (p95) | compared with | ratio |\n|---|---|---|---|")
    for label, ours, theirs in ROWS:
        pairs = [(sorted(run[ours]), statistics.median(run[theirs])) for run in runs if run[ours] and run[theirs]]
        if pairs:
            values, other = max(pairs, key=lambda pair: statistics.median(pair[0]) / pair[1])
            median, p95 = statistics.median(values), values[int(len(values) * 0.95)]
            print(f"| {label} | {median:,.1f} ({p95:,.1f}) | {theirs[0]}: {other:,.1f} | {median / other:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds locomo/")
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), required=True, help="keeps peers and stores")
    parser.add_argument("--calls", type=int, default=400)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--large", type=int, default=100_000, help="memories in the large store")
    parser.add_argument("--skip", nargs="*", default=[], choices=["large", "link"])
    options = parser.parse_args()
    work, corpus = options.work, stores.Corpus(options.data)
    work.mkdir(exist_ok=True)
    model = fetched(EMBEDDER, work)
    report([measure(options, corpus, model) for _ in range(options.runs)])
    seconds = max(stores.compiling(work, corpus, 2 * SIZE) for _ in range(options.runs))
    print(f"`compile` at {2 * SIZE:,} memories: {seconds:.2f} s")


if __name__ == "__main__":
    main()
