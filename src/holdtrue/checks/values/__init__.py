"""Comparing the values that a text states with those that the tree states. kinds/values.py puts the parts together.

`statements` reads prose, `settings` reads files, `matching` says which setting a statement is about, and
`comparing` says whether the two agree.
"""
