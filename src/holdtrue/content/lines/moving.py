"""Moving a project's lines from the home to its new tree, when `init` is run."""

from holdtrue.content.lines.opened import ACCESS_BUCKET, folder_in
from holdtrue.core.session import Session
from holdtrue.core.store.kinds import lines as kind
from holdtrue.core.store.kinds.lines import handle_of
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.english.personal import is_personal


def move_from_home(session: Session, plan: Plan, tree: Tree) -> int:
    """Move the facts with their notes and access counts, and say how many there were. What is private stays."""
    folder = folder_in(session.home_tree, session.project)
    source = LineFile(plan, plan.home, folder + kind.FILE, folder + kind.SIDECAR)
    facts = [source.lines[position].strip() for position in source.facts()]
    private = [fact for fact in facts if is_personal(fact) or source.notes.get(handle_of(fact), {}).get("private")]
    if not (facts := [fact for fact in facts if fact not in private]):
        return 0
    target, redactor = LineFile(plan, tree, *kind.paths_in(tree)), plan.redactor(tree)
    for fact in facts:
        old, new = handle_of(fact), target.append(fact, dedupe=True)
        target.notes[new] |= {**redactor.value(source.notes.pop(old, {})), "handle": new}
        if accesses := ACCESS_BUCKET.get(session.journal, f"{plan.home.key}:{old}"):
            ACCESS_BUCKET.put(plan, f"{tree.key}:{new}", accesses)
        plan.log("line_moved", new)
    source.lines = private
    for file in (source, target):
        file.save(trim_blank_lines=False)
    return len(facts)
