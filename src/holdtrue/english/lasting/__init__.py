"""The wording that marks a sentence of a conversation as lasting, and the wording that rules it out."""
