"""The pairs in a whole store that are worth reading sentence by sentence."""

from collections.abc import Sequence

from holdtrue.core.index import places
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.writing.gates.nearest import Models
from holdtrue.writing.gates.pairs import Pair

_NEIGHBOURS = 2  # of each memory
_CLOSE = 0.4  # a cosine


def close_pairs(
    session: Session, live: Sequence[Entry], by_words: Sequence[Pair], models: Models
) -> list[tuple[int, int]]:
    """The positions in `live` of a newer and an older memory, the closest pair first.

    The stored embeddings choose them, so nothing is embedded here. Without those, words do.
    """
    space, embedder = models.space, models.reader.embedder
    if not (space and embedder):
        return [(pair.newer, pair.older) for pair in by_words if pair.akin]
    position_of = {places.place_of(session.catalog.db, entry.row) or 0: at for at, entry in enumerate(live)}
    closeness: dict[tuple[int, int], float] = {}
    for place, position in position_of.items():
        if (vector := space.vector(place)) is None:
            continue
        nearest = space.nearest(vector, session.audience.member, few=True)
        others = [other for other in nearest if other != place and other in position_of]
        for other, cosine in space.cosines(vector, others[:_NEIGHBOURS]).items():
            older, newer = sorted((position, position_of[other]))
            closeness[newer, older] = embedder.on_scale(cosine)
    return sorted((pair for pair in closeness if closeness[pair] >= _CLOSE), key=lambda pair: -closeness[pair])
