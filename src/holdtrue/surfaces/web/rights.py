"""What a reader of the viewer may do, so that no page offers more. On a laptop that is everything."""

from holdtrue.core.index.view import Entry


class Rights:
    def has(self, role: str) -> bool:
        """Whether they have one of a workspace's roles, or a higher one."""
        return True

    def may_change(self, entry: Entry) -> bool:
        is_approved = entry.trust in ("trusted", "change_rejected")
        return is_approved and (not entry.tree.shared or self.has("reviewer" if entry.record.enforce else "writer"))

    def may_move(self, entry: Entry) -> bool:
        """Whether they may change who sees it."""
        return self.may_change(entry)
