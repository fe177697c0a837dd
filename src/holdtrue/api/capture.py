from holdtrue.ops import connect
from holdtrue.ops.session import Session


class Capture(Session):
    disconnect = connect.disconnect
    connect = connect.connect
