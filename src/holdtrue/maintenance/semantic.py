"""Setting up the local models, and saying which are in use."""

from holdtrue.core.inference import files
from holdtrue.core.inference.download import download
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.tiers import catch_up, load
from holdtrue.maintenance.config import config_set
from holdtrue.model.errors import ModelError
from holdtrue.model.home import switched_off
from holdtrue.model.result import Result

# Each tier's setting, the variable that turns it off, and the command that turns it on.
_TIERS = {
    "semantic": ("semantic.model", "SEMANTIC", "holdtrue semantic setup"),
    "rerank": ("semantic.reranker", "SEMANTIC", "holdtrue semantic setup --rerank"),
    "nli": ("semantic.nli", "NLI", "holdtrue semantic setup --nli"),
}
_SAMPLED, _FOREIGN_SHARE = 200, 0.1  # of the newest memories
_MOST_LABELS = 16  # a wider output is a vector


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
            _try_out(session, name, tier)
            config_set(session, key, name)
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
        config_set(session, key, "")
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
                _try_out(session, settings[key], tier)
                found[tier] = "on"
            except ModelError as error:
                found[tier] = f"off{', so recall is lexical' if tier == 'semantic' else ''}: {error}"
    if found["semantic"] == "on" and _needs_other_languages(session):
        found["languages"] = "the model knows only English: run `holdtrue semantic setup --model multilingual`"
    return found


def _needs_other_languages(session: Session) -> bool:
    model = load(session.models_home, session.settings["semantic.model"])
    newest = session.catalog.newest(session.view().of("memory"), _SAMPLED)
    return sum(not model.knows(entry.record.text) for entry in newest) > _FOREIGN_SHARE * len(newest)


def _try_out(session: Session, model: str, tier: str) -> None:
    embeds = load(session.models_home, model).embed(["A first text."]).shape[1] > _MOST_LABELS
    if embeds != (tier == "semantic"):
        kind = "an embedding model" if embeds else "a cross-encoder"
        raise ModelError("bad_model", f"That is {kind}, which can't serve the {tier} tier.", "Give another model.")
