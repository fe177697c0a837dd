"""Measure Holdtrue beside tether and Link, inside a git repository and with rules in force."""

import argparse
import asyncio
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.models import fetched
from benchmarks.speed import processes, servers, stores
from holdtrue.core.inference.files import EMBEDDER, EMBEDDERS

SIZE = 10_000
TETHER_RECALL, INTERPRETER = ("tether", "recall"), ("interpreter", "process")
# Each row: its label, what is measured, and what that is compared with.
ROWS = [
    ("recall over MCP, by words", ("words", "recall"), TETHER_RECALL),
    ("the same, with the default model", ("default", "recall"), ("tether-default", "recall")),
    ("the same, with the large model", ("mpnet", "recall"), ("tether-mpnet", "recall")),
    ("floor: the SDK's round trip", ("echo", "recall"), TETHER_RECALL),
    ("floor: the default model on the question", ("default", "embedding"), TETHER_RECALL),
    ("floor: the large model on the question", ("mpnet", "embedding"), TETHER_RECALL),
    ("remember over MCP, by words", ("words", "remember"), ("tether", "remember")),
    ("the same, with the default model", ("default", "remember"), ("tether-default", "remember")),
    ("the same, with the large model", ("mpnet", "remember"), ("tether-mpnet", "remember")),
    ("floor: the SDK's round trip", ("echo", "remember"), ("tether", "remember")),
    ("floor: a write's three fsyncs", ("disk", "fsyncs"), ("tether", "remember")),
    ("server start to first answer", ("words", "start"), ("tether", "start")),
    ("server's peak memory, MB", ("words", "memory"), ("tether", "memory")),
    ("the same, with the default model", ("default", "memory"), ("tether", "memory")),
    ("the same, with the large model", ("mpnet", "memory"), ("tether", "memory")),
    *((label, (label, "process"), INTERPRETER) for label in processes.LABELS),
    *((f"{what} in the large store", ("large", what), ("words", what)) for what in ("recall", "remember", "memory")),
    *((f"Link's {what}", ("link", what), ("words", what)) for what in ("recall", "remember", "start", "memory")),
]


def measure(options, corpus, rounds, models):
    """In a round, products take turns. More of them at once would only measure who stays in the processor's cache."""
    samples = defaultdict(list)
    for products in rounds:
        asyncio.run(servers.measure(products, options.work, corpus, options.calls, samples))
    samples["disk", "fsyncs"] = servers.fsyncs(options.work)
    for name, model in models.items():
        samples[name, "embedding"] = servers.embeddings(model, corpus.questions[: options.calls])
    if "processes" not in options.skip:
        by_name = {product.name: product for products in rounds for product in products}
        warm = by_name.get("default", by_name["words"])
        processes.measure(by_name["words"], warm, corpus.questions[: options.calls // 10], samples)
    if "link" not in options.skip:
        asyncio.run(servers.measure([stores.link(options.work, corpus, SIZE)], options.work, corpus, 3, samples))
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
    parser.add_argument("--skip", nargs="*", default=[], choices=["semantic", "large", "link", "processes"])
    options = parser.parse_args()
    work, corpus = options.work, stores.Corpus(options.data)
    work.mkdir(exist_ok=True)
    names = {} if "semantic" in options.skip else {"default": EMBEDDER, "mpnet": EMBEDDERS["large"]}
    models = {label: fetched(name, work) for label, name in names.items()}
    rounds = [
        [stores.holdtrue(work, corpus, "words", SIZE), stores.tether(work, corpus, "tether", SIZE), stores.echo(work)]
    ]
    for label, model in models.items():
        peer = stores.tether(work, corpus, f"tether-{label}", SIZE)
        rounds.append([stores.holdtrue(work, corpus, label, SIZE, model), peer])
    if "large" not in options.skip:
        rounds.append([stores.holdtrue(work, corpus, "large", options.large)])
    report([measure(options, corpus, rounds, models) for _ in range(options.runs)])
    for product, *_ in rounds:
        cache = Path(product.env["HOLDTRUE_HOME"], "cache")
        print(f"{product.name}: cache of {sum(file.stat().st_size for file in cache.iterdir()) >> 20} MB")


if __name__ == "__main__":
    main()
