"""What the reader is given, and what comes of its answers, on real conversations."""
