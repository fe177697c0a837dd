"""One module for each thing a user does. Permissions live here; the surfaces only parse and render."""
