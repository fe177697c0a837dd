from holdtrue.ops import transfer
from holdtrue.ops.session import Session


class Graph(Session):
    import_path = transfer.import_path
    export = transfer.export
