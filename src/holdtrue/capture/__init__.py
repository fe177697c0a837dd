"""Reading what happened in a conversation: what the person said that will last, and what the model received."""
