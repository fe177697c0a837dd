"""Every passage's vector, in memory, kept in step with the index."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from holdtrue.core.index import vectors
from holdtrue.core.index.places import owners
from holdtrue.core.index.view import EVERYONE
from holdtrue.core.inference import heap
from holdtrue.core.inference.model import Floats, Model

Ints = NDArray[np.int64]
_STEP = 2  # passages embedded between looks at the clock
_LONG_STEP = 128
_RESCORED = 1_500  # past this many, sign bits choose which vectors are compared in full
_FEW = 100
_KEPT_QUERIES = 1_000


class Space:
    def __init__(self, home: Path, db: sqlite3.Connection, model: Model) -> None:
        self.db = db
        self.model = model
        self.cache = vectors.VectorCache(home, model.fingerprint)
        self.pending: list[tuple[int, int, int]] = []  # the row, place and key of passages with no vector yet
        self._last_row = 0
        self._queries: dict[str, Floats] = {}
        self._width = model.embed([""]).shape[1]
        # These are in step, and in order of place. A vector is stored as bytes, scaled to fill their range.
        self._places: Ints = np.zeros(0, np.int64)
        self._slots: Ints = np.zeros(0, np.int64)  # where each one's vector is, since vectors are only appended
        self._bytes = bytearray()
        self._keys: Ints = np.zeros(0, np.int64)  # by slot
        self._owners: dict[int, str] = {}  # by place, for the private notes of a workspace
        self._owner_codes: Ints = np.zeros(0, np.int64)  # by slot
        self._lengths: Floats = np.zeros(0, np.float32)  # by slot
        self._signs: NDArray[np.uint64] = np.zeros((-(-self._width // 64), 0), np.uint64)

    def catch_up(self, seconds: float | None, progress: Callable[[int, int], None] | None = None) -> int:
        """Embed what is new, newest first, for about so long or until done. Returns how many passages it did."""
        if added := vectors.since(self.db, self._last_row):
            for _, place, _ in added:
                self._owners.pop(place, None)
            self._owners |= owners(self.db, self._last_row)
            self._last_row = added[-1][0]
            self._drop([place for _, place, _ in added])  # a place may have had another record before
            self.pending += self._take(added, self.cache.get([key for _, _, key in added]))
            if len(added) > _LONG_STEP:
                heap.give_back()
        started, total = time.monotonic(), len(self.pending)
        step = _LONG_STEP if seconds is None else _STEP
        done, made = list[tuple[int, int, int]](), dict[int, bytes]()
        try:
            while self.pending and (seconds is None or time.monotonic() - started < seconds):
                batch = self.pending[-step:]
                texts = vectors.texts(self.db, rows := {row for row, _, _ in batch})
                self._embed(vectors.sentences(self.db, rows))  # now, so that no write has to
                made |= self._embed({key: texts[key] for _, _, key in batch if key in texts and key not in made})
                done += [passage for passage in batch if passage[2] in texts]
                del self.pending[-step:]
                if progress:
                    progress(total - len(self.pending), total)
        finally:
            self._take(done, made)
        return len(done)

    def query(self, text: str) -> Floats:
        """A text's vector. The latest are kept, in memory only."""
        vector = self._queries.pop(text) if text in self._queries else self.model.embed([text])[0]
        self._queries[text] = vector
        if len(self._queries) > _KEPT_QUERIES:
            del self._queries[next(iter(self._queries))]
        return vector

    def kept(self, texts: Sequence[str]) -> Floats:
        """The vectors of sentences or words, which are embedded once for all processes."""
        keys = [vectors.key(text) for text in texts]
        found = self._embed(dict(zip(keys, texts, strict=True)))
        rows = np.frombuffer(b"".join(map(found.__getitem__, keys)), np.int8).reshape(len(keys), -1).astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def nearest(self, vector: Floats, member: str = EVERYONE, *, few: bool = False) -> list[int]:
        """Places, the nearest first. `few` is for a caller that wants only the very near."""
        chosen, most = self._visible(member), _FEW if few else _RESCORED
        if len(chosen) > most:
            apart = np.zeros(len(self._places), np.uint16)
            for column, word in zip(self._signs, self._signs_of(vector[None])[:, 0], strict=True):
                apart += np.bitwise_count(column ^ word)
            chosen = chosen[np.argsort(apart[chosen], kind="stable")[:most]]  # a radix sort, quicker than a partition
        order = np.argsort(-self._cosines(chosen, vector), kind="stable")
        return list(dict.fromkeys(self._places[chosen[order]].tolist()))

    def cosines(self, vector: Floats, places: Sequence[int]) -> dict[int, float]:
        """For each of these places that has vectors, the nearest one's cosine."""
        chosen = self._of(places)
        cosines = self._cosines(chosen, vector)
        order = np.argsort(cosines)
        return dict(zip(self._places[chosen[order]].tolist(), cosines[order].tolist(), strict=True))

    def cosines_apart(self, vector: Floats, place: int, phrases: Sequence[str]) -> tuple[list[float], list[float]]:
        """The cosines of a record's passages: those of its text, and those of these phrases among its cues."""
        chosen = self._of([place])
        cosines = self._cosines(chosen, vector)
        is_cue = np.isin(self._keys[self._slots[chosen]], [vectors.key(phrase) for phrase in phrases])
        return cosines[~is_cue].tolist(), cosines[is_cue].tolist()

    def vector(self, place: int) -> Floats | None:
        found: Floats | None = next(iter(self._stored(self._slots[self._of([place])])), None)
        return None if found is None else found / np.linalg.norm(found)

    def _visible(self, member: str) -> Ints:
        """The passages that this member may see, so that no other member's note takes the place of one."""
        if not self._owners:
            return np.arange(len(self._places))
        codes = self._owner_codes[self._slots]
        return np.flatnonzero((codes == hash(EVERYONE)) | (codes == hash(member)))

    def _embed(self, texts: dict[int, str]) -> dict[int, bytes]:
        found = self.cache.get(list(texts))  # another process may have got here first
        if missing := [key for key in texts if len(found.get(key, b"")) != self._width]:
            floats = self.model.embed([texts[key] for key in missing])
            scaled = np.rint(floats * 127 / np.abs(floats).max(axis=1, keepdims=True)).astype(np.int8)
            self.cache.put(made := dict(zip(missing, map(np.ndarray.tobytes, scaled), strict=True)))
            found |= made
        return found

    def _take(self, passages: list[tuple[int, int, int]], found: dict[int, bytes]) -> list[tuple[int, int, int]]:
        """Add the passages whose vectors were found, and return the others."""
        if have := [(place, key) for _, place, key in passages if len(found.get(key, b"")) == self._width]:
            packed, first = b"".join(found[key] for _, key in have), len(self._bytes) // self._width
            self._bytes += packed
            self._places = np.concatenate([self._places, [place for place, _ in have]])
            self._keys = np.concatenate([self._keys, [key for _, key in have]])
            self._slots = np.concatenate([self._slots, np.arange(first, first + len(have))])
            codes = [hash(self._owners.get(place, EVERYONE)) for place, _ in have]
            self._owner_codes = np.concatenate([self._owner_codes, codes])
            rows = np.frombuffer(packed, np.int8).reshape(len(have), -1)
            self._signs = np.hstack([self._signs, self._signs_of(rows)])
            self._lengths = np.concatenate([self._lengths, np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype="f"))])
            self._keep(np.argsort(self._places, kind="stable"))
        return [passage for passage in passages if len(found.get(passage[2], b"")) != self._width]

    def _drop(self, places: list[int]) -> None:
        if len(self._places) and len(gone := self._of(places)):
            self._keep(np.delete(np.arange(len(self._places)), gone))

    def _keep(self, chosen: Ints) -> None:
        self._places, self._slots = self._places[chosen], self._slots[chosen]
        self._signs = np.take(self._signs, chosen, axis=1)

    def _of(self, places: Sequence[int]) -> Ints:
        starts, ends = (np.searchsorted(self._places, places, side).tolist() for side in ("left", "right"))
        return np.array([at for start, end in zip(starts, ends, strict=True) for at in range(start, end)], np.int64)

    def _stored(self, slots: Ints) -> Floats:
        return np.frombuffer(self._bytes, np.int8).reshape(-1, self._width).take(slots, axis=0).astype(np.float32)

    def _cosines(self, chosen: Ints, vector: Floats) -> Floats:
        slots = self._slots[chosen]
        return self._stored(slots) @ vector / self._lengths[slots]

    def _signs_of(self, rows: Floats | NDArray[np.int8]) -> NDArray[np.uint64]:
        bits = np.pad(rows > 0, ((0, 0), (0, -self._width % 64)))
        return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)
