import json
from datetime import date, timedelta

import pytest

from holdtrue.content.importing.imports import import_path
from holdtrue.model import dates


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
