"""A folder of Markdown notes, such as an Obsidian or Foam vault: one memory for each note."""

from collections.abc import Iterator
from pathlib import Path

from holdtrue.content.importing import drafts
from holdtrue.content.importing.drafts import Item
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.content.importing.sources import notes

_VAULT_MARKS = (".obsidian", ".foam", ".logseq", "dendron.yml")
# Beside one of these, Markdown is a program's documentation rather than somebody's notes.
_BUILD_FILES = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "Makefile", "mix.exs"),
)


def pick(source: Source, offered: list[Path]) -> list[Path]:
    found = notes_among(offered)
    if source.forced or _has(source, _VAULT_MARKS) or not _has(source, (".git", *_BUILD_FILES)):
        return found
    return [] if _has(source, _BUILD_FILES) or len(found) * 2 <= len(offered) else found


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    return drafts.connect(source.each(picked, lambda source, file: notes.read(source, file).items()))


def _has(source: Source, names: tuple[str, ...]) -> bool:
    return source.path.is_dir() and any((source.path / name).exists() for name in names)
