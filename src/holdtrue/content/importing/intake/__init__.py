"""Putting what the importers found into the store."""
