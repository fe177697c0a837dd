"""Appending to the edge log as part of a plan."""

from collections.abc import Sequence
from dataclasses import replace

from holdtrue.core.store import edges, written
from holdtrue.core.store.edges import Edge
from holdtrue.core.store.journal import Bucket, Journal, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model.records import Record, new_id
from holdtrue.model.result import compact

_BUCKET: Bucket[str] = Bucket("edges", erase_if=never)


def writer(journal: Journal, plan: Plan) -> str:
    """This machine's pseudonym: random, so it says nothing of the person or the host."""
    name = _BUCKET.get(journal, "writer", plan)
    if not name:
        _BUCKET.put(plan, "writer", name := new_id())
    return name


def append(plan: Plan, tree: Tree, entries: Sequence[Edge]) -> list[Record]:
    """Add entries to the plan's one file in this tree, past the secret gate. No edge holds an email address."""
    entries = [edge if edge.retracts else _redacted(edge) for edge in entries]
    begun = (
        path for (root, path), intent in plan.changes.intents.items() if root == str(tree.root) and not intent.expected
    )
    path = next((p for p in begun if p.startswith(f"{edges.FOLDER}/")), "") or edges.file_name(plan.now)
    if tree.project:  # the location says it, in every clone
        entries = [replace(edge, project="") for edge in entries]
    lines = "".join(f"{compact(edge)}\n" for edge in entries)
    plan.write(tree, path, (plan.read(tree, path) or b"") + lines.encode())
    versions = [edge.version(tree) for edge in entries]
    for edge, version in zip(entries, versions, strict=True):
        for retracted in edge.retracts:
            written.drop_entry(plan, tree, retracted)
        if not edge.retracts:
            written.note_entry(plan, tree, "edge", version.record.id, path, edge.to_json())
        plan.approve(tree, path, version)
        plan.log("unlinked" if version.record.supersedes else "linked", version.record.id)
    return [version.record for version in versions]


def _redacted(edge: Edge) -> Edge:
    redactor = Redactor(shared=True)
    return replace(edge, subject=redactor(edge.subject), rel=redactor(edge.rel), target=redactor(edge.target))
