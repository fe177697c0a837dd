from holdtrue.ops import inbox
from holdtrue.ops.session import Session


class Upkeep(Session):
    approve = inbox.approve
    reject = inbox.reject
    inbox = inbox.inbox
