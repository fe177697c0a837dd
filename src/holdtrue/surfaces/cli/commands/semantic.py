import click

from holdtrue.maintenance import semantic
from holdtrue.surfaces.cli import console


@click.group()
def command() -> None:
    """Find memories by meaning too, with small local models.

    \b
    holdtrue semantic setup
    """


@command.command()
@click.option("--model", metavar="MODEL", help="small, large, multilingual, a Hugging Face name, or a folder.")
@click.option("--rerank", is_flag=False, flag_value="", metavar="[MODEL]", help="Add a cross-encoder: better, slower.")
@click.option("--nli", is_flag=False, flag_value="", metavar="[MODEL]", help="Add a model that spots contradictions.")
@console.common
def setup(model: str | None, rerank: str | None, nli: str | None) -> None:
    """Download the models, and embed the store.

    \b
    holdtrue semantic setup --rerank
    holdtrue semantic setup --model multilingual   # for 50 languages
    holdtrue semantic setup --model ./my-onnx-folder
    """
    with console.progress("Setting up") as progress:
        result = semantic.setup(
            console.session(), model=model, rerank=rerank or rerank == "", nli=nli or nli == "", progress=progress
        )
    console.report(result, render)


@command.command()
@console.common
def status() -> None:
    """Show which tiers are in use.

    \b
    holdtrue semantic status
    """
    console.report(semantic.semantic_status(console.session()), render)


@command.command()
@console.common
def off() -> None:
    """Go back to lexical recall. The models stay on disk.

    \b
    holdtrue semantic off
    """
    console.report(semantic.semantic_off(console.session()), render)


def render(result: semantic.Semantic) -> None:
    for tier, state in result.tiers.items():
        console.say(f"{tier:10}", (state, "green" if state == "on" else "dim"))
    if result.embedded:
        console.say(f"Embedded {result.embedded:,} passages.")
