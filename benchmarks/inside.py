"""For tests and benchmarks that look behind the public names."""

from holdtrue import Holdtrue
from holdtrue.core import lookup
from holdtrue.core.session import Session


class Inside(Holdtrue, Session):
    """A store that is its own session."""

    close, find, require = Session.close, lookup.find, lookup.require

    def __init__(self, home=None, **options):
        vars(self).update(vars(Session.open(home, **options)))

    @property
    def _session(self) -> Session:
        return self
