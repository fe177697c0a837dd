"""A basic-memory project: Markdown notes with a `permalink`, whose relations become labelled edges."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holdtrue.content.importing.drafts import Draft, DraftEdge, Item, connect, directory
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.content.importing.sources import notes
from holdtrue.core.index.names import key
from holdtrue.core.store import wikilinks
from holdtrue.core.store.edges import PATH_LABELS, Edge
from holdtrue.model.text import as_list, slug

# A lower-case or quoted label, one link, and at most a remark: `- Moved [[A]] below [[B]]` is prose.
_RELATION = re.compile(r'^\s*[-*] +([a-z][a-z_-]{0,60}|"[^"\n]{1,60}") +(\[\[[^\[\]\n]+\]\])(?: +\(.*\))? *$', re.M)
_SAMPLE = 20


def pick(source: Source, offered: list[Path]) -> list[Path]:
    found = notes_among(offered)
    sample = found[:: max(len(found) // _SAMPLE, 1)]
    # Site generators have permalinks too, but theirs start with a slash, and their pages have no type.
    ours = [h for h in (source.peek(file).fields for file in sample) if h.get("type") and h.get("permalink")]
    return found if source.forced or sum(str(h["permalink"])[0] != "/" for h in ours) * 2 > len(sample) else []


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    items = list(connect(source.each(picked, _read_one)))
    drafts = [item for item in items if isinstance(item, Draft)]
    ids = directory(drafts)
    yield from items
    for draft in drafts:
        record = draft.record
        outside_code = wikilinks.targets(record.text)
        for label, link in _RELATION.findall(record.text):
            target, rel = wikilinks.wiki_target(link), slug(label, 64)
            if target in outside_code and rel not in ("", *PATH_LABELS):
                edge = Edge(subject=record.id, rel=rel, target=ids.get(key(target), target), at=record.date_captured)
                yield DraftEdge(edge, draft.origin)


def _read_one(source: Source, file: Path) -> Iterator[Item]:
    note = notes.read_note(source, file)
    permalink = str(note.extras.pop("permalink", ""))
    if permalink and key(permalink) not in (key(note.origin), key(note.record.title)):
        note.record = replace(note.record, aliases=as_list((*note.record.aliases, permalink)))
    return note.items()
