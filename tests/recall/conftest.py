import json
import os
from datetime import date, timedelta

import pytest

from holdtrue.model import dates
from holdtrue.ops.transfer import import_path

# Read before any test replaces HOME, so that the model is downloaded once.
HUB_CACHE = os.environ.get("HF_HUB_CACHE") or os.path.join(
    os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"), "hub"
)


@pytest.fixture
def load(store, tmp_path):
    """load(memory, ...) imports texts or JSON Lines records, past the duplicate and conflict gates."""

    def run(*memories):
        source = tmp_path / "memories.jsonl"
        source.write_text("\n".join(json.dumps({"text": m} if isinstance(m, str) else m) for m in memories))
        assert import_path(store, source).imported == len(memories)

    return run


@pytest.fixture
def texts(store):
    """texts(query, ...) is the text of each memory that a recall gives."""
    return lambda *query, **options: [item.text for item in store.recall(*query, **options).items]


@pytest.fixture
def ago():
    return lambda days: (date.fromisoformat(dates.today()) - timedelta(days)).isoformat()


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    from holdtrue.inference import files

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", HUB_CACHE)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", HUB_CACHE)
        home = tmp_path_factory.mktemp("models")
        return files.folder(home, files.download(home, files.EMBEDDER))


@pytest.fixture
def semantic(store, model_folder, monkeypatch):
    """The store, with the real embedding model."""
    monkeypatch.setenv("HF_HUB_CACHE", HUB_CACHE)
    store.semantic_setup(model=model_folder)
    return store
