"""Signals from models: nearness in meaning, and a cross-encoder's second opinion."""

from collections.abc import Sequence
from operator import itemgetter

from holdtrue.core.index.places import SLOT_BITS, SLOT_MASK
from holdtrue.core.index.terms import terms
from holdtrue.core.inference.model import Floats, Model
from holdtrue.core.inference.space import Space
from holdtrue.model.errors import ModelError
from holdtrue.model.result import Frozen
from holdtrue.retrieval.recall.budget import excerpt
from holdtrue.retrieval.recall.signals import Hit, Tier

_QUERY_CHARS = 1_000
_RERANKED_CHARS = 600
_ALIKE = 0.72  # the cosine from which two memories are about one thing


class Nearness(Frozen):
    """How near each record is to one query."""

    space: Space
    vector: Floats
    ranked: list[int]

    def signals(self, places: Sequence[int]) -> dict[int, dict[str, float]]:
        beside = {place + step for place in places if place & SLOT_MASK for step in (-1, 1)}
        cosines = self.space.cosines(self.vector, list({*places, *beside}))
        usual = sum(cosines.values()) / (len(cosines) or 1)  # stands in for a record that is not yet embedded
        best_of_run = {place >> SLOT_BITS: cosine for place, cosine in sorted(cosines.items(), key=itemgetter(1))}
        found = {}
        for place in places:
            own = cosines.get(place, usual)
            found[place] = {"meaning": own}
            if place & SLOT_MASK:
                found[place] |= {
                    "meaning_before": cosines.get(place - 1, own),
                    "meaning_after": cosines.get(place + 1, own),
                    "meaning_thread": best_of_run.get(place >> SLOT_BITS, own),
                }
        return found


class Meaning(Frozen):
    space: Space
    reranker: Model | None
    member: str

    def near(self, text: str) -> Nearness | None:
        if not self.space.model.knows(text):
            return None
        try:
            vector = self.space.query(text[:_QUERY_CHARS])
        except ModelError:
            return None
        return Nearness(self.space, vector, self.space.nearest(vector, self.member))

    def alike(self, place: int, limit: int) -> list[int]:
        """The places of other records that say much the same as this one."""
        if (vector := self.space.vector(place)) is None:
            return []
        nearest = [other for other in self.space.nearest(vector, self.member, few=True)[: limit + 1] if other != place]
        cosines = self.space.cosines(vector, nearest)
        return [other for other in nearest if cosines[other] >= _ALIKE]

    def rerank(self, text: str, hits: list[Hit], count: int, tier: Tier) -> None:
        """Add the cross-encoder's opinion of the best `count` hits. The rest get its lowest."""
        if not self.reranker or len(hits) < 2:
            return
        hits.sort(key=lambda hit: -hit.candidate.score)
        wanted, pairs = set(terms(text)), []
        for record in (hit.entry.record for hit in hits[:count]):
            passage = excerpt(record.text, wanted, _RERANKED_CHARS)
            pairs.append((text[:_QUERY_CHARS], ": ".join(filter(None, (record.author, record.title, passage)))))
        try:
            opinions = self.reranker.logits(pairs)[:, -1].tolist()
        except ModelError:
            return
        for hit, opinion in zip(hits, opinions + [min(opinions)] * len(hits), strict=False):
            hit.candidate.add({"reranker": opinion}, tier.at(hit.candidate.place))
