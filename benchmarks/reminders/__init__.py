"""How often the right memory arrives unasked, and how often nothing does when nothing should."""
