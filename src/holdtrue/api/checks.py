from holdtrue.ops.session import Session


class Checks(Session):
    pass
