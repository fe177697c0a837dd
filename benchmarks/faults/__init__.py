"""Trials that try to break a store: `python -m benchmarks.faults [TRIAL ...]`. Linux only."""
