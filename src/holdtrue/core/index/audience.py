"""Whom the index is read or written for. On a laptop there is one reader, and this never changes.

In a workspace one index holds every member's private notes. A `View` keeps those out of the hits, but a word's
rarity, spelling and completion are drawn from the whole index. So each member's words are filed apart.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from holdtrue.model.frozen import frozen

EVERYONE = ""  # the owner of what all readers see


@frozen
class Audience:
    member: str = EVERYONE  # sees their own records besides everyone's, and owns what is indexed meanwhile
    projects: tuple[str, ...] = ()  # if any, the keys of the only projects whose records are seen
    limits: tuple[str, ...] = ()  # those projects, as an admin named them

    def sees(self, owner: str, project: str) -> bool:
        return owner in (EVERYONE, self.member) and (not self.projects or project in ("", *self.projects))


_ANYONE = Audience()
_current = ContextVar("audience", default=_ANYONE)
current = _current.get


@contextmanager
def serving(audience: Audience) -> Iterator[None]:
    token = _current.set(audience)
    try:
        yield
    finally:
        _current.reset(token)
