"""What is kept for good: Markdown files, the journal, and the transactions that change them."""
