import click

from holdtrue.learning.reader.survey import ReaderStatus
from holdtrue.maintenance.health import Status, status
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@console.common
def command() -> None:
    """Show the store's state, and what to do next.

    \b
    holdtrue status --json
    """
    console.report(status(console.session()), render)


def render(result: Status) -> None:
    project = result.project
    rows = {
        "home": f"{result.home} (format {result.schema['format']}{', read-only' if result.read_only else ''})",
        "project": f"{project.name} at {project.path}" if project else "none",
        "memories": f"{result.memories:,}, and {result.waiting:,} waiting in the inbox",
        **({"reads": ", ".join(result.instruction_files)} if result.instruction_files else {}),
        **result.tiers,
    }
    for label, value in rows.items():
        console.say((f"{label:10}", "dim"), value)
    _render_reader(result.reader)
    if result.code_checks:
        console.say((f"{'checks':10}", "yellow"), result.code_checks)
    for failure in result.hook_failures:
        console.say((f"{'hook':10}", "yellow"), failure)
    for failure in (failure for failure in result.sync_failures if failure != result.next_action):
        console.say((f"{'sync':10}", "yellow"), failure)
    console.say_problems(result.validation.problems)
    console.say((f"{'next':10}", "dim"), result.next_action)


def _render_reader(reader: ReaderStatus) -> None:
    state = reader.use
    if reader.backlog is not None:
        spent = f"{reader.tokens_today:,} of {reader.daily_tokens:,} tokens spent today"
        state += f"; {spent}; backlog: {counted(reader.backlog, 'conversation')}. {reader.next_step}"
    console.say((f"{'reader':10}", "dim"), state.rstrip())
    for trouble in filter(None, (reader.last_failure, reader.dropped)):
        console.say((f"{'reader':10}", "yellow"), trouble)
