"""Commands that take several ids: each is done and reported on its own, so that one bad id stops none of the others."""

from collections.abc import Callable, Sequence

import click

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Several
from holdtrue.model.text import as_list, inert
from holdtrue.surfaces.cli import console

ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")


def report(given: Sequence[str], run: Callable[[str], console.R], render: Callable[[console.R], None]) -> None:
    """With one id, this is `console.report`. With more, the JSON has a list of `results`."""
    names = [name for argument in given for name in _names(argument)]
    if len(names) == 1:
        console.report(run(names[0]), render)
        return
    results: list[object] = []
    status = 0
    for name in dict.fromkeys(names):
        try:
            results.append(result := run(name))
        except HoldtrueError as error:
            results.append({"id": name, **error.to_json()})
            status = max(status, error.exit_status)
            if not console.wants_json():
                click.echo(inert(f"error [{error.code}]: {error}"), err=True)
            continue
        status = max(status, not result.ok)
        if not console.wants_json():
            render(result)
    console.report(Several(tuple(results)), lambda _: None)
    click.get_current_context().exit(status)


def _names(argument: str) -> tuple[str, ...]:
    """Ids may be joined by commas. A title may hold one too, but then it has spaces between its words."""
    parts = as_list(argument)
    return parts if len(parts) > 1 and " " not in argument else (argument,)
