"""Learning from conversations: reading transcripts, proposing memories, and receipts."""
