"""Saving and changing memories: `remember`, its gates, history, forgetting and the sweep."""
