import click

from holdtrue.model.result import compact
from holdtrue.surfaces.cli import console


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 4653, or a free one if that is taken."
)
@click.option("--open", "launch", is_flag=True, help="Open the viewer in your browser.")
@console.common
def command(port: int | None, launch: bool) -> None:
    """Search, edit and approve your memory in a browser.

    \b
    holdtrue serve --open
    """
    from holdtrue.surfaces.web.server import Viewer  # help lists every command, and must not load a web server

    viewer = Viewer(port, project=click.get_current_context().meta.get("--project"))
    if console.wants_json():
        click.echo(compact({"url": viewer.url}))
    else:
        console.say("The viewer is at ", (viewer.url, "bold"))
        console.say(("Whoever has this address on this machine acts as you. Ctrl+C stops it.", "dim"))
    if launch:
        click.launch(viewer.url)
    viewer.run()
