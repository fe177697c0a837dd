from holdtrue.ops.session import Session


class Upkeep(Session):
    pass
