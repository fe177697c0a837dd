"""Getting memories to an agent: `recall` when it asks, and reminders when it doesn't."""
