"""One module for each kind of inbox item. inbox/waiting.py lists them, in the order of the inbox."""
