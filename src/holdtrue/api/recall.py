from holdtrue.ops import recall
from holdtrue.ops.session import Session


class Recall(Session):
    brief = recall.brief
    recall = recall.recall
