"""The ways in: the command line, MCP, the viewer and Python. They hold no logic of their own."""
