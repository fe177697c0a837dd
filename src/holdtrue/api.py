"""The public Python face. It acts as the user."""

from typing import Self

from holdtrue.ops import (
    audit,
    backup,
    brief,
    capture,
    config,
    connect,
    consolidate,
    explain,
    export,
    graph,
    graph_formats,
    history,
    inbox,
    ingest,
    init,
    lifecycle,
    lines,
    link,
    migrate,
    pages,
    purge,
    recall,
    receipt,
    remember,
    rules,
    semantic,
    setup,
    snapshot,
    stale,
    status,
    sweep,
    sync,
    transfer,
    validate,
    visibility,
    why,
)
from holdtrue.ops.session import Folder, Session


class Holdtrue(Session):
    """A store, opened at `home` (else HOLDTRUE_HOME, else ~/.holdtrue) for `project` (else the current one).

    Each method is the operation that the command line and MCP also call. It returns a frozen
    dataclass, whose `to_json()` is what they print, and raises HoldtrueError for bad input.
    """

    def __init__(self, home: Folder | None = None, *, project: Folder | None = None) -> None:
        super().__init__(home, project=project)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # A method that is named like its module hides it, so it comes after the module's other methods.

    # Remembering and recalling
    remember = remember.remember
    recall = recall.recall
    brief = brief.brief
    why = why.why
    forget = lifecycle.forget
    restore = lifecycle.restore
    purge = purge.purge
    source = history.source
    edit = history.edit
    revert = history.revert
    history = history.history

    # Links and documents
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

    # Code checks
    stale_files = staticmethod(stale.stale_files)
    accept_rewrite = stale.accept_rewrite
    accept_line_rewrite = staticmethod(stale.accept_line_rewrite)
    stale = stale.stale

    # Upkeep
    approve = inbox.approve
    reject = inbox.reject
    inbox = inbox.inbox
    explain = explain.explain
    profile = audit.profile
    log = audit.log
    audit = audit.audit
    apply_suggestion = consolidate.apply_suggestion
    dismiss_suggestion = consolidate.dismiss_suggestion
    consolidate = consolidate.consolidate
    sweep = sweep.sweep

    # Agents
    setup = setup.setup
    disconnect = connect.disconnect
    connect = connect.connect
    check_rules = rules.check_rules
    release_rules = rules.release_rules
    rules = rules.rules
    propose_memories = capture.propose_memories
    captures = capture.captures
    receipt = receipt.receipt

    # Sharing
    team_sync = sync.team_sync
    sync = sync.sync
    set_visibility = visibility.set_visibility
    snapshot = snapshot.snapshot
    restore_backup = backup.restore_backup
    backup = backup.backup

    # Lines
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

    # The store itself
    init = init.init
    status = status.status
    config_get = config.config_get
    config_set = config.config_set
    semantic_setup = semantic.setup
    semantic_status = semantic.semantic_status
    semantic_off = semantic.semantic_off
    migrate = migrate.migrate
    rebuild = validate.rebuild
    validate = validate.validate
