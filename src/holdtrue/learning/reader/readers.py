"""Who reads, by the setting `reader.use`."""

import re
import shutil

from holdtrue import clients
from holdtrue.clients.common.headless import Headless
from holdtrue.core.session import Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.errors import shown
from holdtrue.model.result import Result
from holdtrue.model.text import digest

OFF, AUTO, COMMAND, AGENT = "off", "auto", "command", "agent"
# A program's name, and not one of the shell's own words.
_PLAIN_NAME = re.compile(r"(?!(?:cd|exec|exit|export|for|if|read|set|source|ulimit|while|\.)$)[\w./-]+")
CLIENTS: dict[str, Headless] = {name: clients.load(name, "headless").HEADLESS for name in clients.having("headless")}


class Reader(Result):
    use: str
    model: str = ""
    command: str = ""
    seconds: int = 0

    @classmethod
    def of(cls, session: Session) -> "Reader":
        """A workspace's server never reads."""
        settings = session.settings
        use = OFF if session.member else settings["reader.use"]
        return cls(use, settings["reader.model"], settings["reader.command"], settings["reader.timeout"])

    @property
    def runs(self) -> bool:
        """Whether Holdtrue starts it, rather than wait for an agent to take a job."""
        return self.use not in (OFF, AGENT)

    @property
    def identity(self) -> str:
        return digest(repr(self))[:12]

    def recipient(self, client: str) -> str:
        """Who gets material that came from a client, or "" if nobody may."""
        return self.use if self.use != AUTO else client if client in CLIENTS else ""

    def title(self, recipient: str) -> str:
        if recipient in CLIENTS:
            return CLIENTS[recipient].title
        return f"the command {shown(Redactor()(self.command), 400)}" if recipient == COMMAND else "your agent"

    def obstacle(self, recipient: str) -> str:
        """Why it can't be started, with the remedy, or ""."""
        if recipient == COMMAND and not self.command.strip():
            return "`reader.use` is `command`, but there is none. Run `holdtrue config set reader.command COMMAND`."
        if recipient == COMMAND and _PLAIN_NAME.fullmatch(first := self.command.split()[0]) and not shutil.which(first):
            return f"The reader's program, `{first}`, is not on the PATH. Install it, or change `reader.command`."
        if recipient in CLIENTS and not shutil.which(program := CLIENTS[recipient].program):
            return f"The reader's program, `{program}`, is not on the PATH. Install it, or change `reader.use`."
        return ""
