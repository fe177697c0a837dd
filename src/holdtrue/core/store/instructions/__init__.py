"""Instruction files such as AGENTS.md: where they lie, and the claims that they make."""
