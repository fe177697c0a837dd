"""What a store holds besides memories, and how content comes in: links, lines, documents, pages and imports."""
