from holdtrue.ops.session import Session


class Sharing(Session):
    pass
