"""Which tree a new record goes to. Memories, pages, lines, edges and imports all ask here, on every surface."""

from collections.abc import Iterable

from holdtrue.core.session import Session
from holdtrue.core.store.trees import Tree
from holdtrue.english.personal import is_personal
from holdtrue.model.errors import one_of
from holdtrue.model.records import VISIBILITIES


def tree_for(
    session: Session,
    asked: str | None = None,
    *,
    made_from: Iterable[Tree] = (),
    text: str = "",
    of_project: bool = True,
) -> Tree:
    """The tree with the visibility that was `asked` for, or else one that gives nothing away.

    `made_from` are the trees of what the record replaces, sums up or came from: only who can read all of those may
    read it. A `text` about its speaker is private. Anything else goes to the session's usual tree.
    """
    if asked:
        return session.tree(one_of("visibility", asked, VISIBILITIES))
    usual, sources = session.usual_tree(of_project=of_project), set(made_from)
    if not usual.shared or is_personal(text):
        return session.home_tree
    return common_tree(session, sources) if sources else usual


def common_tree(session: Session, trees: Iterable[Tree]) -> Tree:
    """The one tree that these are, unless it is another project's; else the home."""
    match list({tree.key: tree for tree in trees}.values()):
        case [tree] if not tree.project:
            return tree
        case [tree] if (own := session.project_tree) and own.key == tree.key:
            return own
    return session.home_tree
