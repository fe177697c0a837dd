"""Connecting agent clients: where each keeps its settings, and how to edit them without harm."""
