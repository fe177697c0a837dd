from holdtrue.ops.session import Session


class Agents(Session):
    pass
