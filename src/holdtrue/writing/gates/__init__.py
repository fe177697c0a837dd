"""What a write must get past: duplicates, conflicts and text that is shaped like an injection."""
