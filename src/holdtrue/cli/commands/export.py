from typing import TextIO

import click

from holdtrue.cli import console
from holdtrue.ops.transfer import export


@click.command()
@click.argument("file", type=click.File("w", encoding="utf-8", atomic=True), default="-")
@console.common
def command(file: TextIO) -> None:
    """Write every memory as JSON Lines.

    \b
    holdtrue export memories.jsonl
    """
    file.writelines(f"{line}\n" for line in export(console.session()))
