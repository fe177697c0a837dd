"""Stale memories of the user's that an agent has called still true. The inbox shows each until it is decided."""

from typing import Any

from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.buckets import Bucket, keyed_by_its_id
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen(kw_only=True)
class Confirmation(Result):
    """What it takes to put the warnings back."""

    version: str  # of the memory's text; a new wording ends the matter
    cleared: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    baseline: Baseline


def _confirmation(data: dict[str, Any]) -> Confirmation:
    lists = {key: tuple(data.get(key, ())) for key in ("cleared", "anchors", "evidence")}
    return Confirmation(version=data["version"], baseline=Baseline(**data.get("baseline", {})), **lists)


BUCKET: Bucket[Confirmation] = Bucket(
    "confirmed by agents", read=_confirmation, write=Confirmation.to_json, erase_if=keyed_by_its_id
)
