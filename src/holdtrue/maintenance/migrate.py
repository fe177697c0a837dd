"""Bringing trees up to the current format."""

from dataclasses import field

from holdtrue.core.session import Session, operation
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import FORMAT_FILE, Tree, team_trees
from holdtrue.maintenance.backup import backup
from holdtrue.model.frozen import frozen
from holdtrue.model.home import FORMAT
from holdtrue.model.result import ALWAYS, Result


@frozen
class Migrated(Result):
    format: int
    migrated: tuple[str, ...] = field(metadata=ALWAYS)  # the trees that were, or would be, upgraded
    backup: str = ""
    dry_run: bool | None = None


@operation
def migrate(session: Session, *, dry_run: bool = False) -> Migrated:
    """Upgrade the home, this project's tree and the teams', after a backup. A newer format is refused, untouched.

    Format 1 is the first, so all that an older tree lacks is the file that names its format.
    """
    with session.writing(dry_run=dry_run) as plan:
        trees = [tree for tree in (session.home_tree, session.project_tree, *team_trees(session.home)) if tree]
        for tree in trees:
            tree.require_known_format()
        older = [tree for tree in trees if _is_older(plan, tree)]
        saved = backup(session).path if older and not dry_run else ""
        for tree in older:
            plan.write(tree, FORMAT_FILE, b"%d\n" % FORMAT)
            plan.log("migrated", tree.key)
        return Migrated(FORMAT, tuple(str(tree.root) for tree in older), saved, dry_run or None)


def _is_older(plan: Plan, tree: Tree) -> bool:
    return (plan.read(tree, FORMAT_FILE) or b"").strip() != b"%d" % FORMAT
