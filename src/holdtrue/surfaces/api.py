"""The public Python face. It acts as the user."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Self, TypeVar

from holdtrue.agents import connect, doctor, setup
from holdtrue.agents.compile import compile_conventions
from holdtrue.checks import stale
from holdtrue.content import documents, graph, lines, linking
from holdtrue.content.importing import export, imports, save_others, undo
from holdtrue.core.session import Folder, Session
from holdtrue.learning import capture, handoff, learn, preview, receipts
from holdtrue.learning.reader import backlog
from holdtrue.learning.reader.backlog import repair_memories, settle_memories
from holdtrue.learning.reader.undo import undo_learning
from holdtrue.maintenance import audit, backup, consolidate, explain, health, mend, purge, semantic, sync
from holdtrue.maintenance import config as settings
from holdtrue.retrieval import browsing, rules_in_force, why
from holdtrue.retrieval.recall import brief, recall
from holdtrue.retrieval.reminders import verdicts
from holdtrue.retrieval.why import why_reminded
from holdtrue.sharing import init, moving, snapshot, trusting
from holdtrue.writing import forget, history, remember, sweep
from holdtrue.writing.inbox import review
from holdtrue.writing.lines import add, promote

P = ParamSpec("P")
R = TypeVar("R")


def _method(operation: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate["Holdtrue", P], R]:
    @functools.wraps(operation)
    def method(self: "Holdtrue", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return operation(self._session, *args, **kwargs)

    return method


class Holdtrue:
    """A store, opened at `home` (else HOLDTRUE_HOME, else ~/.holdtrue) for `project` (else the current one).

    Each method is the operation that the command line and MCP also call. It returns a frozen
    dataclass, whose `to_json()` is what they print, and raises HoldtrueError for bad input.
    """

    def __init__(self, home: Folder | None = None, *, project: Folder | None = None) -> None:
        self._session = Session.open(home, project=project)

    def close(self) -> None:
        """Let go of the store's files. Leaving a `with` block does it."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # A method that is named like its module hides it, so it comes after the module's other methods.

    # Remembering and recalling
    remember = _method(remember.remember)
    recall = _method(recall.recall)
    brief = _method(brief.brief)
    list_memories = _method(browsing.list_memories)
    why = _method(why.why)
    why_reminded = _method(why_reminded)
    restore = _method(forget.restore)
    forget = _method(forget.forget)
    purge = _method(purge.purge)
    source = _method(history.source)
    edit = _method(history.edit)
    revert = _method(history.revert)
    history = _method(history.history)

    # Links and documents
    unlink = _method(linking.unlink)
    link = _method(linking.link)
    show = _method(graph.show)
    network = _method(graph.network)
    export_graph = _method(graph.export_graph)
    graph = _method(graph.graph)
    add_raw = _method(save_others.add_raw)
    ingest = _method(documents.ingest)
    save_page = _method(documents.save_page)
    import_path = _method(imports.import_path)
    import_instructions = _method(imports.import_instructions)
    undo_import = _method(undo.undo_import)
    export_to = _method(export.export_to)
    export = _method(export.export)

    # Code checks
    stale_files = staticmethod(stale.stale_files)
    accept_rewrite = _method(mend.accept_rewrite)
    confirm = _method(mend.confirm)
    accept_line_rewrite = staticmethod(stale.accept_line_rewrite)
    stale = _method(stale.stale)

    # Upkeep
    approve = _method(review.approve)
    reject = _method(review.reject)
    inbox = _method(preview.inbox)
    explain = _method(explain.explain)
    profile = _method(audit.profile)
    log = _method(audit.log)
    audit = _method(audit.audit)
    apply_suggestion = _method(consolidate.apply_suggestion)
    dismiss_suggestion = _method(consolidate.dismiss_suggestion)
    consolidate = _method(consolidate.consolidate)
    settle = _method(settle_memories)
    repair = _method(repair_memories)
    sweep = _method(sweep.sweep)

    # Agents
    setup = _method(setup.setup)
    disconnect = _method(connect.disconnect)
    connect = _method(connect.connect)
    doctor = _method(doctor.doctor)
    compile = _method(compile_conventions)
    check_rules = _method(rules_in_force.check_rules)
    release_rules = _method(rules_in_force.release_rules)
    rules = _method(rules_in_force.rules)
    propose_memories = _method(capture.propose_memories)
    captures = _method(capture.captures)
    receipt = _method(receipts.receipt)
    helped = _method(verdicts.helped)
    noise = _method(verdicts.noise)

    # Past conversations
    forget_conversations = _method(learn.forget_conversations)
    learn = _method(learn.learn)
    undo_learning = _method(undo_learning)
    job = _method(backlog.job)
    preview_rule = _method(preview.preview_rule)
    handoff = _method(handoff.handoff)

    # Sharing
    trust = _method(trusting.trust)
    team_sync = _method(sync.team_sync)
    sync = _method(sync.sync)
    set_visibility = _method(moving.set_visibility)
    snapshot = _method(snapshot.snapshot)
    migrate = _method(backup.migrate)
    restore_backup = _method(backup.restore_backup)
    backup = _method(backup.backup)

    # Lines
    lines_add = _method(add)
    lines_touch = _method(lines.touch)
    lines_list = _method(lines.list_lines)
    lines_search = _method(lines.search)
    lines_prune = _method(lines.prune)
    lines_import = _method(lines.import_lines)
    lines_archive = _method(lines.archive)
    lines_remove = _method(lines.remove)
    lines_supersede = _method(lines.supersede)
    lines_promote = _method(promote)

    # The store itself
    init = _method(init.init)
    status = _method(health.status)
    config_get = _method(settings.config_get)
    config_set = _method(settings.config_set)
    semantic_setup = _method(semantic.setup)
    semantic_status = _method(semantic.semantic_status)
    semantic_off = _method(semantic.semantic_off)
    rebuild = _method(health.rebuild)
    validate = _method(health.validate)
