"""One module for each tool. A tool's docstring is the description that the agent reads.

Each imports its operations when it is first called, so that the server starts sooner.
"""
