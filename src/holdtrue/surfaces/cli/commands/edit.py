import click

from holdtrue.core.store.secrets import Redactor
from holdtrue.maintenance.purge import unsaved_edit
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.cli import console
from holdtrue.writing.history import Edited, edit, source


@click.command()
@click.argument("id")
@console.common
def command(id: str) -> None:
    """Open a memory in $EDITOR.

    \b
    holdtrue edit k3v9x0q2ab
    """
    session = console.session()
    before = source(session, id)
    content = click.edit(before.content, extension=".md", require_save=False) or before.content
    try:
        console.report(edit(session, before.id, content, version=before.version), render)
    except HoldtrueError as error:
        kept = session.home / unsaved_edit(before.id)
        kept.write_text(Redactor()(content), encoding="utf-8")
        error.next_step += f" Your text is kept in {kept}."
        raise


def render(result: Edited) -> None:
    console.say(f"Saved {result.id}." if result.changed else "Nothing changed.")
    if result.redacted:
        console.say(f"  redacted: {', '.join(result.redacted)}")
