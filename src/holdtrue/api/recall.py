from holdtrue.ops import brief, recall, semantic, why
from holdtrue.ops.session import Session


class Recall(Session):
    brief = brief.brief
    recall = recall.recall
    why = why.why
    semantic_setup = semantic.setup
    semantic_status = semantic.semantic_status
    semantic_off = semantic.semantic_off
