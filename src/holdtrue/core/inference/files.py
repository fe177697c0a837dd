"""Which models are the defaults, and where a model's files are."""

import os
import re
from pathlib import Path

from holdtrue.model.errors import ModelError

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
# Short names for `semantic setup --model`. The large one finds more of the memories that have no cues.
EMBEDDERS = {
    "small": EMBEDDER,
    "large": "sentence-transformers/all-mpnet-base-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
NLI = "cross-encoder/nli-deberta-v3-xsmall"
# The commit that is fetched of each model that we name, so that a later upload changes nobody's recall.
REVISIONS = {
    EMBEDDERS["large"]: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    EMBEDDERS["multilingual"]: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    NLI: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
# The names that publishers give an ONNX graph, the quickest on a CPU first.
GRAPHS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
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
    found = next((path for file in GRAPHS if (path := root / file).is_file()), None)
    if not found or not (root / "tokenizer.json").is_file():
        cause = f"{root} has no model: it needs tokenizer.json and model.onnx."
        raise ModelError("no_model", cause, "Run `holdtrue semantic setup`.")
    return found
