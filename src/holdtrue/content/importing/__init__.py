"""Importing what people already have, and exporting it again."""
