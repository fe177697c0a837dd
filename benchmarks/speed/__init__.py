"""Holdtrue's speed beside its peers', in one run: `python -m benchmarks.speed --data DIR`."""
