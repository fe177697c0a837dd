"""Publishing the wiki, and the memories that the user chooses, as a static site."""

import os
from pathlib import Path

from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import files
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Result

MARKER = ".holdtrue-snapshot"  # lists the files that a snapshot wrote, so that the next one removes only those


class Snapshot(Result, kw_only=True):
    path: str
    pages: int
    memories: int
    home_pages: int  # those among the pages that lie in the home
    removed: int  # files of an earlier snapshot
    redacted: tuple[str, ...] = ()
    next_step: str = ""
    dry_run: bool | None = None


@operation
def snapshot(
    session: Session,
    directory: Folder,
    *,
    include_memories: bool = False,
    include_private_memories: bool = False,
    dry_run: bool = False,
) -> Snapshot:
    """Write a static site of the shared wiki. Memories, and all that is private, are left out unless asked for."""
    from holdtrue.content.pages.static_site import Publication  # Jinja is too slow to load with the Python API

    session.require_user("publish a snapshot")
    folder = Path(directory).expanduser().resolve()
    earlier = _earlier_files(session, folder)
    view = session.refresh(whole=True).of("memory", "page")
    published = Publication(session, view, shared=include_memories, private=include_private_memories)
    contents = published.files(session.project.name if session.project else "Holdtrue", view.today)
    if not dry_run:
        _write(folder, contents, earlier)
    pages = [entry for entry in published.entries.values() if entry.record.kind == "page"]
    return Snapshot(
        path=str(folder / "index.html"),
        pages=len(pages),
        memories=len(published.entries) - len(pages),
        home_pages=sum(not entry.tree.shared for entry in pages),
        removed=len(earlier - contents.keys()),
        redacted=published.redactor.kinds,
        next_step="" if published.entries else _how_to_fill(include_memories, include_private_memories),
        dry_run=dry_run or None,
    )


def _how_to_fill(with_shared: bool, with_private: bool) -> str:
    if with_private:
        return "The site is empty. Save a memory or import some notes first."
    shared = "" if with_shared else " `--include-memories` adds shared memories."
    return f"The site is empty.{shared} `--include-private-memories` adds all memories and your private pages."


def _earlier_files(session: Session, folder: Path) -> set[str]:
    """What an earlier snapshot left here. A folder of other files is refused; dotfiles such as .git don't count."""
    if any(folder.is_relative_to(tree.root.resolve()) for tree in session.trees()):
        raise HoldtrueError("bad_folder", f"{folder} is inside the store.", "Give a folder outside it.")
    if (folder / MARKER).is_file():
        return set((folder / MARKER).read_text(encoding="utf-8", errors="replace").splitlines())
    if folder.exists() and not (folder.is_dir() and all(name.startswith(".") for name in os.listdir(folder))):
        cause = f"{folder} is neither an empty folder nor a snapshot."
        raise HoldtrueError("bad_folder", cause, "Give a new or empty folder.")
    return set()


def _write(folder: Path, contents: dict[str, bytes], earlier: set[str]) -> None:
    everything = sorted(earlier | contents.keys())
    if stray := next((path for path in everything if not (folder / path).resolve().is_relative_to(folder)), None):
        raise HoldtrueError("bad_folder", f"{folder / stray} leads out of the snapshot.", "Give a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files.replace(folder / MARKER, "\n".join(everything).encode())  # so an interrupted run leaves nothing unlisted
    for path in earlier - contents.keys():
        if path.endswith(".html"):
            (folder / path).unlink(missing_ok=True)
    for path, data in contents.items():
        (folder / path).parent.mkdir(exist_ok=True)
        files.write(folder / path, data, sync=False)
    files.replace(folder / MARKER, "\n".join(sorted(contents)).encode())
