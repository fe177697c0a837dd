from holdtrue.ops.session import Session


class Lines(Session):
    pass
