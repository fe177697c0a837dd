"""What commands share: their session, common options, and safe printing."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import IO, Any, TypeVar

import click

from holdtrue.core.session import Session
from holdtrue.core.store.files import decode
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.result import Problem, Result, Several, compact
from holdtrue.model.text import as_list, inert, one_line

T = TypeVar("T")
R = TypeVar("R", bound=Result)
F = TypeVar("F", bound=Callable[..., Any])

DRY_RUN = "Dry run: nothing was changed."
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}  # controls that JSON lets through


def keep(context: click.Context, option: click.Parameter, value: object) -> None:
    """Keep an option for `given`, instead of passing it to the command."""
    if value:
        context.meta[option.opts[0]] = value


def given(option: str) -> Any:
    return click.get_current_context().meta.get(option)


def joined(context: click.Context, option: click.Parameter, values: Sequence[str]) -> str | None:
    """For a repeatable option whose values may also be comma-separated."""
    return ",".join(values) if values else None


as_json = click.option("--json", is_flag=True, expose_value=False, callback=keep, help="Print what MCP would.")
in_project = click.option(
    "--project", metavar="PATH", expose_value=False, callback=keep, help="The project's absolute path."
)
dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")


class _StoreCommand(click.Command):
    def __init__(self, *arguments: Any, **details: Any) -> None:
        super().__init__(*arguments, **details)
        in_project(as_json(self))


class Commands(click.Group):
    """Each of these takes `--json` and `--project`, which `reported` and `session` then act on."""

    command_class = _StoreCommand
    group_class = type


def session(home: str | None = None) -> Session:
    """The command's one session, opened on first use."""
    context = click.get_current_context()
    if not isinstance(context.obj, Session):
        context.obj = context.with_resource(closing(Session.open(home, project=given("--project"))))
    return context.obj


def reported(result: R) -> R:
    """With `--json`, print the result and end the command. Otherwise hand it back, to be put into words.

    Either way the exit status is 1 if it was not saved or has findings.
    """
    _raise_status(not result.ok)
    if given("--json"):
        click.echo(compact(result).translate(_JSON_ESCAPES))
        raise click.exceptions.Exit(given("status"))
    return result


def each_reported(ids: Sequence[str], operation: Callable[..., R], /, **options: Any) -> Iterator[R]:
    """Run an operation on each id; a bad one stops none of the others. With several, the JSON lists `results`."""
    # Ids may be joined by commas. A title may hold one too, but then it has spaces between its words.
    names = [name for id in ids for name in (as_list(id) if len(as_list(id)) > 1 and " " not in id else [id])]
    if len(names) == 1:
        yield reported(operation(session(), names[0], **options))
        return
    results: list[object] = []
    for name in dict.fromkeys(names):
        try:
            results.append(result := operation(session(), name, **options))
        except HoldtrueError as error:
            results.append({"id": name, **error.to_json()})
            _raise_status(error.exit_status)
            if not given("--json"):
                click.echo(inert(f"error [{error.code}]: {error}"), err=True)
        else:
            _raise_status(not result.ok)
            if not given("--json"):
                yield result
    reported(Several(tuple(results)))


def _raise_status(status: int) -> None:
    click.get_current_context().meta["status"] = max(int(status), given("status") or 0)


def can_ask() -> bool:
    return sys.stdin.isatty() and not given("--json")


def is_interactive() -> bool:
    """Whether the user is there to answer, and also sees what we print."""
    return can_ask() and sys.stdout.isatty()


def require_agreement(question: str) -> None:
    if not click.confirm(question):
        say("Stopped, without that change.")
        raise click.exceptions.Exit(1)


def read_text(file: IO[bytes], limit: int) -> str:
    """Text from a file or standard input, in any usual encoding. More than `limit` bytes is refused unread."""
    data = file.read(limit + 1)
    if len(data) > limit:
        raise HoldtrueError("too_large", f"The input is over the limit of {limit:,} bytes.", "Shorten or split it.")
    try:
        return decode(data)
    except UnreadableError as error:
        raise HoldtrueError("bad_text", error.cause, error.remedy) from None


def say(*parts: str | tuple[str, str]) -> None:
    """Print one line, whose stored text can't drive the terminal. A part may be (text, colour|"bold"|"dim")."""
    click.echo("".join(inert(part) if isinstance(part, str) else _styled(*part) for part in parts))


def _styled(text: str, style: str) -> str:
    if os.environ.get("NO_COLOR") or not style:
        return inert(text)
    colour = None if style in ("bold", "dim") else style
    return click.style(inert(text), fg=colour, bold=style == "bold" or None, dim=style == "dim" or None)


def note(*lines: str, style: str = "") -> None:
    """Print those of the lines that are not empty."""
    for line in filter(None, lines):
        say((line, style))


def warn(*lines: str) -> None:
    note(*lines, style="yellow")


def say_fields(fields: Mapping[str, str | Sequence[str]]) -> None:
    """Print those that have a value, each on one line."""
    for label, value in fields.items():
        if value:
            say((f"  {label}: ", "dim"), one_line(value if isinstance(value, str) else ", ".join(value)))


def say_quoted(text: str) -> None:
    """With a margin, so that stored text can't pose as one of our own lines."""
    for line in text.splitlines():
        say(("  | ", "dim"), line)


def say_diff(diff: str) -> None:
    for line in diff.split("\n"):
        say((line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


def say_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        say((f"{problem.path}:{problem.line}", "yellow"), f": {problem.cause} {problem.remedy}")


def say_redacted(kinds: Sequence[str]) -> None:
    if kinds:
        say(("Redacted: ", "yellow"), ", ".join(kinds))


def with_progress(label: str, operation: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    """Run a long operation, with a progress bar on a terminal's standard error."""
    if not sys.stderr.isatty():
        return operation(*arguments, **options)
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        options["progress"] = lambda done, total: bar.update(task, completed=done, total=total)
        return operation(*arguments, **options)
