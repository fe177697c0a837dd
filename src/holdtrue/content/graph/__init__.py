"""Links between memories and pages: recording edges, and reading the graph."""
