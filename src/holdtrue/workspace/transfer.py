"""Moving a team in from a Markdown tree, and out to one. Private notes go neither way."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from holdtrue.content.importing.drafts import Skipped
from holdtrue.content.importing.imports import Imported, import_path
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import carried, files, git, line_format, markdown, purge_list
from holdtrue.core.store.journal import Revision
from holdtrue.core.store.origins import RepositoryOrigin
from holdtrue.core.store.plan import Plan, Saved
from holdtrue.core.store.trees import FORMAT_FILE, Tree
from holdtrue.model import dates
from holdtrue.model.checkout import locate
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.home import FORMAT, PROJECT_FOLDER
from holdtrue.model.result import Frozen, Result
from holdtrue.model.text import as_list, slug
from holdtrue.sharing.replica import Replica
from holdtrue.workspace.incoming import IncomingFiles, is_marked_private
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.projects import name_in

_HISTORY_FILE = "history/revisions.jsonl"
_GIT_SECONDS = 600

_TRANSACTION_SIZE = 500  # files; members' writes get their turn in between


class Earlier(Frozen):
    """One version of a file."""

    path: str  # where the record lies now
    at: str
    actor: str
    member: str
    content: str

    def line(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False) + "\n"


def _history_of(root: Path) -> dict[str, list[Earlier]]:
    """By path, oldest first."""
    by_path = defaultdict(list)
    for earlier in _exported(root / _HISTORY_FILE) if (root / _HISTORY_FILE).is_file() else _committed(root):
        by_path[earlier.path].append(earlier)
    return by_path


def _exported(path: Path) -> Iterator[Earlier]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    said = json.loads(line)
                    words = (str(said[key]) for key in ("actor", "member", "content"))
                    yield Earlier(str(said["path"]), dates.parse(str(said["at"])), *words)
            except (ValueError, KeyError, TypeError) as error:
                cause = f"{path}, line {number}, is not a revision. Nothing was imported."
                raise HoldtrueError("unreadable", cause, "Correct or delete that line.") from error


def _committed(root: Path) -> list[Earlier]:
    """Each commit's author stands as the member. Renames are followed."""
    listing = ("log", "-z", "--raw", "--no-abbrev", "--find-renames", "--relative", "--format=%at %an")
    fields = iter((git.ask(root, *listing, "--", *markdown.FOLDERS.values(), timeout=_GIT_SECONDS) or "").split("\0"))
    changes, now_at, seconds, author = [], dict[str, str](), "0", ""
    for part in fields:  # the newest commit first
        if not part.lstrip("\n").startswith(":"):
            seconds, _, author = part.partition(" ")
            continue
        *_, blob, status = part.split()
        path = former = next(fields)
        if status.startswith("R"):
            path = next(fields)
            now_at[former] = now_at.get(path, path)
        if status != "D" and status != "R100":
            changes.append((now_at.get(path, path), dates.from_epoch(int(seconds)), author, blob))
    if not changes:
        return []
    repository = Replica(Path((git.ask(root, "rev-parse", "--absolute-git-dir") or "").rstrip("\n")), root)
    contents = repository.read(blob for *_, blob in changes)
    return [
        Earlier(path, at, "user", author, contents[blob].decode(errors="replace"))
        for path, at, author, blob in reversed(changes)
    ]


class ExportedTree(Result):
    path: str
    files: int
    revisions: int


@operation
def export_tree(session: Session, folder: Folder) -> ExportedTree:
    """Write the team's tree into a new or empty folder, with every revision of its records."""
    root, team = Path(os.path.abspath(os.path.expanduser(folder))), session.tree("team")
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise HoldtrueError("not_empty", f"{root} is not an empty folder.", "Name a new one.")
    paths = [path for path, _ in carried.walk(team.root)]
    for path in (_HISTORY_FILE, *paths):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
    for path in paths:
        (root / path).write_bytes((team.root / path).read_bytes())
    revisions = 0
    with (root / _HISTORY_FILE).open("w", encoding="utf-8") as history:
        for entry in session.catalog.all(session.view().notes().only_in(team)):
            for revision in session.journal.revisions(entry.record.id):
                if revision.tree == team.key:
                    history.write(
                        Earlier(entry.path, revision.at, revision.actor, revision.member, revision.content).line()
                    )
                    revisions += 1
    (root / FORMAT_FILE).write_bytes(b"%d\n" % FORMAT)
    return ExportedTree(str(root), len(paths), revisions)


