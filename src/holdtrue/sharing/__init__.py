"""Trees that travel by git: sync, quarantine, visibility and snapshots."""
