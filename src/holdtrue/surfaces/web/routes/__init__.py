"""The viewer's pages, one module for each part of its menu."""
