"""The English that the word rules know."""
