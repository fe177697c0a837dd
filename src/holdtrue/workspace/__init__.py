"""The team server. `storage` keeps the truth and each process's cache of it; `server` offers them over HTTP."""
