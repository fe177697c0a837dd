"""The keys of YAML, JSON and TOML files."""

import json
import re
from collections.abc import Iterator
from typing import Any

from holdtrue.checks.values.setting import KeyValue

_DEPTH = 12
_NODES = 20_000  # YAML's aliases can make a small file endless
_JSON_STRING = r'("(?:\\.|[^"\\\n])*")'
_JSON_EXTRAS = (r"//.*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])")  # comments and last commas, as tsconfig.json has


def from_json(text: str) -> Iterator[KeyValue]:
    for extra in _JSON_EXTRAS:
        text = re.sub(f"{_JSON_STRING}|{extra}", lambda match: match[1] or "", text)
    return _flattened(json.loads(text, parse_float=str))


def from_toml(text: str) -> Iterator[KeyValue]:
    import tomllib

    return _flattened(tomllib.loads(text, parse_float=str))


def from_yaml(text: str) -> Iterator[KeyValue]:
    """Every value is read as text. Each of a file's documents is filed under its name."""
    import yaml

    try:
        # The C loader recurses without a limit, so a file that may be deeply nested gets the slower one.
        may_be_deep = text.count("[") + text.count("{") > 500 or re.search(r"(?:[-?] +){50}", text)
        loader = yaml.BaseLoader if may_be_deep else getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        documents = list(yaml.load_all(text, loader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    for document in documents:
        metadata = document.get("metadata") if isinstance(document, dict) else None
        name = metadata.get("name") if isinstance(metadata, dict) else None
        yield from _flattened(document, (name,) if isinstance(name, str) else ())


def _flattened(data: Any, key: tuple[str, ...] = ()) -> Iterator[KeyValue]:
    pending = [(key, data)]
    for _ in range(_NODES):
        if not pending:
            return
        key, node = pending.pop()
        if isinstance(node, dict | list):
            pending += reversed(list(_children(key, node))) if len(key) < _DEPTH else ()
        elif key and node is not None:
            yield KeyValue(key, str(node).lower() if isinstance(node, bool) else str(node))


def _children(key: tuple[str, ...], node: dict[str, Any] | list[Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """An item of a list goes by its `name`, so `{name: PORT, value: 80}` is the key PORT."""
    if isinstance(node, dict):
        yield from (((*key, str(name)), value) for name, value in node.items())
        return
    for item in node:
        name = item.get("name") if isinstance(item, dict) else None
        if isinstance(name, str):
            yield (*key, name), item.get("value", item)
        else:
            yield key, item
