"""The reader: Holdtrue prepares jobs, the user's own model answers them, and Holdtrue checks and keeps the books.

`jobs/` has one module for each kind of job, which plans it, words it and acts on its answer. `work.py` takes planned
jobs through a reader, one at a time.
"""
