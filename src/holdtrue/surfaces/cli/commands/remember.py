import shlex
import sys
from collections.abc import Callable
from typing import Any

import click

from holdtrue.model.limits import TEXT_BYTES
from holdtrue.model.text import one_line
from holdtrue.surfaces.cli import console
from holdtrue.writing.remember import remember
from holdtrue.writing.request import OPTIONS, Remembered


def _with_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS.values()):
        flag = f"--{option.name.replace('_', '-')}"
        form: dict[str, Any] = {"is_flag": True} if option.is_flag else {"multiple": option.is_list}
        function = click.option(flag, metavar=option.metavar, help=option.help, **form)(function)
    return function


@click.command()
@click.argument("text", default="")
@_with_options
@console.dry_run
@console.common
def command(text: str, when: tuple[str, ...], **options: Any) -> None:
    """Save a memory. TEXT may be - for standard input.

    \b
    holdtrue remember "Staging listens on port 9443" --supersedes k3v9x0q2ab
    holdtrue remember "Never force-push" --enforce "deny command: git push --force"
    """
    if text == "-":
        text = console.read_text(sys.stdin.buffer, 4 * TEXT_BYTES).rstrip("\r\n")
    lists = {name: values for name, values in options.items() if isinstance(values, tuple)}
    options |= {name: ",".join(values) if values else None for name, values in lists.items()}
    console.report(remember(console.session(), text, when=when, **options), render)


def render(result: Remembered) -> None:
    where = f"  ({result.type}, {result.scope} scope, {result.visibility})" if result.type else ""
    console.say((result.action, "green" if result.ok else "yellow"), f" {result.id}  {result.title}", (where, "dim"))
    for candidate in (*result.duplicate_candidates, *result.conflict_candidates):
        console.say(f"  {candidate.id}  {one_line(candidate.text)}  ", (candidate.reason, "dim"))
    for doubt in result.possible_contradictions:
        console.say(("  may contradict: ", "yellow"), f"{doubt.name}  {doubt.title} ({doubt.probability:.2f})")
    for candidate in result.similar:
        console.say(("  similar: ", "dim"), f"{candidate.id}  {one_line(candidate.text)}")
    for trial in result.cues_tried:
        console.say((f"  {trial.cue} ", "yellow" if trial.too_wide else "dim"), str(trial))
    details = {
        "replaced: ": result.replaced,
        "supersedes: ": ", ".join(result.supersedes),
        "crystallizes: ": ", ".join(result.crystallizes),
        "anchors: ": ", ".join(result.anchors),
        "evidence: ": ", ".join(result.evidence),
        "swept: ": ", ".join(result.swept),
        "redacted: ": ", ".join(result.redacted),
        "to enforce it: ": result.suggested_rule
        and shlex.join(["--id", result.id, "--enforce", result.suggested_rule]),
        "warning: ": result.warning,
        "": "Dry run: nothing was changed." if result.dry_run else result.next_step,
    }
    for label, detail in details.items():
        if detail:
            console.say((f"  {label}", "dim"), detail)
