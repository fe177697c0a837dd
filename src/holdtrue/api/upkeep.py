from holdtrue.ops import audit, consolidate, explain, inbox, sweep
from holdtrue.ops.session import Session


class Upkeep(Session):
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
