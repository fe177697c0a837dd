"""Testing what a text says against a git checkout.

`sniff`, `marks`, `cache` and `memo` are all that a recall loads when its answers are cached. The rest reads
text and runs git, and is imported only when there is something new to find out.
"""
