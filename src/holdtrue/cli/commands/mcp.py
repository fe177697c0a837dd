import click


@click.command()
def command() -> None:
    """Run the MCP server on standard input and output.

    \b
    claude mcp add --scope user holdtrue -- holdtrue mcp
    """
    from holdtrue.mcp.server import serve

    serve()
