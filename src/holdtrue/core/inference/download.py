"""Fetching a model into the home. No other code that uses models touches the network."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from holdtrue.core.inference.files import EMBEDDER, GRAPHS, folder, no_runtime
from holdtrue.model.errors import HoldtrueError, shown

_WEIGHTS = "model.safetensors"
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


def download(home: Path, name: str, progress: Callable[[int, int], None] | None = None) -> str:
    """Fetch a model, unless `name` is a folder. Returns the name to keep in the settings."""
    _require("onnxruntime", "tokenizers", "numpy", "huggingface_hub")
    if os.path.isdir(path := os.path.abspath(os.path.expanduser(name))):
        return path
    if not re.fullmatch(_HUB_NAME, name):
        cause = f"{shown(name, 200)} is neither a folder nor a model's name."
        raise HoldtrueError("bad_model", cause, f"Give a folder, or a Hugging Face name such as {EMBEDDER}.")
    _fetch(name, folder(home, name), progress)
    return name


def _require(*packages: str) -> None:
    if missing := next((package for package in packages if not find_spec(package)), ""):
        raise no_runtime(missing)


def _fetch(name: str, root: Path, progress: Callable[[int, int], None] | None) -> None:
    from holdtrue.core.inference.hub import fetch

    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=root.parent) as scratch:
        tokenizer, config = (fetch(name, (file,), scratch, None) for file in ("tokenizer.json", "config.json"))
        if is_converted := name != EMBEDDER:  # the default is published as we would run it
            _require("onnx", "safetensors")
            from holdtrue.core.inference.convert import can_convert, convert

            is_converted = can_convert(config)
        model = fetch(name, (_WEIGHTS, *GRAPHS) if is_converted else GRAPHS, scratch, progress)
        partial = Path(scratch, "partial")
        for source, file in ((tokenizer, tokenizer.name), (config, config.name), (model, GRAPHS[0])):
            if source.name == _WEIGHTS:
                convert(source, config, partial)
            else:
                shutil.copyfile(source, partial)
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            os.replace(partial, root / file)
