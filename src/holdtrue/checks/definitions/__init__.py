"""Where source code defines and uses a name."""
