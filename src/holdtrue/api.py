"""The public Python face. It acts as the user."""

from typing import Self

from holdtrue.checks import stale
from holdtrue.clients import connect, doctor, setup
from holdtrue.clients.compiling.compile import compile_conventions
from holdtrue.config import init, settings
from holdtrue.documents import ingest, wiki
from holdtrue.graph import edges, formats, neighbours
from holdtrue.importing import export, imports, raw_file, undo
from holdtrue.inbox import review
from holdtrue.learning import capture, handoff, learn, preview, receipts
from holdtrue.learning.reader import by_an_agent
from holdtrue.learning.reader.reading import settle_memories
from holdtrue.learning.reader.undo import undo_learning
from holdtrue.lines import recency, tombstones
from holdtrue.recall import brief, listing, recall, why
from holdtrue.reminders import rules, verdicts
from holdtrue.reminders.explain import why_reminded
from holdtrue.semantic import tiers
from holdtrue.session import Folder, Session
from holdtrue.sharing import snapshot, trust, visibility
from holdtrue.upkeep import audit, backup, consolidate, devices, explain, mend, migrate, purge, status, validate
from holdtrue.writing import add_line, forget, history, promote, remember, sweep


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
    list_memories = listing.list_memories
    why = why.why
    why_reminded = why_reminded
    restore = forget.restore
    forget = forget.forget
    purge = purge.purge
    source = history.source
    edit = history.edit
    revert = history.revert
    history = history.history

    # Links and documents
    unlink = edges.unlink
    link = edges.link
    show = neighbours.show
    network = neighbours.network
    graph = neighbours.graph
    export_graph = formats.export_graph
    add_raw = raw_file.add_raw
    ingest = ingest.ingest
    save_page = wiki.save_page
    import_path = imports.import_path
    import_instructions = imports.import_instructions
    undo_import = undo.undo_import
    export_to = export.export_to
    export = export.export

    # Code checks
    stale_files = staticmethod(stale.stale_files)
    accept_rewrite = mend.accept_rewrite
    confirm = mend.confirm
    accept_line_rewrite = staticmethod(stale.accept_line_rewrite)
    stale = stale.stale

    # Upkeep
    approve = review.approve
    reject = review.reject
    inbox = preview.inbox
    explain = explain.explain
    profile = audit.profile
    log = audit.log
    audit = audit.audit
    apply_suggestion = consolidate.apply_suggestion
    dismiss_suggestion = consolidate.dismiss_suggestion
    consolidate = consolidate.consolidate
    settle = settle_memories
    sweep = sweep.sweep

    # Agents
    setup = setup.setup
    disconnect = connect.disconnect
    connect = connect.connect
    doctor = doctor.doctor
    compile = compile_conventions
    check_rules = rules.check_rules
    release_rules = rules.release_rules
    rules = rules.rules
    propose_memories = capture.propose_memories
    captures = capture.captures
    receipt = receipts.receipt
    helped = verdicts.helped
    noise = verdicts.noise

    # Past conversations
    forget_conversations = learn.forget_conversations
    learn = learn.learn
    undo_learning = undo_learning
    job = by_an_agent.job
    preview_rule = preview.preview_rule
    handoff = handoff.handoff

    # Sharing
    trust = trust.trust
    team_sync = devices.team_sync
    sync = devices.sync
    set_visibility = visibility.set_visibility
    snapshot = snapshot.snapshot
    restore_backup = backup.restore_backup
    backup = backup.backup

    # Lines
    lines_add = add_line.add
    lines_touch = recency.touch
    lines_list = recency.list_lines
    lines_search = recency.search
    lines_prune = recency.prune
    lines_import = recency.import_lines
    lines_archive = tombstones.archive
    lines_remove = tombstones.remove
    lines_supersede = tombstones.supersede
    lines_promote = promote.promote

    # The store itself
    init = init.init
    status = status.status
    config_get = settings.config_get
    config_set = settings.config_set
    semantic_setup = tiers.setup
    semantic_status = tiers.semantic_status
    semantic_off = tiers.semantic_off
    migrate = migrate.migrate
    rebuild = validate.rebuild
    validate = validate.validate
