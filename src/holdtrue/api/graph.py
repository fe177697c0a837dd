from holdtrue.ops import graph, graph_formats, link, transfer
from holdtrue.ops.session import Session


class Graph(Session):
    unlink = link.unlink
    link = link.link
    show = graph.show
    network = graph.network
    graph = graph.graph
    export_graph = graph_formats.export_graph
    import_path = transfer.import_path
    export = transfer.export
