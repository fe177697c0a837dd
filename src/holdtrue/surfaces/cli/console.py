"""What commands share: their session, common options, and safe printing."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from holdtrue.core.session import Progress, Session
from holdtrue.core.store.files import decode
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.home import home_path
from holdtrue.model.result import Problem, Result, compact
from holdtrue.model.text import inert

R = TypeVar("R", bound=Result)
F = TypeVar("F", bound=Callable[..., Any])


def keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[option.opts[0]] = value


as_json = click.option("--json", is_flag=True, expose_value=False, callback=keep, help="Print what MCP would.")


def common(command: F) -> F:
    """Add `--json` and `--project`, which `report` and `session` then act on."""
    project = click.option(
        "--project", metavar="PATH", expose_value=False, callback=keep, help="The project's absolute path."
    )
    return as_json(project(command))


dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")


def wants_json() -> bool:
    return "--json" in click.get_current_context().meta


def session(*, makes_no_store: bool = False) -> Session:
    """With `makes_no_store`, an empty one stands in for a store that isn't there yet."""
    context = click.get_current_context()
    if makes_no_store and not os.path.exists(home_path()):
        from tempfile import TemporaryDirectory  # slow to import

        opened = Session.open(context.with_resource(TemporaryDirectory()), project=context.meta.get("--project"))
        opened.home = Path(home_path())
    else:
        opened = Session.open(project=context.meta.get("--project"))
    context.call_on_close(opened.close)
    return opened


def read_text(file: BinaryIO, limit: int) -> str:
    """Text from a file or standard input, in any usual encoding. More than `limit` bytes is refused unread."""
    data = file.read(limit + 1)
    if len(data) > limit:
        raise HoldtrueError("too_large", f"The input is over the limit of {limit:,} bytes.", "Shorten or split it.")
    try:
        return decode(data)
    except UnreadableError as error:
        raise HoldtrueError("bad_text", error.cause, error.remedy) from None


def joined(values: Iterable[str]) -> str | None:
    """A repeatable option whose values may also be comma-separated."""
    return ",".join(values) or None


def report(result: R, render: Callable[[R], None]) -> None:
    """Print a result as JSON or for a person, and exit 1 if it was not saved or has findings."""
    if wants_json():
        click.echo(compact(result).translate(_JSON_ESCAPES))
    else:
        render(result)
    if not result.ok:
        click.get_current_context().exit(1)


_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}  # controls that JSON lets through


def say(*parts: str | tuple[str, str]) -> None:
    """Print one line, whose stored text can't drive the terminal. A part may be (text, colour|"bold"|"dim")."""
    click.echo("".join(inert(part) if isinstance(part, str) else _styled(*part) for part in parts))


def _styled(text: str, style: str) -> str:
    if os.environ.get("NO_COLOR"):
        return inert(text)
    colour = None if style in ("bold", "dim") else style
    return click.style(inert(text), fg=colour, bold=style == "bold" or None, dim=style == "dim" or None)


def say_diff(diff: str) -> None:
    for line in diff.split("\n"):
        say((line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


def say_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        say((f"{problem.path}:{problem.line}", "yellow"), f": {problem.cause} {problem.remedy}")


@contextmanager
def progress(label: str) -> Iterator[Progress | None]:
    """A progress bar on a terminal's standard error."""
    if not sys.stderr.isatty():
        yield None
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
