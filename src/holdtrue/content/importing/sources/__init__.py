"""One module for each kind of thing that can be imported. imports.py lists them."""
