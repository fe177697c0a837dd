import sys
from typing import Any

import click

from holdtrue.cli import console
from holdtrue.model.limits import TEXT_BYTES
from holdtrue.model.text import one_line
from holdtrue.writing.remember import Remembered, remember

_LISTS = ("tags", "aliases", "links", "supersedes", "crystallizes")


@click.command()
@click.argument("text", default="")
@click.option("--id", help="Revise this memory.")
@click.option("--title", help="An existing title revises that memory.")
@click.option("--type", help="preference, decision, fact, procedure, project or note.")
@click.option("--scope", help="user or project.")
@click.option("--visibility", help="private, project or team.")
@click.option("--tags", multiple=True, help="Comma-separated, or repeated.")
@click.option("--aliases", multiple=True, help="Other names that should find it.")
@click.option("--links", multiple=True, help="Ids or titles of related memories.")
@click.option("--supersedes", multiple=True, help="Archive these memories in its favour.")
@click.option("--crystallizes", multiple=True, help="The memories that this principle sums up.")
@click.option("--review-after", metavar="DATE", help="Ask for a review from this day on; `none` clears it.")
@click.option("--expires-at", metavar="DATE", help="The last day on which it holds; `none` clears it.")
@click.option("--enforce", multiple=True, metavar="RULE", help='Such as "deny write: db/**". "" clears the rules.')
@click.option(
    "--when",
    multiple=True,
    metavar="CUE",
    help='One cue: a phrase, "command: ...", "error: ...", "path: ..." or "never". Repeatable; `none` clears them.',
)
@click.option("--learned", is_flag=True, help="An agent found this out by itself.")
@click.option("--force", is_flag=True, help="Save it despite a duplicate or a conflict.")
@console.dry_run
@console.common
def command(text: str, enforce: tuple[str, ...], **options: Any) -> None:
    """Save a memory. TEXT may be - for standard input.

    \b
    holdtrue remember "Staging listens on port 9443" --supersedes k3v9x0q2ab
    holdtrue remember "Never force-push" --enforce "deny command: git push --force"
    """
    if text == "-":
        text = console.read_text(sys.stdin.buffer, 4 * TEXT_BYTES).rstrip("\r\n")
    options |= {key: console.joined(options[key]) for key in _LISTS}
    rules = ",".join(enforce) if enforce else None
    console.report(remember(console.session(), text, enforce=rules, **options), render)


def render(result: Remembered) -> None:
    where = f"  ({result.type}, {result.scope} scope, {result.visibility})" if result.type else ""
    console.say((result.action, "green" if result.ok else "yellow"), f" {result.id}  {result.title}", (where, "dim"))
    for candidate in (*result.duplicate_candidates, *result.conflict_candidates):
        console.say(f"  {candidate.id}  {one_line(candidate.text)}  ", (candidate.reason, "dim"))
    for doubt in result.possible_contradictions:
        console.say(("  may contradict: ", "yellow"), f"{doubt.name}  {doubt.title} ({doubt.probability:.2f})")
    for candidate in result.similar:
        console.say(("  similar: ", "dim"), f"{candidate.id}  {candidate.title}")
    details = {
        "replaced: ": result.replaced,
        "supersedes: ": ", ".join(result.supersedes),
        "crystallizes: ": ", ".join(result.crystallizes),
        "anchors: ": ", ".join(result.anchors),
        "swept: ": ", ".join(result.swept),
        "redacted: ": ", ".join(result.redacted),
        "warning: ": result.warning,
        "": "Dry run: nothing was changed." if result.dry_run else result.next_step,
    }
    for label, detail in details.items():
        if detail:
            console.say((f"  {label}", "dim"), detail)
