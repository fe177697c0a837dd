"""Connecting every installed agent at once, and fetching the embedding model."""

from dataclasses import field, replace

from holdtrue.clients.adapters import CLIENTS
from holdtrue.clients.client import Client, Launch
from holdtrue.clients.connect import Connection, connect
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.home import switched_off
from holdtrue.model.result import ALWAYS, Result
from holdtrue.semantic import tiers
from holdtrue.session import Progress, Session, operation


@frozen(kw_only=True)
class Setup(Result):
    agents: tuple[Connection, ...] = field(metadata=ALWAYS)
    model: str  # ready, skipped, to_fetch or unavailable
    model_problem: str = ""
    dry_run: bool

    @property
    def ok(self) -> bool:
        """Recall works without the model, so only a settings file that was left alone is a finding."""
        return all(agent.ok for agent in self.agents)


@operation
def setup(session: Session, *, model: bool = True, dry_run: bool = False, progress: Progress | None = None) -> Setup:
    """Give each agent found under the user's home or on the PATH all that it supports."""
    session.require_user("run setup")
    agents = tuple(
        connect(session, agent, hooks=bool(client.hooks), skill=client.reads_skills, write=not dry_run)
        for agent, client in _installed(session).items()
    )
    result = Setup(agents=agents, model="skipped", dry_run=dry_run)
    if not model or switched_off("SEMANTIC"):
        return result
    if tiers.tiers(session)["semantic"] == "on":
        return replace(result, model="ready")
    if dry_run:
        return replace(result, model="to_fetch")
    try:
        tiers.setup(session, progress=progress)
    except HoldtrueError as error:
        return replace(result, model="unavailable", model_problem=str(error))
    return replace(result, model="ready")


def _installed(session: Session) -> dict[str, Client]:
    """Of several adapters for one settings file, the first decides."""
    found: dict[str, Client] = {}
    for agent, adapter in CLIENTS.items():
        client = adapter(Launch(session.home))
        if client.installed and all(client.server.file != other.server.file for other in found.values()):
            found[agent] = client
    return found
