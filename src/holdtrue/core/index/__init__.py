"""The SQLite index. All of it is derived from the store, so deleting it loses nothing."""
