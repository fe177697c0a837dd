"""The public Python face. It acts as the user."""

from typing import Self

from holdtrue.api.agents import Agents
from holdtrue.api.capture import Capture
from holdtrue.api.checks import Checks
from holdtrue.api.graph import Graph
from holdtrue.api.lines import Lines
from holdtrue.api.recall import Recall
from holdtrue.api.sharing import Sharing
from holdtrue.api.upkeep import Upkeep
from holdtrue.ops import config, history, init, lifecycle, purge, remember, status, validate
from holdtrue.ops.session import Folder


class Holdtrue(Recall, Graph, Checks, Upkeep, Agents, Capture, Sharing, Lines):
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

    init = init.init
    status = status.status
    remember = remember.remember
    forget = lifecycle.forget
    restore = lifecycle.restore
    purge = purge.purge
    revert = history.revert
    source = history.source
    edit = history.edit
    history = history.history
    config_get = config.config_get
    config_set = config.config_set
    rebuild = validate.rebuild
    validate = validate.validate
