"""The optional tiers: setting up their models, saying which are in use, and keeping embeddings in step."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from holdtrue.index import vectors
from holdtrue.index.library import Library
from holdtrue.inference import files
from holdtrue.inference.download import download
from holdtrue.model.errors import ModelError
from holdtrue.model.frozen import frozen
from holdtrue.model.home import switched_off
from holdtrue.model.result import Result
from holdtrue.session import Folder, Progress, Session, operation

if TYPE_CHECKING:
    from holdtrue.inference.model import Model
    from holdtrue.inference.space import Space

_CATCH_UP_SECONDS = 0.2  # for each recall; what is not yet embedded is still found by its words
# Each tier's setting, the variable that turns it off, and the command that turns it on.
_TIERS = {
    "semantic": ("semantic.model", "SEMANTIC", "holdtrue semantic setup"),
    "rerank": ("semantic.reranker", "SEMANTIC", "holdtrue semantic setup --rerank"),
    "nli": ("semantic.nli", "NLI", "holdtrue semantic setup --nli"),
}
_SAMPLED, _FOREIGN_SHARE = 200, 0.1  # of the newest memories
_MOST_LABELS = 16  # a wider output is a vector
_spaces: WeakKeyDictionary[Library, Space] = WeakKeyDictionary()


@frozen
class Semantic(Result):
    tiers: dict[str, str]
    embedded: int | None = None  # passages


@operation
def setup(
    session: Session,
    *,
    model: Folder | None = None,
    rerank: bool | Folder = False,
    nli: bool | Folder = False,
    progress: Progress | None = None,
) -> Semantic:
    """Fetch the embedding model and embed the store. Any of the three models may be given, by name or folder."""
    session.require_user("set up models")
    asked = {"semantic": (model or True, files.EMBEDDER), "rerank": (rerank, files.RERANKER), "nli": (nli, files.NLI)}
    for tier, (given, default) in asked.items():
        if given:
            key = _TIERS[tier][0]
            wanted = (session.settings[key] or default) if given is True else str(given)
            name = download(session.models_home, files.EMBEDDERS.get(wanted, wanted), progress)
            _try_out(_load(session.models_home, name), tier)
            _configure(session, key, name)
    embedded = catch_up(session, progress)
    return Semantic(tiers(session), embedded)


@operation
def semantic_status(session: Session) -> Semantic:
    """Which tiers are in use."""
    session.refresh()
    return Semantic(tiers(session))


@operation
def semantic_off(session: Session) -> Semantic:
    """Go back to lexical recall. The models and embeddings stay on disk."""
    for key in ("semantic.model", "semantic.reranker"):
        _configure(session, key, "")
    return Semantic(tiers(session))


def tiers(session: Session) -> dict[str, str]:
    """For each tier, "on", or "off" with the reason and the remedy. `languages` is there if the model lacks some."""
    settings = session.settings
    found = {"lexical": "on"}
    for tier, (key, switch, command) in _TIERS.items():
        if not settings[key]:
            found[tier] = f"off: run `{command}`" if tier == "semantic" else "off"
        elif switched_off(switch):
            found[tier] = f"off: HOLDTRUE_{switch}=off"
        elif tier == "rerank" and found["semantic"] != "on":
            found[tier] = "off: it needs the semantic tier"
        else:
            try:
                _try_out(_load(session.models_home, settings[key]), tier)
                found[tier] = "on"
            except ModelError as error:
                found[tier] = f"off{', so recall is lexical' if tier == 'semantic' else ''}: {error}"
    if found["semantic"] == "on" and _needs_other_languages(session):
        found["languages"] = "the model knows only English: run `holdtrue semantic setup --model multilingual`"
    return found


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
        return _load(session.models_home, name) if (name := session.settings["semantic.reranker"]) else None
    except ModelError:
        return None


def inference(session: Session) -> Model | None:
    name = "" if switched_off("NLI") else session.settings["semantic.nli"]
    try:
        return _load(session.home, name) if name else None
    except ModelError:
        return None


def erase_unused(session: Session) -> None:
    """Erase the embeddings of texts that the index no longer has, as after a purge."""
    if space := _spaces.pop(session.library, None):
        space.cache.close()
    vectors.erase_unused(session.models_home, session.catalog.db)


def _needs_other_languages(session: Session) -> bool:
    model = _load(session.models_home, session.settings["semantic.model"])
    newest = session.catalog.newest(session.view().of("memory"), _SAMPLED)
    return sum(not model.knows(entry.record.text) for entry in newest) > _FOREIGN_SHARE * len(newest)


def _configure(session: Session, key: str, value: str) -> None:
    from holdtrue.config.settings import config_set  # late, since every recall imports this module

    config_set(session, key, value)


def _in_use(name: str) -> str:
    return "" if switched_off("SEMANTIC") else name


def _load(home: Path, name: str) -> Model:
    files.graph(home, name)  # a missing model should not cost the runtime's import
    try:
        from holdtrue.inference.model import load
    except ImportError as error:
        raise files.no_runtime(error.name or "onnxruntime") from error
    return load(home, name)


def _try_out(model: Model, tier: str) -> None:
    embeds = model.embed(["A first text."]).shape[1] > _MOST_LABELS
    if embeds != (tier == "semantic"):
        kind = "an embedding model" if embeds else "a cross-encoder"
        raise ModelError("bad_model", f"That is {kind}, which can't serve the {tier} tier.", "Give another model.")


def _space(session: Session, name: str) -> Space:
    model = _load(session.models_home, name)
    from holdtrue.inference.space import Space

    space = _spaces.get(session.library)
    if not space or space.db is not session.catalog.db or space.model is not model:
        if space:
            space.cache.close()
        space = _spaces[session.library] = Space(session.models_home, session.catalog.db, model)
    return space
