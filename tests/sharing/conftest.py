import pytest

from benchmarks.inside import Inside


@pytest.fixture
def person(tmp_path):
    """person(name, project=None) is a store in a home of its own."""
    opened = []

    def open_store(name, project=None):
        opened.append(Inside(tmp_path / f"home-{name}", project=project))
        return opened[-1]

    yield open_store
    for store in opened:
        store.close()


@pytest.fixture
def bare(tmp_path, git):
    """bare(name) is the path of an empty bare repository."""

    def make(name="remote"):
        git(tmp_path, "init", "-q", "--bare", f"{name}.git")
        return str(tmp_path / f"{name}.git")

    return make


@pytest.fixture
def commit(git):
    def run(folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Change")

    return run


@pytest.fixture
def texts():
    """texts(store) is what the memories in force say, sorted."""

    def read(store):
        view = store.refresh()
        return sorted(entry.record.text for entry in store.catalog.all(view))

    return read


@pytest.fixture
def records():
    """records(root) is a tree's record files by path."""

    def read(root):
        found = (path for folder in ("memories", "wiki", "raw", "edges") for path in (root / folder).rglob("*"))
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in found if path.is_file()}

    return read
