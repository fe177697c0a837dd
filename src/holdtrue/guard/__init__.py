"""What runs on every tool call. Standard library only, and little of that."""
