"""The records of a transcript, read in bounded memory however long or torn its lines are."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import zstandard

Row = dict[str, Any]

ENDINGS = (".jsonl", ".jsonl.zst", ".json")
CHUNK = 1 << 20  # bytes read at once. A longer line is a tool's result or an image, and is shortened as it is read
_KEPT_OF_A_STRING = 50_000  # bytes, at either end
_LONGEST_SHORTENED = 16 << 20
_MENDINGS_TRIED = 200
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a client cut a text


def rows(path: Path, on_read: Callable[[int], None] | None = None) -> Iterator[Row]:
    """Each JSON object of the file. `on_read` is told how many bytes have been read so far."""
    with open(path, "rb") as stored, suppress(zstandard.ZstdError):  # one that is cut short gives what it has
        if path.suffix == ".json" and (messages := _document(stored)):
            yield from messages
            return
        file, told = _decompressed(stored) if path.suffix == ".zst" else stored, 0
        while line := file.readline(CHUNK):
            if len(line) == CHUNK and not line.endswith(b"\n"):
                line = _shortened(_rest_of_line(line, file))
            if (row := _parsed(line.decode("utf-8", "replace"))) is not None:
                yield row
            if on_read and stored.tell() - told >= CHUNK:
                on_read(told := stored.tell())


def _decompressed(file: BinaryIO) -> BinaryIO:
    return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))


def _document(file: BinaryIO) -> list[Row]:
    """A conversation that is one JSON object, as its header and then its messages."""
    try:
        whole = table(json.load(file))
    except (ValueError, RecursionError):
        whole = {}
    file.seek(0)
    return [whole, *map(table, messages)] if (messages := listed(whole.pop("messages", None))) else []


def _parsed(line: str) -> Row | None:
    """A client that was killed leaves half a record, and may later write the next one straight after it."""
    for opening in islice(re.finditer(r'\{\s*"', line), _MENDINGS_TRIED):
        try:
            row: Row = json.loads(line[opening.start() :])
        except (ValueError, RecursionError):
            continue
        return row
    return None


def _rest_of_line(chunk: bytes, file: BinaryIO) -> Iterator[bytes]:
    """The line in pieces, in which every quotation mark opens or closes a string."""
    carried = b""
    while chunk:
        piece = (carried + chunk).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        carried = b"\\" if piece.endswith(b"\\") else b""
        yield piece.removesuffix(carried)
        chunk = b"" if chunk.endswith(b"\n") else file.readline(CHUNK)


def _shortened(pieces: Iterator[bytes]) -> bytes:
    """The line without the middle of its long strings, or nothing if it is still too long."""
    line, part, in_string = bytearray(), b"", False
    for piece in pieces:
        if len(line) + len(part) > _LONGEST_SHORTENED:
            continue
        first, *others = piece.split(b'"')
        part += first
        for other in others:
            line += (_ends_of(part) if in_string else part) + b'"'
            part, in_string = other, not in_string
        if in_string and len(part) > 4 * _KEPT_OF_A_STRING:  # drop what `_ends_of` will never look at
            part = part[: 2 * _KEPT_OF_A_STRING] + part[-2 * _KEPT_OF_A_STRING :]
    return b"" if len(line) + len(part) > _LONGEST_SHORTENED else bytes(line + part)


def _ends_of(string: bytes) -> bytes:
    """Cut at spaces, so that no escape, character or secret is halved."""
    if len(string) <= 2 * _KEPT_OF_A_STRING:
        return string
    opening, closing = string[:_KEPT_OF_A_STRING], string[-_KEPT_OF_A_STRING:]
    return opening.rpartition(b" ")[0] + b"\\n" + closing.partition(b" ")[2]


def table(value: object, *keys: str) -> Row:
    """The object under these keys, or an empty one if anything has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _HALF_A_CHARACTER.sub("\ufffd", value)


def texts(content: object, key: str = "text") -> list[str]:
    """The text of a message's content, which is a string, or a list of strings and parts."""
    parts = content if isinstance(content, list) else [content]
    return [text for part in parts if (text := string(part) or string(table(part).get(key)))]


def inside(tag: str, text: str) -> list[str]:
    """What each element of this name holds. A cut may have taken the last one's end."""
    return re.findall(rf"<{tag}>(.*?)(?:</{tag}>|\Z)", text, re.S)
