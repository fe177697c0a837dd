"""Saving a wiki page that cites raw files."""

import posixpath
from dataclasses import replace
from pathlib import Path

from holdtrue.core import lookup
from holdtrue.core.index import citations
from holdtrue.core.index.citations import RawFile
from holdtrue.core.index.eligibility import View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import markdown
from holdtrue.core.store.trees import Tree
from holdtrue.core.visibility import common_tree
from holdtrue.english import injection
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record, new_id
from holdtrue.model.result import Result
from holdtrue.model.text import Strings, as_list, one_line

FOLDERS = {"source": "sources", "concept": "concepts", "entity": "entities"}  # under wiki/, by type


@frozen(kw_only=True)
class SavedPage(Result):
    action: str  # created or updated
    id: str
    title: str
    path: str
    visibility: str
    sources: tuple[str, ...]
    redacted: tuple[str, ...] = ()
    warning: str = ""
    dry_run: bool | None = None


@operation
def save_page(
    session: Session,
    title: str,
    text: str,
    sources: Strings = None,
    *,
    type: str | None = None,
    project: Folder | None = None,
    dry_run: bool = False,
) -> SavedPage:
    """Save a page beside its sources, or revise the one with this title. Citing a file again clears its flag."""
    title = limits.check_title(one_line(title))
    if not title or not limits.check_text("text", text).strip():
        raise HoldtrueError("empty_page", "A page needs a title and a text.", "Give both, with its `sources`.")
    type = one_of("type", type, tuple(FOLDERS)) if type else ""
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        view = session.view().only_here()
        cited = require_sources(session, view, sources)
        tree = common_tree(session, (file.tree for file in cited))
        pages = session.catalog.titled(
            (view.only_in(tree) if cited else view).of("page"), plan.redactor(plan.home)(title)
        )
        if revised := next(iter(pages), None):
            lookup.require_changeable(session, plan, revised)
        elif not cited:
            raise HoldtrueError("no_sources", "A new page must cite a source.", "Give `sources`, such as raw/plan.md.")
        tree = revised.tree if revised else tree
        page = revised.record if revised else _blank(tree, cited, plan.now)
        versions = citations.cited_by(page) | {file.path: file.version for file in cited}
        source = citations.citation(versions) or page.source
        page = replace(page, title=title, text=text, type=type or page.type, source=source, updated_at=plan.now)
        page = plan.redactor(tree).record(page)  # its file is named for its title
        saved = plan.save(tree, page, "updated" if revised else "created", revised.path if revised else _path(page))
    return SavedPage(
        action="updated" if revised else "created",
        id=page.id,
        title=page.title,
        path=saved.path,
        visibility=tree.visibility,
        sources=tuple(versions),
        redacted=plan.redacted,
        warning=injection.warning(text),
        dry_run=dry_run or None,
    )


def require_sources(session: Session, view: View, sources: Strings) -> list[RawFile]:
    """The raw files at these paths: in this project's tree if there, else in the home or a team's."""
    whole = [sources] if isinstance(sources, str) and _find(session, view, sources) else sources  # a comma in a name
    files = []
    for name in limits.check_list("sources", as_list(whole)):
        if not (file := _find(session, view, name)):
            step = "Give a path that `ingest` lists, such as raw/plan.md."
            raise HoldtrueError("no_such_source", f"There is no readable raw file {shown(name)}.", step)
        if not file.trusted:
            step = "The user can approve it with `holdtrue review`."
            raise HoldtrueError("not_approved", f"{file.path} came through git and is not approved.", step)
        files.append(file)
    return files


def _find(session: Session, view: View, name: str) -> RawFile | None:
    path = name.strip().replace("\\", "/").removeprefix("./").removeprefix(".holdtrue/")
    for tree in view.trees.values():
        if Path(name).is_relative_to(tree.root / "raw"):
            path, view = Path(name).relative_to(tree.root).as_posix(), view.only_in(tree)
    found = citations.raw_files(session.catalog, view, path if path.startswith("raw/") else f"raw/{path}")
    here = [file for file in found if file.tree.visibility != "project" or file.tree == session.project_tree]
    return min(here, key=lambda file: file.tree.visibility != "project", default=None)


def _blank(tree: Tree, cited: list[RawFile], now: str) -> Record:
    project = next((file.tree.project for file in cited if file.tree.project), "")
    return Record(
        id=new_id(),
        kind="page",
        type="source" if len(cited) == 1 else "concept",
        scope="project" if project else "user",
        project=project,
        visibility=tree.visibility,
        date_captured=now,
    )


def _path(page: Record) -> str:
    folder, name = posixpath.split(markdown.file_name(page))
    return f"{folder}/{FOLDERS[page.type]}/{name}"
