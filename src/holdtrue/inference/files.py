"""Where a model's files are, and fetching them. Only `download` uses the network."""

import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from holdtrue.model.errors import HoldtrueError, ModelError, shown

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
NLI = "cross-encoder/nli-deberta-v3-xsmall"
# The names that publishers give an ONNX graph, the quickest on a CPU first.
_GRAPHS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_INSTALL = 'Install the extra, with `pip install ".[semantic]"` in the Holdtrue source folder.'


def no_runtime(package: str) -> ModelError:
    return ModelError("no_runtime", f"Models need {package}, which is not installed.", _INSTALL)


def folder(home: Path, name: str) -> Path:
    """An absolute path is a folder of the user's; a Hugging Face name is kept under the home."""
    path = Path(os.path.expanduser(name))
    return path if path.is_absolute() else home / "models" / re.sub(r"[^\w.-]", "--", name)


def graph(home: Path, name: str) -> Path:
    """The model's ONNX file. Raises ModelError if it or the tokenizer is not there."""
    root = folder(home, name)
    found = next((path for file in _GRAPHS if (path := root / file).is_file()), None)
    if not found or not (root / "tokenizer.json").is_file():
        cause = f"{root} has no model: it needs tokenizer.json and model.onnx."
        raise ModelError("no_model", cause, "Run `holdtrue semantic setup`.")
    return found


def download(home: Path, name: str, progress: Callable[[int, int], None] | None = None) -> str:
    """Fetch a model, unless `name` is a folder. Returns the name to keep in the settings."""
    for package in ("onnxruntime", "tokenizers", "numpy", "huggingface_hub"):
        if not find_spec(package):
            raise no_runtime(package)
    if os.path.isdir(path := os.path.abspath(os.path.expanduser(name))):
        return path
    if not _HUB_NAME.fullmatch(name):
        cause = f"{shown(name, 200)} is neither a folder nor a model's name."
        raise HoldtrueError("bad_model", cause, f"Give a folder, or a Hugging Face name such as {EMBEDDER}.")
    import shutil

    from holdtrue.inference.hub import fetch

    fetched = {file: fetch(name, (file,), None) for file in ("tokenizer.json", "config.json")}
    fetched[_GRAPHS[0]] = fetch(name, _GRAPHS, progress)
    for file, source in fetched.items():
        target = folder(home, name) / file
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = shutil.copyfile(source, target.with_suffix(f".{os.getpid()}.part"))
        os.replace(partial, target)
    return name
