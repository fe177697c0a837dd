"""A checkout's instruction files as the branch has them now, part by part. Nothing of them is stored."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from holdtrue.core.store import files, imported
from holdtrue.core.store.instructions import claims, includes, reading
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model import dates, limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import fold

_MOST_FILES, _MOST_PARTS = 200, 3_000


def read(checkout: Tree, found: Sequence[Path]) -> tuple[list[tuple[str, Record]], set[Path]]:
    """Each part with its file's path, once however many files repeat it; and the files, included ones too."""
    root = checkout.root.resolve()
    waiting: deque[tuple[Path, str, tuple[str, ...]]] = deque((file.resolve(), "", ()) for file in found)
    seen = {file for file, _, _ in waiting}
    parts: dict[object, tuple[str, Record]] = {}
    for _ in range(_MOST_FILES):
        if not waiting or len(parts) > _MOST_PARTS:
            break
        file, loaded_by, outer_globs = waiting.popleft()
        name = file.relative_to(root).as_posix()
        with suppress(OSError, UnreadableError):  # such as a file in the middle of a merge
            folder = reading.folder_of(loaded_by or name)
            content = files.unix_lines(files.decode(files.read_bounded(file, limits.NOTE_FILE_BYTES)))
            text, globs = reading.body(content, folder)
            source, changed = f"{loaded_by} > {name}" if loaded_by else name, dates.from_epoch(file.stat().st_mtime)
            for record in _parts(checkout, text, folder, source, globs or outer_globs):
                dated = replace(record, date_captured=changed, updated_at=changed)
                parts.setdefault((fold(record.text), record.when), (name, dated))
            for included in {each.file for each in includes.found_in(text, file, root) if each.file} - seen:
                seen.add(included)
                waiting.append((included, loaded_by or name, globs or outer_globs))
    return list(parts.values()), seen


def _parts(checkout: Tree, text: str, folder: str, source: str, globs: tuple[str, ...]) -> Iterator[Record]:
    for claim in claims.split(text, folder):
        is_too_long = len(claim.text.encode()) > limits.TEXT_BYTES
        if not (is_too_long or includes.is_only_includes(claim.words) or reading.says_nothing(claim)):
            copy = imported.id_of(f"{checkout.origin}:{source.rpartition(' > ')[2]}", fold(claim.text))
            record = replace(
                reading.record_of(claim, f"{copy}i", source, globs),  # by which its copy is known, if it has one
                kind="instruction",
                heading=claim.heading,
                scope="project",
                project=checkout.project,
                visibility=checkout.visibility,
            )
            yield Redactor().record(record)
