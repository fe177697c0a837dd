"""A server that does no work, to show what the SDK's round trip costs."""

from mcp.server import MCPServer

server = MCPServer("echo")


@server.tool(structured_output=False)
async def recall(query: str) -> str:
    return query.ljust(3_000, ".")


@server.tool(structured_output=False)
async def remember(title: str, text: str) -> str:
    return title + text


if __name__ == "__main__":
    server.run()
