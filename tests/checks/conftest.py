import pytest

from holdtrue.checks.marking import marks


class Code:
    """A repository with a store beside it."""

    def __init__(self, root, git, store):
        self.root, self.store = root, store
        self.git = lambda *arguments: git(root, *arguments)

    def write(self, files):
        """None deletes a file."""
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (self.root / path).unlink()
            else:
                (self.root / path).write_text(text)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")
        return self.git("rev-parse", "HEAD")

    def remember(self, text):
        return self.store.remember(text, type="fact", force=True).id

    def marks(self, id):
        found = marks(self.store, [self.store.find(id)])
        return found[id].to_json() if id in found else {}

    def verdict(self, id):
        return " ".join(self.marks(id)) or "unmarked"

    def anchors(self, id):
        return self.store.find(id).record.anchors


@pytest.fixture(autouse=True)
def unhurried(home, monkeypatch):
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "60000")


@pytest.fixture
def code(repo, git, store):
    return Code(repo, git, store)
