"""Lines: short project facts in one bounded text file, on the store's own lock, gates and quarantine."""
