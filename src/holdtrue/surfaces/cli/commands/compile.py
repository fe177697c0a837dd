import click

from holdtrue.agents.compile import Compiled, compile_conventions
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("file", type=click.Path(dir_okay=False), required=False)
@click.option("--skills/--no-skills", default=None, help="Write procedures as skill folders. Kept for next time.")
@click.option("--budget", metavar="CHARS", help="The block's greatest length (8,000 at first). Kept for next time.")
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if it is out of date. Needs no approvals.")
@console.dry_run
@console.common
def command(file: str | None, skills: bool | None, budget: str | None, check: bool, dry_run: bool) -> None:
    """Write the shared conventions into AGENTS.md, for agents without Holdtrue.

    They go in a marked block. The rest of the file is untouched, and nothing private is written.

    \b
    holdtrue compile
    holdtrue compile CLAUDE.md --skills
    holdtrue compile --check
    """
    result = compile_conventions(console.session(), file, skills=skills, budget=budget, check=check, dry_run=dry_run)
    console.report(result, render)


def render(result: Compiled) -> None:
    for name in result.changed:
        console.say("Out of date: " if result.check else "Would change " if result.dry_run else "Changed ", name)
    left_out = {
        "over the budget; raise --budget": result.over_budget,
        "stale; see `holdtrue stale`": result.stale,
        "disputed; see `holdtrue review inbox`": result.disputed,
        "not approved; see `holdtrue review inbox`": result.unapproved,
    }
    for why, ids in left_out.items():
        if ids:
            console.say(("Left out ", "yellow"), f"{counted(len(ids), 'memory', 'memories')}: {why}.")
    if not result.ok:
        console.say("Run `holdtrue compile`, and commit what it changes.")
    elif result.memories or result.skills:
        skills = f" and {counted(len(result.skills), 'skill')}" if result.skills else ""
        state = f"{result.file} is up to date: " if result.up_to_date else ""
        count = counted(len(result.memories), "memory", "memories")
        console.say(f"{state}{count} in {result.chars:,} of {result.budget:,} characters{skills}.")
    else:
        console.say(f"The project's shared memories have nothing to add to {result.file}.")
