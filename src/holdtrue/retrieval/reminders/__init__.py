"""Memory that arrives unasked, and the rules as the user sees them."""
