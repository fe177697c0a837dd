"""Settings, and giving a project a tree of its own."""
