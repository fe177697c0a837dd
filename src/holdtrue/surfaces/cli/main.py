"""The entry point: grouped help, commands loaded on demand, and errors without tracebacks."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from holdtrue import __version__
from holdtrue.model.errors import HoldtrueError, StoreError, unexpected
from holdtrue.model.result import compact
from holdtrue.model.text import inert

EVERYDAY = ("setup", "learn", "remember", "recall", "review", "stale", "status", "serve")
GROUPS = {
    "Start": ("setup", "learn", "demo", "init", "status"),
    "Memories": ("remember", "recall", "list", "show", "edit", "history", "why", "forget", "purge", "lines"),
    "Keep it true": ("review", "consolidate", "stale", "rules", "receipt", "serve"),
    "Link and import": ("link", "unlink", "graph", "ingest", "import", "export"),
    "Agents": ("connect", "disconnect", "doctor", "compile", "handoff", "mcp"),
    "Share": ("trust", "sync", "team-sync", "workspace", "snapshot", "set-visibility"),
    "Maintain": ("semantic", "backup", "validate", "migrate", "rebuild", "config", "completion"),
}
# The commands that each module of commands/ has. `remember` and `recall` stand alone, so that they start quickly.
_MODULES = {
    "remember": "remember",
    "recall": "recall",
    "memories": "list show edit history why forget purge",
    "lines": "lines",
    "review": "review consolidate",
    "stale": "stale",
    "rules": "rules receipt",
    "learn": "learn handoff",
    "setup": "setup connect disconnect doctor compile",
    "demo": "demo",
    "link_and_import": "link unlink graph ingest import export",
    "share": "init trust sync team-sync snapshot set-visibility",
    "store": "status serve semantic backup validate migrate rebuild config completion",
}


class _LoadedOnDemand(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in GROUPS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "workspace":
            self.add_command(import_module("holdtrue.workspace.command").workspace_group)
        for module, names in _MODULES.items():
            if cmd_name in names.split():
                self.commands.update(import_module(f"{__package__}.commands.{module}").commands.commands)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = [(name, self.get_command(ctx, name)) for name in EVERYDAY]
        with formatter.section("Everyday commands"):
            formatter.write_dl([(name, command.get_short_help_str(70)) for name, command in commands if command])
        others = {title: [name for name in names if name not in EVERYDAY] for title, names in GROUPS.items()}
        with formatter.section("More, each with its own --help"):
            formatter.write_dl([(title, ", ".join(names)) for title, names in others.items()])


@click.group(cls=_LoadedOnDemand, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="holdtrue")
def holdtrue() -> None:
    """Local memory for coding agents.

    \b
    holdtrue remember "Releases ship on Tuesday mornings"
    holdtrue recall "when do releases ship?"
    """


@holdtrue.result_callback()
@click.pass_context
def _exit(context: click.Context, result: object) -> None:
    context.exit(context.meta.get("status", 0))  # see `console.reported`


@holdtrue.command()
def mcp() -> None:
    """Run the MCP server on standard input and output.

    \b
    claude mcp add --scope user holdtrue -- holdtrue mcp
    """
    gc.disable()  # the SDK's import makes many objects and no garbage
    from holdtrue.agents.hooks.listener import listening
    from holdtrue.core.inference import heap
    from holdtrue.model.home import home_path

    heap.use_one()
    with listening(home_path()):  # first, so that the conversation's start finds it, and has it load the model
        from holdtrue.surfaces.mcp.server import serve

        gc.freeze()
        gc.enable()
        serve()


def main() -> None:
    _use_utf8()
    gc.set_threshold(50_000)  # start-up makes many objects and no garbage
    atexit.register(gc.freeze)  # and there is no point in collecting at exit
    try:
        sys.exit(holdtrue.main(prog_name="holdtrue", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        where = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "holdtrue"
        hint = " Put `--` before text that begins with a dash." if isinstance(error, click.NoSuchOption) else ""
        _fail(HoldtrueError("usage", error.format_message(), f"See `{where} --help`.{hint}"))
    except click.Abort:
        sys.exit(130)
    except HoldtrueError as error:
        _fail(error)
    except OSError as error:
        _fail(StoreError("io", f"The system refused: {error}.", "Check the path, its permissions and the free space."))
    except Exception as error:
        if os.environ.get("HOLDTRUE_DEBUG"):
            raise
        _fail(unexpected(error))


def _fail(error: HoldtrueError) -> None:
    if "--json" in sys.argv:
        click.echo(compact(error.to_json()).encode(errors="replace"))
    else:
        click.echo(inert(f"error [{error.code}]: {error.cause}\n{error.next_step}"), err=True)
    sys.exit(error.exit_status)


def _use_utf8() -> None:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # a legacy locale misreads arguments and file names alike
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
