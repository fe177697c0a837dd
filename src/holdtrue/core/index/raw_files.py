"""Raw files as wholes, and whether the pages that cite them are still up to date.

A page's `source` field lists them with the version that was read: `raw/plan.pdf (1a2b3c4d); raw/notes.md (...)`.
"""

import re
from collections.abc import Mapping

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store.trees import Tree
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

_CITATION = r"(?:^|(?<=[;,] ))(raw/.+?)(?: \(([0-9a-f]{8})\))?(?=[;,] raw/|$)"


class RawFile(Frozen):
    tree: Tree
    path: str
    version: str  # of its text, so that new line ends or another encoding change nothing
    modified: str
    trusted: bool


def cited_by(page: Record) -> dict[str, str]:
    """The raw files that a page cites, each with its version, or "" if it was cited by hand."""
    return dict(re.findall(_CITATION, page.source)) if page.kind == "page" and "raw/" in page.source else {}


def citation(versions: Mapping[str, str]) -> str:
    return "; ".join(f"{path} ({version})" if version else path for path, version in versions.items())


def raw_files(catalog: Catalog, view: View, path: str = "") -> list[RawFile]:
    """The raw files that have text, quarantined ones too; or those at one path, in whichever trees."""
    where = "path = :path" if path else "path > 'raw/' AND path < 'raw0'"
    query = f"SELECT path, digest, updated, trust FROM records WHERE tree = :tree AND {where} ORDER BY path, position"
    found = []
    for number, tree in view.trees.items():
        sections: dict[str, list[tuple[str, str, str]]] = {}
        for name, version, updated, trust in catalog.db.execute(query, {"tree": number, "path": path}):
            sections.setdefault(name, []).append((version, updated, trust))
        for name, parts in sections.items():
            versions, times, verdicts = zip(*parts, strict=True)
            found.append(RawFile(tree, name, digest("".join(versions))[:8], max(times), set(verdicts) == {"trusted"}))
    return found


def sections_of(catalog: Catalog, view: View, file: RawFile, start: int = 1, limit: int = -1) -> list[Entry]:
    values = (catalog.tree_number(file.tree), file.path, start)
    return list(
        catalog.select(view.of("source"), "r.tree = ? AND r.path = ? AND r.position >= ?", values, "r.position", limit)
    )


def citing_pages(catalog: Catalog, view: View) -> list[Entry]:
    found: list[Entry] = []
    for number in view.trees:
        found += catalog.select(view.of("page"), "r.tree = ? AND r.path > 'wiki/' AND r.path < 'wiki0'", (number,))
    return [page for page in found if cited_by(page.record)]


def meant_by(catalog: Catalog, view: View, page: Entry, path: str) -> RawFile | None:
    """The file that a citation means: the one in the page's own tree, if there is one."""
    return min(raw_files(catalog, view, path), key=lambda file: file.tree != page.tree, default=None)


def changed_sources(catalog: Catalog, view: View, page: Entry) -> tuple[str, ...]:
    """The raw files that have changed or gone since a page cited them. Free for what cites none."""
    changed = []
    for path, version in cited_by(page.record).items():
        file = meant_by(catalog, view, page, path)
        if not file or (file.version != version if version else file.modified[:10] > page.record.updated_at[:10]):
            changed.append(path)
    return tuple(changed)
