"""A record as the index has it: with its place, and whether it is trusted."""

import json
import os
from pathlib import Path
from typing import Any

from holdtrue.core.store.trees import Tree
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record, Trust

COLUMNS = "r.row, r.tree, r.path, r.trust, r.digest, r.data"


@frozen
class Entry:
    """With `trust` at "change_waiting" or "change_rejected", `record` is the approved version, `digest` the file's."""

    row: int
    tree: Tree
    path: str
    trust: Trust
    digest: str
    record: Record

    @property
    def file(self) -> Path:
        return Path(os.path.join(self.tree.root, self.path))


def decode(data: str) -> Record:
    fields: dict[str, Any] = {
        k: tuple(value) if type(value) is list else value for k, value in json.loads(data).items()
    }
    return Record(**fields)


def encode(record: Record) -> str:
    values = ((key, getattr(record, key)) for key in Record.__dataclass_fields__)
    return json.dumps({key: value for key, value in values if value}, ensure_ascii=False, separators=(",", ":"))
