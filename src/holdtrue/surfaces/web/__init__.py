"""The viewer: a web server on loopback that acts as the user."""
