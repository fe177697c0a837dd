"""Raw files and the wiki pages that cite them."""