@operation
def import_tree(
    session: Session, path: Folder, *, project: str = "", dry_run: bool = False, progress: Progress | None = None
) -> Imported:
    """Add a team's tree, an export or a project's `.holdtrue/`. Anything else is read as `holdtrue import` reads it."""
    assert isinstance(session, MemberSession)
    root = Path(os.path.abspath(os.path.expanduser(path)))
    if (root / "history" / "journal.db").exists():
        cause = f"{shown(root, 200)} is a person's home, and all of its notes are private."
        raise HoldtrueError("bad_source", cause, "Give a team's folder, which is under teams/ in it.")
    if (root / PROJECT_FOLDER / FORMAT_FILE).is_file():
        root /= PROJECT_FOLDER
    if not _is_tree(root):
        return import_path(session, root, visibility="team", project=project, dry_run=dry_run, progress=progress)
    Tree("team", root).require_known_format()
    of_project = session.projects.given(project).label if project else _label_of_checkout(root)
    run = _Run(session, root, of_project, _history_of(root))
    found = [file for file in carried.walk(root) if file[0] not in (FORMAT_FILE, purge_list.FILE)]
    for start in range(0, len(found), _TRANSACTION_SIZE):
        with session.writing(dry_run=dry_run) as plan:
            run.take(plan, found[start : start + _TRANSACTION_SIZE])
        if progress:
            progress(min(start + _TRANSACTION_SIZE, len(found)), len(found))
    return Imported(
        format="holdtrue",
        imported=run.counts["imported"],
        unchanged=run.counts["unchanged"],
        project=name_in(of_project),
        rules_waiting=tuple(run.rules_waiting),
        skipped=tuple(run.skipped),
        redacted=as_list(run.redacted),
        dry_run=dry_run or None,
    )


def _label_of_checkout(root: Path) -> str:
    """The label that laptops give the project whose `.holdtrue/` this is. Any other tree's files say their own."""
    if root.name != PROJECT_FOLDER:
        return ""
    checkout = locate(str(root.parent), "")
    origin = RepositoryOrigin.of(checkout) if checkout else RepositoryOrigin()
    return "@".join(filter(None, (slug(root.parent.name), origin.remote or origin.first_commit)))


def _is_tree(root: Path) -> bool:
    return (root / FORMAT_FILE).is_file() or (root / "memories").is_dir()


@dataclass(slots=True)
class _Run:
    """A file that the workspace has already is left as it is there, so an import can be repeated, or resumed."""

    session: MemberSession
    root: Path
    project: str
    history: dict[str, list[Earlier]]
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    rules_waiting: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)

    def take(self, plan: Plan, found: Sequence[tuple[str, bool]]) -> None:
        intake = IncomingFiles(self.session, plan, project=self.project)
        for path, travels in found:
            try:
                if not travels:
                    raise UnreadableError("It is a link, too large, or has a name that not every system allows.", "")
                self._take(plan, intake, path)
            except (HoldtrueError, UnreadableError) as error:
                self.skipped.append(Skipped(path.encode(errors="replace").decode(), error.cause))
        self.redacted += plan.redacted

    def _take(self, plan: Plan, intake: IncomingFiles, path: str) -> None:
        team, data = self.session.tree("team"), files.read_bounded(self.root / path, carried.MAX_BYTES)
        is_projects_lines = self.project and path in (line_format.FILE, line_format.SIDECAR)
        target = f"{line_format.FOLDER}/{self.project}/{path}" if is_projects_lines else path
        if plan.read(team, target) is not None:
            self.counts["unchanged"] += 1
            return
        if saved := intake.take(target, data):
            self._add_history(plan, team, saved, data)
            self.rules_waiting += [saved.record.id] if saved.record.enforce and not saved.record.archived else []
        self.counts["imported"] += 1

    def _add_history(self, plan: Plan, team: Tree, saved: Saved, data: bytes) -> None:
        """Put a note's earlier versions before the revision that saving it has just added."""
        latest = replace(plan.changes.revisions.pop(), at=saved.record.updated_at)
        earlier = list(self.history.get(saved.path, ()))
        if earlier and files.unix_lines(earlier[-1].content) == files.unix_lines(files.decode(data)):
            last = earlier.pop()
            latest = replace(latest, at=last.at, actor=last.actor, member=last.member)
        for each in earlier:
            with suppress(UnreadableError):  # such as a commit with conflict markers
                version = markdown.version(team, saved.path, plan.redactor(team)(each.content))
                if not is_marked_private(version.content):
                    said = (each.at, each.actor, version.digest, version.content, each.member)
                    plan.changes.revisions.append(Revision(latest.id, team.key, saved.path, *said))
        plan.changes.revisions.append(latest)
