import click

from holdtrue.maintenance.config import Configuration, config_get, config_set
from holdtrue.surfaces.cli import console


@click.group()
def command() -> None:
    """Read or change settings.

    \b
    holdtrue config set writes auto
    holdtrue config set active false --here
    """


@command.command()
@click.argument("key", required=False)
@console.common
def get(key: str | None) -> None:
    """Show one setting, or all."""
    console.report(config_get(console.session(), key), render)


@command.command("set")
@click.argument("key")
@click.argument("value")
@click.option("--shared", is_flag=True, help="Write it to the project's settings, for everyone who approves them.")
@click.option("--here", is_flag=True, help="Only for you, and only in this project.")
@console.dry_run
@console.common
def set_(key: str, value: str, shared: bool, here: bool, dry_run: bool) -> None:
    """Change a setting."""
    console.report(config_set(console.session(), key, value, shared=shared, here=here, dry_run=dry_run), render)


def render(result: Configuration) -> None:
    for setting in result.settings:
        value = f'"{setting.value}"' if isinstance(setting.value, str) else str(setting.value).lower()
        console.say(f"{setting.key} = {value}", (f"  # {setting.origin}", "dim"))
    console.say_problems(result.problems)
    if result.note:
        console.say(result.note)
