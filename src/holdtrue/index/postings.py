"""The inverted index: for each term, the records that have it."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from holdtrue.index.terms import terms
from holdtrue.model.records import Record

SCHEMA = """
CREATE TABLE postings (term TEXT, row INT, weight INT, length INT, PRIMARY KEY (term, row)) WITHOUT ROWID;
CREATE TABLE vocabulary (term TEXT PRIMARY KEY, records INT) WITHOUT ROWID;
CREATE TABLE term_lists (row INTEGER PRIMARY KEY, length INT, terms TEXT);
CREATE TABLE totals (records INT, length INT);
INSERT INTO totals VALUES (0, 0);
"""
_NAME_WEIGHT = 2  # a word in a title, alias or tag counts as two in the body


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    postings, lists = [], []
    for row, record in records:
        if record.kind == "edge":
            continue
        weights = Counter(terms(f"{record.text} {record.author}"))
        length = weights.total()
        for term in terms(" ".join((record.title, record.heading, *record.aliases, *record.tags))):
            weights[term] += _NAME_WEIGHT
        postings += [(term, row, weight, length) for term, weight in weights.items()]
        lists.append((row, length, " ".join(weights)))
    db.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", sorted(postings))
    db.executemany("INSERT INTO term_lists VALUES (?, ?, ?)", lists)
    _count(db, Counter(posting[0] for posting in postings), len(lists), sum(row[1] for row in lists))


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    for row in rows:
        for length, listed in db.execute("SELECT length, terms FROM term_lists WHERE row = ?", (row,)).fetchall():
            words = listed.split()
            db.execute("DELETE FROM term_lists WHERE row = ?", (row,))
            db.executemany("DELETE FROM postings WHERE term = ? AND row = ?", [(word, row) for word in words])
            _count(db, dict.fromkeys(words, -1), -1, -length)
            db.executemany("DELETE FROM vocabulary WHERE term = ? AND records = 0", [(word,) for word in words])


def _count(db: sqlite3.Connection, words: dict[str, int], records: int, length: int) -> None:
    upsert = "INSERT INTO vocabulary VALUES (?, ?) ON CONFLICT DO UPDATE SET records = records + excluded.records"
    db.executemany(upsert, words.items())
    db.execute("UPDATE totals SET records = records + ?, length = length + ?", (records, length))
