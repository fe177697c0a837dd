import pytest


@pytest.fixture
def folder(tmp_path):
    """folder(name, {path: text or bytes}) writes a source to import."""

    def write(name, files):
        root = tmp_path / name
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@pytest.fixture
def stored(store):
    """stored() is every memory and page, archived ones too, by title or else by text."""

    def read():
        entries = store.catalog.all(store.refresh().notes())
        return {entry.record.title or entry.record.text: entry.record for entry in entries}

    return read
