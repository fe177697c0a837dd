from holdtrue.ops import export, graph, graph_formats, ingest, link, pages, transfer
from holdtrue.ops.session import Session


class Graph(Session):
    unlink = link.unlink
    link = link.link
    show = graph.show
    network = graph.network
    graph = graph.graph
    export_graph = graph_formats.export_graph
    ingest = ingest.ingest
    save_page = pages.save_page
    import_path = transfer.import_path
    export_to = export.export_to
    export = export.export
