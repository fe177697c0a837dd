"""The local models that a session may use, and its embeddings kept in step. Nothing is downloaded here."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from holdtrue.core.index import vectors
from holdtrue.core.index.library import Library
from holdtrue.core.inference import files
from holdtrue.core.session import Progress, Session
from holdtrue.model.errors import ModelError
from holdtrue.model.home import switched_off

if TYPE_CHECKING:
    from holdtrue.core.inference.model import Model
    from holdtrue.core.inference.space import Space

_CATCH_UP_SECONDS = 0.2  # for each recall; what is not yet embedded is still found by its words
_spaces: WeakKeyDictionary[Library, Space] = WeakKeyDictionary()


def catch_up(session: Session, progress: Progress | None = None) -> int:
    """Embed all that is not yet embedded, and return how many passages that was. Without a model, nothing."""
    try:
        if name := _in_use(session.settings["semantic.model"]):
            session.refresh()
            return _space(session, name).catch_up(None, progress)
    except ModelError:
        pass  # `status` says why
    return 0


def space(session: Session, *, catch_up_seconds: float | None = None) -> Space | None:
    """The store's vectors, if the embedding model is set up and works. Nothing is downloaded."""
    if not (name := _in_use(session.settings["semantic.model"])):
        return None
    try:
        found = _space(session, name)
        found.catch_up(catch_up_seconds or _CATCH_UP_SECONDS)
    except ModelError:
        return None
    return found


def reranker(session: Session) -> Model | None:
    try:
        return load(session.models_home, name) if (name := session.settings["semantic.reranker"]) else None
    except ModelError:
        return None


def inference(session: Session) -> Model | None:
    name = "" if switched_off("NLI") else session.settings["semantic.nli"]
    try:
        return load(session.models_home, name) if name else None
    except ModelError:
        return None


def erase_unused(session: Session) -> None:
    """Erase the embeddings of texts that the index no longer has, as after a purge."""
    if space := _spaces.pop(session.library, None):
        space.cache.close()
    vectors.erase_unused(session.models_home, session.catalog.db)


def _in_use(name: str) -> str:
    return "" if switched_off("SEMANTIC") else name


def load(home: Path, name: str) -> Model:
    files.graph(home, name)  # a missing model should not cost the runtime's import
    try:
        from holdtrue.core.inference.model import load as load_model
    except ImportError as error:
        raise files.no_runtime(error.name or "onnxruntime") from error
    return load_model(home, name)


def _space(session: Session, name: str) -> Space:
    model = load(session.models_home, name)
    from holdtrue.core.inference.space import Space

    space = _spaces.get(session.library)
    if not space or space.db is not session.catalog.db or space.model is not model:
        if space:
            space.cache.close()
        space = _spaces[session.library] = Space(session.models_home, session.catalog.db, model)
    return space
