"""One module for each tool. A tool's docstring is the description that the agent reads."""
