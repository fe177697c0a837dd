"""Testing what a text says against a git checkout.

Recall enters by `marking`, a save by `anchoring`, and `holdtrue stale` by `stale`. `checker` finds what the `claims` of
a text name, and has each one's module in `kinds` look it up in the `checkout`. `anchors`, `evidence` and `drift` say
whether the code behind a name is still the same, and `doubts` prepares the reader's `repair` job.

A recall whose answers are in the `cache` loads nothing that reads text or runs git. That is why some imports are late.
"""
