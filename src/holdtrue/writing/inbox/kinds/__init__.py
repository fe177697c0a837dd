"""One module for each kind of inbox item. writing/inbox/waiting.py lists them, in the order of the inbox."""
