"""For tests and benchmarks that look behind the public names."""

from holdtrue import Holdtrue
from holdtrue.core.session import Session


class Inside(Holdtrue, Session):
    """A store that is its own session."""

    __init__, close = Session.__init__, Session.close

    @property
    def _session(self) -> Session:
        return self
