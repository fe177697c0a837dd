"""Connecting agents: setup, connect, doctor, compile, and the hooks that they call."""
