"""One small module for each kind of thing that can be imported."""
