from holdtrue.ops import stale
from holdtrue.ops.session import Session


class Checks(Session):
    stale_files = staticmethod(stale.stale_files)
    accept_line_rewrite = staticmethod(stale.accept_line_rewrite)
    accept_rewrite = stale.accept_rewrite
    stale = stale.stale
