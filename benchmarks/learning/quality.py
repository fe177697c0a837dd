"""How much of what `learn` proposes is worth keeping, on scripted conversations: python -m benchmarks.learning.quality

The scripts are played to the three real clients in turn, which `make e2e` installs. A set is NAME.jsonl, its
model-made labels, and NAME-noise.jsonl if there is one. A proposal is a label's item if it has one string of each
list of its `keys` and both or neither are fixes. It is worth keeping if no better-ranked proposal was that item.
"""

import argparse
import json
import subprocess
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.learning import written
from holdtrue import Holdtrue
from holdtrue.learning.learn import ONE_SITTING, learn
from holdtrue.learning.offering import Learning
from holdtrue.model.text import digest

DATA = Path(__file__).parents[1] / "data" / "conversations"
DEVELOPMENT = (
    *("development", "ledger", "gateway", "fieldapp", "sensors", "campus"),
    *("game", "shop", "lab", "clinic", "freight"),
)


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []


def scripts_of(name: str, data: Path = DATA) -> list[dict]:
    return lines(data / f"{name}.jsonl") + lines(data / f"{name}-noise.jsonl")


def played(scripts: list[dict], cache: Path) -> list[Path]:
    from benchmarks.learning import driven

    turns = zip(scripts, cycle(driven.TRANSCRIPTS))
    folders = ((script, agent, cache / digest(json.dumps([script, agent]))[:12]) for script, agent in turns)
    return [path for arguments in folders for path in driven.play(*arguments)]


def proposed(transcripts: list[Path], folder: Path) -> list:
    subprocess.run(["git", "init", "-q", folder / "project"], check=True)
    with Holdtrue(folder / "home", project=folder / "project") as store:
        return list(learn(store, transcripts).proposals)


def items_of(proposals: list, labels: list[dict]) -> list[str]:
    """For each proposal, the id of the item that it is the first to be, or ""."""
    items: list[str] = []
    for proposal in proposals:
        fitting = (label["id"] for label in labels if _fits(proposal, label))
        items.append(next((id for id in fitting if id not in items), ""))
    return items


def _fits(proposal: Learning, label: dict) -> bool:
    has_the_keys = all(any(key.lower() in proposal.text.lower() for key in keys) for keys in label["keys"])
    return has_the_keys and (proposal.kind == "fix") == (label["kind"] == "fix")


def share_found(items: list[str], labels: list[dict], *kinds: str) -> tuple[int, int]:
    planted = [label["id"] for label in labels if label["kind"] in kinds]
    return len(set(planted) & set(items)), len(planted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=DEVELOPMENT)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "holdtrue-conversations")
    parser.add_argument("--written", action="store_true", help="write the transcripts instead of running the clients")
    parser.add_argument("--show", action="store_true", help="print the proposals, and the items that were missed")
    options = parser.parse_args()
    print(
        "| set | conversations | proposals | worth keeping, first twenty | of all | fixes | corrections | statements |"
    )
    print("|---" * 8 + "|")
    for name in options.sets:
        scripts, labels = scripts_of(name, options.data), lines(options.data / f"{name}.labels.jsonl")
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            if options.written:
                transcripts = [written.write(folder / f"{at}.jsonl", s["steps"]) for at, s in enumerate(scripts)]
            else:
                transcripts = played(scripts, options.cache)
            proposals = proposed(transcripts, folder)
        items = items_of(proposals, labels)
        shares = [(sum(map(bool, some)), len(some)) for some in (items[:ONE_SITTING], items)]
        shares += [share_found(items, labels, kind) for kind in ("fix", "correction", "statement")]
        print(f"| {name} | {len(scripts)} | {len(items)} | {' | '.join(f'{n} of {of}' for n, of in shares)} |")
        if options.show:
            for item, each in zip(items, proposals, strict=True):
                print(f"  {item or '-':4}{each.seen} {each.text} {list(each.when) or ''}")
            print(*(f"  missed: {label['gist']}" for label in labels if label["id"] not in items), sep="\n")


if __name__ == "__main__":
    main()
