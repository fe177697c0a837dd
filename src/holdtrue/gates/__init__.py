"""What a write must get past: secrets, duplicates and conflicts."""
