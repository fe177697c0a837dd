"""Which memory or page a name means. Links are stored as written and resolved here, when read."""

import json
import posixpath
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import View
from holdtrue.core.store.wikilinks import NOTE_SUFFIXES, without_suffix
from holdtrue.model.patterns import pattern
from holdtrue.model.records import Record
from holdtrue.model.text import fold
from holdtrue.model.titles import former_title

# How a name matches, best first.
_BY_PATH, _EXACTLY, _IN_ANY_CASE, _BY_SLUG, _BY_FILE_NAME, _NOT_AT_ALL = range(6)
DECISION_LABEL = pattern(r"[#\[ ]*adr[ _#-]{0,2}0*(\d{1,9})(?=$|[\]:.)]|\s+[–—-]|\s+(?-i:[A-Z]))", re.I)
_WORD = pattern(r"[^\W_]+[+#]*")  # C++ is not C#
_COLUMNS = "r.row, r.id, r.kind, r.project, r.until, n.successor, n.names, n.places"


class Node(NamedTuple):
    """As much of a memory or page as resolving needs."""

    row: int
    id: str
    kind: str
    project: str
    until: str = "~"
    successor: str = ""
    names: tuple[str, ...] = ()  # the title first, or "" for none
    places: tuple[str, ...] = ()  # where it was imported from, if it was; then where it lies


def loose(name: str) -> str:
    """A name's slug, or the name itself if it has no letters."""
    folded = fold(name)
    return "-".join(_WORD.findall(folded)) or folded


def key(target: str) -> str:
    """What a link and all that it could mean have in common."""
    return loose(without_suffix(target).rpartition("/")[2] or target)


def describe(record: Record, path: str) -> tuple[list[str], list[str]]:
    """A record's names and places. Its file is named for its first title, which therefore still counts."""
    imported = record.source.lower().endswith(NOTE_SUFFIXES) and "://" not in record.source
    places = [without_suffix(place) for place in ([record.source, path] if imported else [path])]
    stems = [posixpath.basename(place).removesuffix(f"-{record.id}") for place in places]
    former = record.title or former_title(record.text)
    return list(dict.fromkeys((record.title, record.name, former, *record.aliases, *_labels(record), *stems))), places


def _labels(record: Record) -> list[str]:
    """The `ADR-n` that a decision carries at the start of its title or text, or as an alias or a tag."""
    carriers = (record.title, record.text, *record.aliases, *record.tags) if record.type == "decision" else ()
    return [f"ADR-{match[1]}" for match in map(DECISION_LABEL.match, carriers) if match]


def keys(id: str, names: Iterable[str], places: Iterable[str]) -> set[str]:
    """The keys of every link that could mean a record."""
    found = {loose(name) for name in names if name}
    found.update(key(name) for name in (*names, *places) if "/" in name or "." in name)
    return found | {key(id)}


class Resolver:
    """Resolves names for one reader. It remembers what it looked up, so make a new one after a write."""

    def __init__(self, catalog: Catalog, view: View) -> None:
        self._db = catalog.db
        self._known = view.notes().condition()
        self._by_key: dict[str, list[Node]] = {}
        self._by_row: dict[int, Node | None] = {}

    def node(self, row: int) -> Node | None:
        if row not in self._by_row:
            self._by_row[row] = next(iter(self._select("nodes n", "n.row = ?", row)), None)
        return self._by_row[row]

    def read(self, rows: Iterable[int]) -> None:
        """Fetch these nodes in one query, ahead of `node`."""
        if len(missing := set(rows) - self._by_row.keys()) > 1:
            found = self._select("json_each(?) j CROSS JOIN nodes n ON n.row = j.value", "1", json.dumps([*missing]))
            self._by_row |= dict.fromkeys(missing) | {node.row: node for node in found}

    def candidates(self, wanted: str) -> list[Node]:
        if wanted not in self._by_key:
            self._by_key[wanted] = self._select("names k CROSS JOIN nodes n USING (row)", "k.key = ?", wanted)
        return self._by_key[wanted]

    def named(self, target: str, origin: Node, target_key: str = "") -> Node | None:
        """The record that `target` names when `origin` links to it."""
        candidates = self.candidates(target_key or key(target))
        ranked = ((_rank(node, target, origin), node) for node in candidates)
        return min(((rank, node) for rank, node in ranked if rank[0] < _NOT_AT_ALL), default=(None, None))[1]

    def current(self, node: Node) -> Node:
        """The record that has taken this one's place, through any number of merges."""
        return self.succession(node)[-1]

    def succession(self, node: Node) -> list[Node]:
        """The node, then each that took the place of the one before."""
        line = [node]
        while node.successor and not node.until and (successor := self.named(node.successor, node)):
            if any(earlier.id == successor.id for earlier in line):
                break
            line.append(node := successor)
        return line

    def replaced_by(self, node: Node) -> list[Node]:
        """The node, and all whose place it has taken."""
        found = [node]
        for later in found:
            earlier = self._select("nodes n", "n.successor = ? AND n.successor != '' AND r.until = ''", later.id)
            found.extend(one for one in earlier if one not in found)
        return found

    def _select(self, tables: str, where: str, value: object) -> list[Node]:
        query = f"SELECT {_COLUMNS} FROM {tables} CROSS JOIN records r ON r.row = n.row WHERE {where} AND {self._known}"
        return [_node(*found) for found in self._db.execute(query, (value,))]


def _node(row: int, id: str, kind: str, project: str, until: str, successor: str, names: str, places: str) -> Node:
    return Node(row, id, kind, project, until, successor, tuple(json.loads(names)), tuple(json.loads(places)))


def _rank(node: Node, target: str, origin: Node) -> tuple[Any, ...]:
    """Lower is better. The id comes last so that every machine settles a tie the same way."""
    if node.id == target:
        return (-1, node.row)
    match, is_alias = _match(node, target, origin)
    folder, own_folder = (posixpath.dirname(one.places[0]) if one.places else "" for one in (node, origin))
    near = node.project == origin.project and (origin.kind != "page" or folder == own_folder)
    same_import = folder.partition("/")[0] == own_folder.partition("/")[0]
    elsewhere = (node.project != origin.project, not node.until, not same_import)
    return (
        match,
        node.row == origin.row,
        not near,
        *elsewhere,
        is_alias,
        folder != own_folder,
        folder.count("/"),
        node.id,
    )


def _match(node: Node, target: str, origin: Node) -> tuple[int, bool]:
    """How well a target matches, and whether by a name other than the title."""
    bare = without_suffix(target)
    if "/" in bare:
        beside = {posixpath.normpath(posixpath.join(posixpath.dirname(place), bare)) for place in origin.places}
        ending = f"/{fold(bare).lstrip('/')}"
        if any(place in beside or f"/{fold(place)}".endswith(ending) for place in node.places):
            return _BY_PATH, False
    for match, spell in ((_EXACTLY, str), (_IN_ANY_CASE, fold), (_BY_SLUG, loose)):
        if target.startswith(("./", "../", "/")):
            break
        wanted = (spell(target), spell(bare))
        for number, name in enumerate(node.names):
            if spell(name) in wanted:
                return match, number > 0
    # A link whose folder is wrong, as after a move, still finds the file.
    is_path = bare != target or "/" in bare
    return (_BY_FILE_NAME if is_path and key(target) in map(key, node.places) else _NOT_AT_ALL), True
