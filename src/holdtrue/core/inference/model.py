"""A transformer with its tokenizer, loaded once for each process."""

import functools
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from holdtrue.core.inference import files
from holdtrue.english.common_words import is_english
from holdtrue.model.errors import ModelError
from holdtrue.model.text import digest

Floats = NDArray[np.float32]
Text = str | tuple[str, str]
MAX_TOKENS = 256
_ENGLISH_VOCABULARIES = (28_996, 30_522, 30_527, 50_265)  # the sizes of BERT's two, MPNet's and RoBERTa's
_BATCH = 16
_MAX_THREADS = 4
_SMALL_BYTES = 40_000_000
_FINGERPRINT_BYTES = 65_536


class Model:
    def __init__(self, root: Path, graph: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # A small model is done with a question before a second thread has woken. It shares out whole batches instead.
        is_small, threads = graph.stat().st_size < _SMALL_BYTES, min(_MAX_THREADS, os.cpu_count() or 1)
        options.intra_op_num_threads, self._at_once = (1, threads) if is_small else (threads, 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads use no CPU
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(root / "tokenizer.json")).compile()
        config = root / "config.json"
        self.config: dict[str, Any] = json.loads(config.read_bytes()) if config.is_file() else {}
        with graph.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(size // 2)
            self.fingerprint = digest(b"%d" % size + file.read(_FINGERPRINT_BYTES))[:12]

    def knows(self, text: str) -> bool:
        """To a model that knows only English, all texts in another language mean about the same."""
        return self.config.get("vocab_size") not in _ENGLISH_VOCABULARIES or is_english(text)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector of length 1 for each text: the mean of its tokens'."""
        vectors = self._outputs(texts)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A cross-encoder's output for each pair of texts, a column for each of its labels."""
        return self._outputs(pairs)

    def _outputs(self, texts: Sequence[Text]) -> Floats:
        try:
            limit = tokenizers.Truncation(max_length=MAX_TOKENS)
            encoded = [self._tokenizer.encode(text, padding=None, truncation=limit) for text in texts]
            order = sorted(range(len(texts)), key=lambda at: len(encoded[at]))  # like lengths need little padding
            batches = [[encoded[at] for at in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH)]
            with ThreadPoolExecutor(self._at_once) as pool:
                outputs: Floats = np.concatenate(list((pool.map if len(batches) > 2 else map)(self._run, batches)))
        except Exception as error:
            raise _broken(error) from error
        return outputs[np.argsort(order)]

    def _run(self, batch: list[Any]) -> Floats:
        ids, types, mask = np.zeros((3, len(batch), len(batch[-1])), np.int64)
        for at, encoding in enumerate(batch):
            size = len(encoding)
            ids[at, :size], types[at, :size], mask[at, :size] = encoding.ids, encoding.type_ids, 1
        given = {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        output: Floats = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if output.ndim == 3:
            output = np.einsum("btd,bt->bd", output, (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32))
        return output


def load(home: Path, name: str) -> Model:
    """A model that is already on this machine, by its name or folder. Raises ModelError; never downloads."""
    graph = files.graph(home, name)
    status = graph.stat()
    loaded = _load(files.folder(home, name), graph, (status.st_size, status.st_mtime_ns))
    if isinstance(loaded, ModelError):
        raise loaded.with_traceback(None)
    return loaded


@functools.lru_cache(maxsize=4)
def _load(root: Path, graph: Path, version: tuple[int, int]) -> Model | ModelError:
    """A failure is remembered too, so that a broken model costs one attempt and not one for each recall."""
    try:
        return Model(root, graph)
    except Exception as error:  # noqa: BLE001 (ONNX Runtime's errors have no base of their own)
        return _broken(error)


def _broken(error: Exception) -> ModelError:
    return ModelError("bad_model", f"The model is broken: {str(error)[:200]}", "Run `holdtrue semantic setup` again.")


class Odds(NamedTuple):
    """Log odds against the two having nothing to do with each other."""

    contradiction: float
    entailment: float


def log_odds(model: Model, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """For each premise and hypothesis. Raises ModelError."""
    labels = {str(label).lower(): int(column) for column, label in model.config.get("id2label", {}).items()}
    if not labels.keys() >= {*Odds._fields, "neutral"}:
        raise ModelError("bad_model", "That is no inference model.", "Run `holdtrue semantic setup --nli`.")
    logits = model.logits(pairs)
    against_neutral = logits[:, [labels[label] for label in Odds._fields]] - logits[:, [labels["neutral"]]]
    return [Odds(*row) for row in against_neutral.tolist()]
