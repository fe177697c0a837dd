"""The MCP server, which acts as the agent."""
