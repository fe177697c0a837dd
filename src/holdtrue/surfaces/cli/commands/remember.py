import shlex
import sys
from typing import Any

import click

from holdtrue.model.limits import TEXT_BYTES
from holdtrue.model.text import one_line
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import F, reported, say, session
from holdtrue.writing.remember import remember
from holdtrue.writing.request import OPTIONS

commands = console.Commands()


def _with_options(function: F) -> F:
    for option in reversed(OPTIONS.values()):
        form: dict[str, Any] = {"is_flag": True} if option.is_flag else {"multiple": option.is_list}
        if option.is_list and option.name != "when":  # a cue may hold a comma
            form["callback"] = console.joined
        click.option(f"--{option.name.replace('_', '-')}", metavar=option.metavar, help=option.help, **form)(function)
    return function


@commands.command()
@click.argument("text", default="")
@_with_options
@console.dry_run
def remember_command(text: str, **options: Any) -> None:
    """Save a memory. TEXT may be - for standard input.

    \b
    holdtrue remember "Staging listens on port 9443" --supersedes k3v9x0q2ab
    holdtrue remember "Never force-push" --enforce "deny command: git push --force"
    """
    if text == "-":
        text = console.read_text(sys.stdin.buffer, 4 * TEXT_BYTES).rstrip("\r\n")
    result = reported(remember(session(), text, **options))
    where = f"  ({result.type}, {result.scope} scope, {result.visibility})" if result.type else ""
    say((result.action, "green" if result.ok else "yellow"), f" {result.id}  {result.title}", (where, "dim"))
    for candidate in (*result.duplicate_candidates, *result.conflict_candidates):
        say(f"  {candidate.id}  {one_line(candidate.text)}  ", (candidate.reason, "dim"))
    for doubt in result.possible_contradictions:
        say(("  may contradict: ", "yellow"), f"{doubt.name}  {doubt.title} ({doubt.probability:.2f})")
    for candidate in result.similar:
        say(("  similar: ", "dim"), f"{candidate.id}  {one_line(candidate.text)}")
    for trial in result.cues_tried:
        say((f"  {trial.cue} ", "yellow" if trial.too_wide else "dim"), str(trial))
    details = ("replaced", "supersedes", "crystallizes", "anchors", "evidence", "swept", "redacted")
    console.say_fields({name: getattr(result, name) for name in details})
    if result.suggested_rule:
        say(("  to enforce it: ", "dim"), shlex.join(["--id", result.id, "--enforce", result.suggested_rule]))
    console.say_fields({"warning": result.warning})
    if next_step := console.DRY_RUN if result.dry_run else result.next_step:
        say(f"  {next_step}")
