from holdtrue.ops import rules
from holdtrue.ops.session import Session


class Agents(Session):
    check_rules = rules.check_rules
    release_rules = rules.release_rules
    rules = rules.rules
