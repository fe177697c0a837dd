"""Where a workspace is kept: the database, which is the truth, and the cache that each process builds from it."""
