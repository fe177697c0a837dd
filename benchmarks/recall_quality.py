"""How well recall ranks, and how well it knows when to say nothing. All of it goes through the public `recall`.

python -m benchmarks.recall_quality --work FOLDER [--data FOLDER] [--tiers lexical semantic reranked]
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks import recall_sets
from benchmarks.inside import Inside
from benchmarks.models import fetched
from benchmarks.recall_sets import Ask, Store
from holdtrue.core.inference.files import EMBEDDER, RERANKER

TIERS = ("lexical", "semantic", "reranked")
RANKING = ("hit@1", "hit@5", "hit@10", "recall@10")
JUDGEMENT = (
    "micro",
    "precision",
    "recall",
    "strict precision",
    "strong right",
    "strong given",
    "empty, no answer",
    "empty, other store",
)
_STRANGERS = 60  # questions put to each store from another


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work", type=Path, required=True, help="keeps the models and the stores between runs")
    parser.add_argument("--model", default=EMBEDDER, help="a name or a folder")
    parser.add_argument("--reranker", default=RERANKER, help="a name or a folder")


def use_tier(home: Inside, tier: str, options: argparse.Namespace) -> None:
    home.semantic_off()
    if tier != "lexical":
        reranker = tier == "reranked" and fetched(options.reranker, options.work)
        home.semantic_setup(model=fetched(options.model, options.work), rerank=reranker)


def ranking(home: Inside, ask: Ask) -> Iterator[tuple[str, float]]:
    sources = [item.source for item in home.recall(ask.query, limit=10, budget="large", tags=ask.tags).items]
    for depth in (1, 5, 10):
        yield f"hit@{depth}", bool(ask.gold.intersection(sources[:depth]))
    yield "recall@10", len(ask.gold.intersection(sources)) / len(ask.gold)


def judgement(home: Inside, store: Store, ask: Ask) -> Iterator[tuple[str, float]]:
    items = home.recall(ask.query, tags=ask.tags).items
    everything = {item.source for item in items}
    for name, given in (("precision", everything - store.unjudged), ("strict precision", everything)):
        if name == "precision" or store.unjudged:
            yield name, len(given & ask.gold) / len(given) if given else not ask.gold
    strong = [
        item.source in ask.gold for item in items if item.confidence == "strong" and item.source not in store.unjudged
    ]
    yield from (("strong right", right) for right in strong)
    if ask.gold:
        yield "recall", len(everything & ask.gold) / len(ask.gold)
        yield "micro", any(i.source in ask.gold for i in home.recall(ask.query, tags=ask.tags, budget="micro").items)
        yield "strong given", bool(strong)
    else:
        yield "empty, no answer", not everything - store.unjudged


def strangers(store: Store, stores: list[Store]) -> list[Ask]:
    """Questions from the set's next store. PrefEval's stores share their topics, so theirs come from the notes."""
    family = [other for other in stores if other.set == store.set]
    other = family[(family.index(store) + 1) % len(family)] if store.set in ("locomo", "notes") else stores[0]
    asks = [ask for ask in other.asks if ask.gold] if store.set in ("locomo", "notes", "prefeval") else []
    return asks[:: max(1, len(asks) // _STRANGERS)]


def measure(home: Inside, store: Store, stores: list[Store], tier: str) -> Iterator[tuple[str, float]]:
    for ask in store.asks:
        if ask.gold:
            yield from ranking(home, ask)
        if tier != "reranked":
            yield from judgement(home, store, ask)
    for ask in strangers(store, stores) if tier != "reranked" else ():
        yield "empty, other store", not home.recall(ask.query).items


def table(results: dict[tuple[str, ...], dict[str, list[float]]], columns: tuple[str, ...]) -> str:
    rows = [("set", "tier", "stores", *columns), ("---",) * (3 + len(columns))]
    for key, figures in sorted(results.items()):
        if any(name in figures for name in columns):
            rows.append((*key, *(f"{fmean(figures[name]):.3f}" if name in figures else "" for name in columns)))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="holds coding/, locomo/, prefeval/ and precisionmembench/")
    parser.add_argument("--tiers", nargs="+", choices=TIERS, default=TIERS[:2])
    parser.add_argument("--sets", nargs="+", help="only these")
    add_model_options(parser)
    options = parser.parse_args()
    os.environ["HOLDTRUE_USAGE"] = "off"  # so that no question's answer depends on those before it
    stores = recall_sets.load(options.data)
    results: dict[tuple[str, ...], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for store in (store for store in stores if store.set in (options.sets or [store.set])):
        is_split = any(other.fitted for other in stores if other.set == store.set)
        parts = ["all", "held out"] if is_split and not store.fitted else ["all"]
        with recall_sets.opened(store, options.work) as home:
            for tier in options.tiers:
                use_tier(home, tier, options)
                for name, value in measure(home, store, stores, tier):
                    for part in parts:
                        results[store.set, tier, part][name].append(value)
    print(table(results, RANKING), table(results, JUDGEMENT), sep="\n\n")


if __name__ == "__main__":
    main()
