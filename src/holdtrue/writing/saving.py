"""Carrying out a write that has passed the gates, and wording the reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from holdtrue.checks import anchoring
from holdtrue.content import linking
from holdtrue.content.linking import plan_edge
from holdtrue.core.index.disputes import note_of
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.english import mentions
from holdtrue.english.orders import CHANGING, CONTRASTS, READING, WARNS, forbids
from holdtrue.model import citations, cues
from holdtrue.model.records import Record
from holdtrue.model.sentences import spans
from holdtrue.model.text import as_list, shorten
from holdtrue.writing import disputes, replacements
from holdtrue.writing.gates import neighbours
from holdtrue.writing.gates.neighbours import Neighbour
from holdtrue.writing.placement import Write
from holdtrue.writing.request import EXCERPT, Contradiction, Remembered, Request

DERIVED_FROM = "derived-from"


def save(session: Session, plan: Plan, request: Request, write: Write, nearby: Sequence[Neighbour]) -> Remembered:
    """Add the memory, its lineage, rules and edges to the plan, and say what was done."""
    record, revised = write.record, write.revised
    if revised and (write.changes_text or request.force):  # new words were compared afresh; `force` keeps both
        record = disputes.end_all(session, plan, record, both_true=request.force)
    if revised:
        record = linking.with_former_names(session, revised, record)
    doubts = tuple(
        Contradiction(n.entry.record.id, n.entry.record.name, round(n.verdict.probability, 2))
        for n in nearby
        if n.verdict.kind == "suspect" and not disputes.both_are_true(session, record, n.entry.record)
    )
    doubts = () if revised and request.force else doubts
    record = replace(
        anchoring.on_save(session, plan, record, write.before),
        supersedes=as_list((*record.supersedes, *(entry.record.id for entry in write.retired))),
        review_note=note_of({doubt.name: doubt.probability for doubt in doubts}) or record.review_note,
    )
    action = "updated" if revised else "consolidated" if write.consolidates else "created"
    record = plan.save(write.tree, record, action, revised.path if revised else "").record
    if revised and write.changes_text and session.actor == "agent" and not request.id:
        replacements.note(session, plan, revised, record)
    if write.sets_rules:
        plan.enforce(record)
    for entry in write.retired:
        disputes.supersede(plan, entry, record.id, "auto-consolidated" if write.consolidates else "superseded")
    for entry in write.sources:
        plan_edge(session, plan, record.id, entry.record.id, DERIVED_FROM, write.tree.visibility)
    not_found = anchoring.files_not_found(session, record) if write.changes_text else ()
    not_found = as_list((*not_found, *anchoring.lines_not_found(session, request.evidence)))
    reply = Remembered(
        action=action,
        id=record.id,
        title=record.name,
        type=record.type,
        scope=record.scope,
        visibility=write.tree.visibility,
        unreviewed=record.unreviewed or None,
        replaced=_what_was_replaced(revised.record.text, record.text) if revised else "",
        supersedes=tuple(entry.record.id for entry in write.retired),
        crystallizes=tuple(entry.record.id for entry in write.sources),
        anchors=tuple(anchor.partition(" @")[0] for anchor in record.anchors if " @" in anchor),
        evidence=citations.places(record.evidence),
        not_found=not_found,
        warning=anchoring.not_found_warning(not_found),
        redacted=plan.redacted,
        possible_contradictions=doubts,
        similar=neighbours.similar(nearby),
        suggested_rule=_suggested_rule(record) if write.changes_text else "",
    )
    return replace(reply, next_step=_next_step(session, reply, request, write))


def _what_was_replaced(old: str, new: str) -> str:
    """An excerpt of the old text. In a long one, it starts at the first sentence that is gone."""
    gone = (start for start, end in spans(old) if old[start:end] not in new)
    start = next(gone, 0) if len(old) > EXCERPT else 0
    return shorten(("…" if old[:start].strip(" #*->") else "") + old[start:], EXCERPT)


def _next_step(session: Session, reply: Remembered, request: Request, write: Write) -> str:
    id, steps = reply.id, []
    if write.consolidates:
        steps.append(f"It replaced a near-duplicate. `holdtrue review restore {reply.supersedes[0]}` brings that back.")
    if write.record.archived:
        steps.append(f"It is still archived. `review restore {id}` brings it back.")
    if reply.action == "created" and (reply.type, reply.scope, request.scope) == ("preference", "user", ""):
        steps.append("It will apply everywhere, in all projects; `scope` project keeps it to one.")
    is_held_back = not write.tree.shared and session.usual_tree(of_project=reply.scope == "project").shared
    if reply.action == "created" and is_held_back and not (request.visibility or request.learned):
        steps.append("It is private, as it speaks of a person or follows a private memory. `set-visibility` shares it.")
    if reply.possible_contradictions:
        steps.append(
            f"Saved as disputed. Ask the user, then `remember` with `id` {id}, empty `text`, and either `supersedes` "
            f"{reply.possible_contradictions[0].name} if that is out of date, or `force` if both are true."
        )
    elif reply.similar:
        steps.append(
            f"Is one of `similar` now out of date? If so, `remember` with `id` {id}, empty `text`, and `supersedes`."
        )
    return " ".join(steps)


def _suggested_rule(record: Record) -> str:
    """`ask` for a command or a path that the text forbids, `pause` for one that it warns of, and else ""."""
    text = record.text[: mentions.OPENING_CHARS]
    warns = re.search(WARNS, text)
    if record.enforce or not (warns or forbids(text) or re.search(CONTRASTS, text)):
        return ""
    named = list(_named(text))
    if forbidden := next((rule for rule, stance in named if stance == mentions.FORBIDDEN), ""):
        return f"ask {forbidden}"
    cued = [f"command: {command}" for command in cues.of_kind(record.when, cues.COMMAND)]
    warned_of = [rule for rule, stance in named if stance == mentions.NAMED and warns]
    return next((f"pause {rule}" for rule in (*cued, *warned_of)), "")


def _named(text: str) -> Iterator[tuple[str, str]]:
    """What a rule could be about, with the memory's stance on it."""
    for command in (*mentions.quoted_commands(text), *mentions.plain_commands(text)):
        yield f"command: {command.text}", command.stance
    for clause in mentions.clauses(text):
        for path in mentions.paths(clause):
            before = clause.partition(path.text)[0]
            doing = "write" if re.search(CHANGING, clause) else "read" if re.search(READING, before) else ""
            if doing and _is_plainly_a_path(path.text):
                yield f"{doing}: {path.text}{'**' if path.text.endswith('/') else ''}", path.stance


def _is_plainly_a_path(text: str) -> bool:
    """Not "and/or", "CI/CD" or "Node.js"."""
    return bool(re.search(r"/$|\*|/.*/|^(?![A-Z]\w+\.js$).*\.\w", text))
