"""The models that a benchmark uses, fetched once however many stores it makes."""

import functools
from pathlib import Path

from holdtrue.core.inference.download import download
from holdtrue.core.inference.files import folder


@functools.cache
def fetched(name: str, work: Path) -> str:
    """The model's folder under `work`. A name that is a folder already is left as it is."""
    return str(folder(work, download(work, name)))
