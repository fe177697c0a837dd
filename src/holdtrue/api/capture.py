from holdtrue.ops.session import Session


class Capture(Session):
    pass
