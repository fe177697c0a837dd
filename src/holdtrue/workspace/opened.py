"""An open workspace, as the server and the operator's commands hold it."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from holdtrue.core import tiers
from holdtrue.core.session import Folder, explained
from holdtrue.core.store.settings import Settings
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import home_path
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import OPERATOR, Member, Members
from holdtrue.workspace.storage import revoked, schema
from holdtrue.workspace.storage.database import Database
from holdtrue.workspace.storage.ledger import Ledger
from holdtrue.workspace.storage.local_copy import LocalCopy
from holdtrue.workspace.uses import Uses


class Workspace:
    def __init__(self, database: str | None = None, home: Folder | None = None) -> None:
        """`database` is PostgreSQL's URL. Without one, the workspace is kept in the home."""
        self.home = Path(os.path.abspath(home or home_path()))
        self._url = database
        with explained():
            self.home.mkdir(0o700, parents=True, exist_ok=True)
            self.database: Database = schema.open_database(self.home, database)
        self.members = Members(self.database)
        self.ledger = Ledger(self.database)
        self.uses = Uses(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(HoldtrueError):
            self.uses.save()
            self.forgotten()  # the home's copy learns of this command's removals
        if "cache" in vars(self):
            self.cache.close()
            self.cache.ledger.database.close()
        self.database.close()

    @cached_property
    def cache(self) -> LocalCopy:
        """It has a connection of its own, so that checking a token never waits behind a write."""
        folder = self.home / "cache" / "workspaces" / schema.workspace_id(self.database)
        with explained():
            cache = LocalCopy(folder, Ledger(schema.open_database(self.home, self._url)))
            cache.start()
        return cache

    @cached_property
    def settings(self) -> Settings:
        """Those of the server's home, as they were when it started."""
        return Settings.load(self.cache.journal, Tree("private", self.home), None)

    def forgotten(self) -> set[tuple[str, str]]:
        """The removals that this home has seen and the database, once restored, has not."""
        with explained():
            return revoked.forgotten(self.database, self.home / revoked.FOLDER / schema.workspace_id(self.database))

    def session(self, member: Member = OPERATOR, surface: str = "cli") -> MemberSession:
        return MemberSession(self, member, surface)

    def warm_up(self) -> None:
        """Build the cache, load the models and embed what is new, so that no request has to."""
        session = self.session()
        with session.turn():
            tiers.catch_up(session)
            tiers.reranker(session)

    def keep_up(self) -> None:
        """Take in other processes' writes, so that a request after a quiet spell doesn't have to."""
        session = self.session()
        with suppress(HoldtrueError), session.turn():  # the next request will say what is wrong
            tiers.space(session)
        with suppress(HoldtrueError):
            self.uses.save()
