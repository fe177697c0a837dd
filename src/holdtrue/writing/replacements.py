"""Texts of the user's that an agent replaced by giving the same title. The inbox shows each until it is decided."""

from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.journal import Bucket, keyed_by_its_id
from holdtrue.core.store.plan import Plan
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import digest

# A memory's id -> the user's text, and the digest of the text that stands in its place.
BUCKET: Bucket[tuple[str, str]] = Bucket("replaced_by_title", erase_if=keyed_by_its_id, read=tuple)


def note(session: Session, plan: Plan, before: Entry, after: Record) -> None:
    """Keep what was replaced, if it was the user's. After several replacements, that is still their text."""
    earlier = users_text(session, before.record)
    if earlier == after.text:
        BUCKET.drop(plan, after.id)
    elif earlier or _user_wrote(session, before.record):
        BUCKET.put(plan, after.id, (earlier or before.record.text, digest(after.text)))


def users_text(session: Session, record: Record) -> str:
    """What this memory said before an agent replaced it, or "" if it has been revised since or never was."""
    text, replacement = BUCKET.get(session.journal, record.id) or ("", "")
    return text if replacement == digest(record.text) else ""


def _user_wrote(session: Session, record: Record) -> bool:
    """Whether the revision that brought this text was a person's. A file with no history was written by hand."""
    actor = "user"
    for revision in reversed(session.journal.revisions(record.id)):
        try:
            if Document.parse(revision.content).body != record.text:
                break
        except UnreadableError:
            break
        actor = revision.actor
    return actor != "agent"
