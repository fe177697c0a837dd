"""Claude Code's memory folder: MEMORY.md, and the topic files that it lists. It stays private."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holdtrue.content.importing.drafts import Item
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.content.importing.sources import instructions, notes
from holdtrue.core.store.instructions.finding import is_instructions
from holdtrue.model.text import as_list, one_line

INDEX = "MEMORY.md"
_POINTER = re.compile(r"^[ \t]*[-*+][ \t]+\[([^\]\n]{1,300})\]\((?:\./)?([^)\n]+\.md)\).*", re.M)


def pick(source: Source, offered: list[Path]) -> list[Path]:
    folders = {file.parent for file in offered if file.name == INDEX}
    found = notes_among(offered)
    return found if source.forced else [file for file in found if file.parent in folders and not is_instructions(file)]


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    titles = {
        index.parent / name: one_line(title)
        for index in picked
        if index.name == INDEX
        for title, name in _POINTER.findall(source.peek(index).body)
    }
    return source.each(picked, lambda _, f: _index(source, f) if f.name == INDEX else _topic(source, f, titles))


def _index(source: Source, file: Path) -> Iterator[Item]:
    """What the index says besides pointing at topic files."""

    def kept(pointer: re.Match[str]) -> str:
        return "" if (file.parent / pointer[2]).is_file() else pointer[0]

    text = _POINTER.sub(kept, source.document(file).body)
    return instructions.claims_in(source, file, text, instructions.Reach(visibility="private"))


def _topic(source: Source, file: Path, titles: dict[Path, str]) -> Iterator[Item]:
    header = dict(source.document(file).fields)
    if isinstance(header.get("metadata"), dict):
        header = {**header.pop("metadata"), **header}
    name = header.pop("name", "")
    note = notes.read_note(source, file, {"title": titles.get(file) or name, **header})
    former = [name] if isinstance(name, str) and name != note.record.title else []
    note.record = replace(note.record, visibility="private", aliases=as_list((*note.record.aliases, *former)))
    return note.items()
