"""The wording that marks a sentence as lasting: one module for each way of saying so, and one for what rules it out."""
