"""From a question to a packet: ranking, time, budgets and the brief."""
