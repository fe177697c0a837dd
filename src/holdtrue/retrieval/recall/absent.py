"""Why an answer may exist although recall can't give it: it waits in the inbox, or is on another branch."""

from holdtrue.core.index import trust
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import View
from holdtrue.core.session import Session
from holdtrue.core.store import proposals
from holdtrue.model.home import PROJECT_FOLDER
from holdtrue.model.text import counted
from holdtrue.retrieval.recall.question import EVERYDAY

_NAMED = 2  # proposals
_MAIN_BRANCHES = (
    *("refs/heads/main", "refs/heads/master"),
    *("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"),
)


def notices(session: Session, view: View, query: str, *, is_empty: bool) -> list[str]:
    """What a packet should add. Only an empty one tells of more than proposals."""
    others = (_not_approved(session, view), _lost(session, view), on_the_main_branch(view)) if is_empty else ()
    return list(filter(None, (_proposed(session, view, query), *others)))


def _proposed(session: Session, view: View, query: str) -> str:
    """Says so if a proposal has half the words of the query. It gives no text, since nobody has approved that."""
    waiting = proposals.waiting(session.journal)
    asked = set(terms(query)) - EVERYDAY if waiting else set()
    ids = [
        proposal.id
        for proposal in (waiting if asked else ())
        if (not proposal.label or (view.project and view.project.sees(proposal.label)))
        and 2 * len(asked.intersection(terms(f"{proposal.request.get('title', '')} {proposal.text}"))) >= len(asked)
    ]
    if not ids:
        return ""
    they_wait = counted(len(ids), "proposal on this waits", "proposals on this wait")
    return f"{they_wait} for the user's OK in the inbox: {', '.join(ids[:_NAMED])}."


def on_the_main_branch(view: View) -> str:
    """Says so if the main branch has shared memories that this checkout lacks, as on an old commit."""
    if not view.project or not (view.project.root / ".git").exists():
        return ""
    from holdtrue.core.store import trusted_branches

    root = view.project.root
    for ref in trusted_branches.ahead(root, *_MAIN_BRANCHES):
        there = trusted_branches.paths(root, ref, f"{PROJECT_FOLDER}/memories")
        missing = [p for p in there if p.endswith(".md") and not (root / PROJECT_FOLDER / "memories" / p).exists()]
        if missing:
            memories = counted(len(missing), "shared memory", "shared memories")
            return f"The main branch has {memories} that this commit lacks."
    return ""


def _not_approved(session: Session, view: View) -> str:
    if not session.catalog.has_untrusted(view):
        return ""
    waiting = trust.untrusted(session.catalog, view.of("memory", "page", "line").only_here())
    count = sum(entry.trust == "quarantined" for entry in waiting)
    records = counted(count, "shared record waits", "shared records wait")
    return f"{records} for the user to run `holdtrue trust` or `holdtrue review`." if count else ""


def _lost(session: Session, view: View) -> str:
    if not view.project:
        return ""
    from holdtrue.sharing import lost

    count = sum(not found.left for found in lost.find(session, view))
    count += sum(entry.kind == "line" for entry in lost.entries(session, view).values())
    memories = counted(count, "uncommitted memory", "uncommitted memories")
    return f"{memories} went missing with a working tree; the inbox has the text." if count else ""
