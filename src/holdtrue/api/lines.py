from holdtrue.ops import lines, snapshot
from holdtrue.ops.session import Session


class Lines(Session):
    snapshot = snapshot.snapshot
    lines_add = lines.add
    lines_touch = lines.touch
    lines_list = lines.list_lines
    lines_search = lines.search
    lines_prune = lines.prune
    lines_import = lines.import_lines
    lines_archive = lines.archive
    lines_remove = lines.remove
    lines_supersede = lines.supersede
    lines_promote = lines.promote
