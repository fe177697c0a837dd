import gc

import click


@click.command()
def command() -> None:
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
