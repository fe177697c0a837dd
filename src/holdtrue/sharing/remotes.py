"""Which remote a tree syncs with, and the checks that keep private records and secrets away from a shared one."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from holdtrue.core.session import Session
from holdtrue.core.store import documents, files, git, markdown, project_keys
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.kinds import is_note
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import FORMAT_FILE, Tree, require_format, team_tree, team_trees
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.home import PROJECT_FOLDER
from holdtrue.model.result import Problem
from holdtrue.model.text import digest, slug
from holdtrue.sharing.replica import Replica

MARK = ".holdtrue-tree"
"""A file that only the remote has. It says whose the repository is: "private" or "team"."""

_MOVE = "Take it out of the team's folder, or share it with `holdtrue set-visibility ID team`."


def replica_of(tree: Tree) -> Replica:
    return Replica(tree.root / ".git", tree.root)


def address(remote: str) -> str:
    """A remote as git should get it: a folder by its absolute path."""
    if not remote.strip() or remote.startswith("-") or re.search(r"[\0-\x1f]", remote):
        raise HoldtrueError("bad_remote", f"{shown(remote)} is not a git remote.", "Give its URL or its path.")
    folder = os.path.expanduser(remote)
    return os.path.realpath(folder) if os.path.isabs(folder) or ":" not in remote.partition("/")[0] else remote


def team_for(home: Path, url: str, name: str | None) -> Tree:
    """The team that has this remote, or else a new one, named after it."""
    known = next((tree for tree in team_trees(home) if _same(replica_of(tree).url, url)), None)
    if name and (name != slug(name) or (known and known.root.name != name)):
        cause = f"That remote is the team {known.root.name}." if known else f"{shown(name)} can't name a team."
        raise HoldtrueError("bad_team", cause, "Leave the name out, or use small letters, digits and hyphens.")
    tree = known or team_tree(home, name or slug(re.split(r"[/:\\]", _bare(url))[-1]) or "team")
    if not known and not name and replica_of(tree).url:
        return team_tree(home, f"{tree.root.name}-{digest(url)[:6]}")
    return tree


def require_unshared(session: Session, tree: Tree, url: str) -> None:
    """Refuse a remote that this machine knows as another tree's, or as a project's."""
    others = [other for other in (session.home_tree, *team_trees(session.home)) if other.root != tree.root]
    taken = [replica_of(other).url for other in others]
    for project in () if tree.shared else session.projects.all():
        if not project.root.is_relative_to(session.home):
            remotes = git.ask(project.root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
            taken += [str(project.root), *(line.partition(" ")[2] for line in remotes.splitlines())]
    if any(_same(url, other) for other in taken):
        raise _wrong_remote(tree)


def require_fitting(tree: Tree, replica: Replica, tip: str) -> bool:
    """Refuse a remote of the other kind or of a newer format. Says whether it has its mark yet."""
    listing = replica.listing(tip)
    blobs = replica.read(listing.get(name, "") for name in (MARK, FORMAT_FILE))
    mark, format = (blobs.get(listing.get(name, ""), b"").strip() for name in (MARK, FORMAT_FILE))
    of_a_project = not tree.shared and any(path.startswith(f"{PROJECT_FOLDER}/") for path in listing)
    if of_a_project or mark not in (b"", tree.visibility.encode()):
        raise _wrong_remote(tree)
    require_format(int(format[:9]) if format.isdigit() else 0, "The remote")
    return bool(mark)


def _wrong_remote(tree: Tree) -> HoldtrueError:
    if tree.shared:
        cause = "That remote holds a person's private memories."
        return HoldtrueError("wrong_remote", cause, "Give the team's own repository, or use `holdtrue sync`.")
    cause = "That remote belongs to a team or a project, and `sync` would publish your private memories there."
    return HoldtrueError("wrong_remote", cause, "Give a repository that is yours alone, or use `holdtrue team-sync`.")


def _bare(url: str) -> str:
    return url.removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")


def _same(url: str, other: str) -> bool:
    return bool(url) and _bare(url) == _bare(other)


def describe_projects(session: Session, plan: Plan, tree: Tree) -> None:
    """Tell other machines how to recognise the projects that a tree's records are filed under."""
    view = session.view().of("memory", "page", "line", "edge").only_in(tree)
    labels = {entry.record.project for entry in session.catalog.all(view)} - {""}
    data = plan.read(tree, project_keys.FILE) or b""
    for project in session.projects.all():
        if any(project.owns(label) for label in labels):
            data = project_keys.with_keys(data, session.projects.own_keys(project))
    if data:
        plan.write(tree, project_keys.FILE, data)


def leaks(session: Session, tree: Tree, outgoing: Mapping[str, bytes | None]) -> list[Problem]:
    """Why these files can't be shared yet. Writes are gated already; this catches hand edits."""
    return [
        Problem(Redactor()(str(tree.root / path)), *fault)
        for path, data in outgoing.items()
        if data is not None
        for fault in (*secrets_in(_text_of(path, data), path), *_private(session, tree, path, data))
    ]


def _text_of(path: str, data: bytes) -> str:
    if (content := documents.plain_text(data)) is None:
        content = data.decode(errors="replace")
        with suppress(UnreadableError):
            content = f"{documents.extracted_text(path, data)}\n{content}"
    return content


def secrets_in(content: str, name: str = "") -> Iterator[tuple[int, str, str]]:
    """The line, cause and remedy, if a file's text or its name holds a secret."""
    redactor = Redactor()
    pairs = zip(content.split("\n"), redactor(content).split("\n"), strict=False)
    line = next((number for number, (was, now) in enumerate(pairs, 1) if was != now), 1)
    redactor(name)
    if redactor.kinds:
        yield line, f"It holds a secret: {', '.join(redactor.kinds)}.", "Remove it, and rotate it."


def _private(session: Session, tree: Tree, path: str, data: bytes) -> Iterator[tuple[int, str, str]]:
    if not is_note(path) or not data.strip():
        return
    try:
        content = files.decode(data)
        record, document = markdown.version(tree, path, content).record, Document.parse(content)
    except UnreadableError as error:  # so nobody can say whether it is private
        yield error.line, error.cause, error.remedy
        return
    home = session.view().notes().only_in(session.home_tree)
    if str(document.fields.get("visibility", "")).strip().lower() == "private":
        yield document.line_of("visibility"), "It is marked private.", "Take it out of the team's folder, or unmark it."
    elif session.catalog.get(home, record.id):
        yield document.line_of("id"), f"It is a copy of the private record {record.id}.", _MOVE
