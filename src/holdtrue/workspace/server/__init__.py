"""The workspace over HTTP: who may ask, and the tools, pages and sync that answer."""
