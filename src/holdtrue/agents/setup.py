"""Connecting every installed agent at once, and fetching the models."""

from dataclasses import field

from holdtrue.agents.connect import Connection, connect, installed_clients
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store.instructions.finding import files_of
from holdtrue.learning.learn import Learned, past_conversations
from holdtrue.maintenance import semantic
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import switched_off
from holdtrue.model.result import ALWAYS, Result


class Setup(Result, kw_only=True):
    agents: tuple[Connection, ...] = field(metadata=ALWAYS)
    with_plugin: tuple[str, ...] = ()  # agents that were left as they are, since they have the plugin or extension
    model: str  # ready, skipped, to_fetch or unavailable
    model_problem: str = ""
    nli: str = ""  # the same, for the model that spots contradictions
    nli_problem: str = ""
    instruction_files: tuple[str, ...] = ()  # this project's, which `import_instructions` takes in
    conversations: int = 0  # past ones of this project, which `learn` reads
    learned: Learned | None = None  # if the command line went on to that
    dry_run: bool
    next_step: str = ""  # when it had nobody to ask

    @property
    def ok(self) -> bool:
        """Recall works without the models, so only a settings file that was left alone is a finding."""
        return all(agent.ok for agent in self.agents) and not self.next_step


@operation
def setup(
    session: Session, *, model: bool = True, nli: bool = False, dry_run: bool = False, progress: Progress | None = None
) -> Setup:
    """Give each agent found under the user's home or on the PATH all that it supports, and fetch the models.

    It also says what this project has to import and to learn from, but reads none of it.
    """
    session.require_user("run setup")
    clients = installed_clients(session)
    agents = tuple(
        connect(session, agent, hooks=bool(client.hooks), skill=bool(client.skills), write=not dry_run)
        for agent, client in clients.items()
        if not client.has_plugin
    )
    model_state, model_problem = _fetch(session, "semantic", model, dry_run, progress)
    nli_state, nli_problem = _fetch(session, "nli", nli, dry_run, progress)
    here = session.project
    return Setup(
        agents=agents,
        with_plugin=tuple(agent for agent, client in clients.items() if client.has_plugin),
        model=model_state,
        model_problem=model_problem,
        nli=nli_state,
        nli_problem=nli_problem,
        instruction_files=tuple(file.relative_to(here.root).as_posix() for file in files_of(here.root)) if here else (),
        conversations=past_conversations(session) if here else 0,
        dry_run=dry_run,
    )


def _fetch(session: Session, tier: str, wanted: bool, dry_run: bool, progress: Progress | None) -> tuple[str, str]:
    """The state of a tier's model, and why it is unavailable if it is."""
    if not wanted or switched_off(tier.upper()):
        return "skipped", ""
    if semantic.tiers(session)[tier] == "on":
        return "ready", ""
    if dry_run:
        return "to_fetch", ""
    try:
        semantic.setup(session, nli=tier == "nli", progress=progress)
    except HoldtrueError as error:
        return "unavailable", str(error)
    return "ready", ""
