"""Giving both sides of a dispute whenever recall gives one."""

from dataclasses import replace

from holdtrue.core.index import disputes
from holdtrue.retrieval.recall.finder import Found
from holdtrue.retrieval.recall.signals import Candidate, Hit


def with_both_sides(found: Found) -> Found:
    """The hits, with each disputed one marked and followed at once by what disputes it."""
    time = found.time
    rivals = {} if time.is_past else disputes.rivals(time.catalog, time.view.of("memory"), (h.id for h in found.hits))
    if not rivals:
        return found
    own = {hit.id: hit for hit in found.hits}
    ordered: dict[str, Hit] = {}
    for hit in found.hits:
        ordered.setdefault(hit.id, hit)
        for entry in rivals.get(hit.id, ()):
            brought = Hit(entry, Candidate(0, entry.row), "disputes", hit.id, confidence=hit.confidence)
            ordered.setdefault(entry.record.id, own.get(entry.record.id, brought))
    rivals = disputes.rivals(time.catalog, time.view.of("memory"), ordered)
    hits = [replace(hit, disputed=tuple(e.record.id for e in rivals.get(id, ()))) for id, hit in ordered.items()]
    return replace(found, hits=hits, total=max(found.total, len(hits)))
