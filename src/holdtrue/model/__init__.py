"""The vocabulary: records, errors, limits, dates and places. Standard library only."""
