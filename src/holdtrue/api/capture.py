from holdtrue.ops import capture, connect, receipt, setup
from holdtrue.ops.session import Session


class Capture(Session):
    disconnect = connect.disconnect
    connect = connect.connect
    propose_memories = capture.propose_memories
    captures = capture.captures
    receipt = receipt.receipt
    setup = setup.setup
