"""A workspace at full size: two processes on one PostgreSQL. Run `python -m benchmarks.workspace --help`."""
