"""Fetching one file of a model from Hugging Face."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from holdtrue.core.inference.files import REVISIONS
from holdtrue.model.errors import ModelError


def fetch(name: str, choices: Sequence[str], into: str, progress: Callable[[int, int], None] | None) -> Path:
    """Download the first of these files that the model has. The user's token is sent only if the model needs it."""

    class Bar(tqdm):
        """Hands the hub's progress, in bytes, to our own bar."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "file": io.StringIO()})  # type: ignore[no-untyped-call]
            self.done, self.size = options.get("initial") or 0, options.get("total") or 0

        def update(self, n: float | None = 1) -> None:
            self.done += n or 0
            if progress:
                progress(int(self.done), int(max(self.size, self.done)))

    def get(file: str, token: bool | None) -> Path:
        revision = REVISIONS.get(name)
        return Path(hf_hub_download(name, file, revision=revision, token=token, cache_dir=into, tqdm_class=Bar))

    reason = ""
    for file in choices:
        try:
            try:
                return get(file, token=False)
            except RepositoryNotFoundError:  # which is how the hub answers for a private or gated model
                return get(file, token=None)
        except Exception as error:  # noqa: BLE001 (the hub's HTTP client has errors of its own)
            reason = reason or type(error).__name__
    raise ModelError(
        "download_failed",
        f"{choices[0]} of {name} could not be downloaded ({reason}).",
        "Check the name and the network, or give a folder that holds tokenizer.json and model.onnx.",
    )
