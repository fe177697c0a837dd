"""A laptop's connection to a workspace, and what it remembers of it from one sync to the next."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from holdtrue.core.store.kinds import is_note
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree, team_trees
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.sharing.workspace_wire import SERVICE, TOKEN_VARIABLE, SyncedFile, is_kept

STATE_FILE = ".workspace.json"  # in the team's folder
_PROBE_SECONDS = 5
_PATIENCE_SECONDS = 120
_TRY_AGAIN = "Nothing was lost. Check it, then run this again."


@dataclass(slots=True)
class WorkspaceState:
    url: str
    token_variable: str = TOKEN_VARIABLE
    cursor: str = ""
    files: dict[str, SyncedFile] = field(
        default_factory=dict
    )  # by name, the workspace's versions as last taken, less data
    rules: dict[str, Any] = field(default_factory=dict)  # the workspace's rulebook, as last taken
    mark: str = ""  # the journal has it too, unless one of them was restored from a backup

    @classmethod
    def of(cls, tree: Tree) -> Self | None:
        """None for a team that is not a workspace."""
        try:
            stored = json.loads((tree.root / STATE_FILE).read_bytes())
            # The first release kept only digests. A note's history is in the journal.
            earlier = ({"path": path, "digest": was} for path, was in stored.pop("agreed", {}).items())
            files = map(
                SyncedFile.from_json, stored.pop("files", (file for file in earlier if not is_note(file["path"])))
            )
            return cls(**stored, files={file.name: file for file in files})
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, AttributeError) as error:
            step = f"Delete it, and run `holdtrue team-sync URL --name {tree.root.name}`."
            raise HoldtrueError("unreadable", f"{tree.root / STATE_FILE} is damaged.", step) from error

    def dump(self) -> bytes:
        files = [file.to_json() for file in self.files.values()]
        return json.dumps({**asdict(replace(self, files={})), "files": files}).encode()

    def forget(self) -> None:
        """For when the files may be older than what this says of them. A purge is never forgotten."""
        self.cursor, self.rules, self.mark = "", {}, ""
        self.files = {name: file for name, file in self.files.items() if file.is_purge}


@dataclass(slots=True)
class Pulled:
    """The workspace as it is now."""

    files: dict[str, SyncedFile]  # by name; only those that changed since the cursor have their data
    cursor: str
    rewound: bool  # it was restored from a backup that is older than the cursor
    rules: dict[str, Any]
    size_limit: int
    member: str
    takes_projects: bool  # whether this token may say which keys mean one project


def erase_names(plan: Plan, id: str) -> None:
    """For a purge: a file is named after its title, and a rule has its memory's words."""
    for tree in team_trees(plan.home.root):
        with suppress(HoldtrueError):  # a sync will say that it is damaged
            if (state := WorkspaceState.of(tree)) and id in state.files:
                state.files[id] = replace(state.files[id], path="")
                state.rules.pop(id, None)
                plan.write(tree, STATE_FILE, state.dump())


def is_workspace(url: str) -> bool:
    """Ask without a token, since an https address may as well be a git host's."""
    if not url.lower().startswith(("http://", "https://")) or url.rstrip("/").endswith(".git"):
        return False
    import httpx2

    try:
        health = httpx2.get(f"{url.rstrip('/').removesuffix('/mcp')}/healthz", timeout=_PROBE_SECONDS).json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return False
    return isinstance(health, dict) and health.get("service") == SERVICE


class WorkspaceClient:
    def __init__(self, state: WorkspaceState) -> None:
        self._state = state
        self._token = os.environ.get(state.token_variable, "").strip()
        if not (self._token.isascii() and self._token.isprintable() and self._token):
            cause = f"{state.url} is a workspace, and {state.token_variable} holds no token for it."
            raise HoldtrueError("no_token", cause, "Make one on its Connect page, and set the variable to it.")

    def pull(self, *, anew: bool = False) -> Pulled:
        """What changed since the last pull or, with `anew`, everything."""
        page = self._ask("GET", params={"cursor": self._state.cursor, "anew": "yes" * anew})
        if "removed" not in page:
            raise StoreError("older_workspace", f"{self._state.url} runs an older Holdtrue.", "Have it upgraded.")
        files, rewound = dict(self._state.files), False
        while True:
            files, rewound = {} if page["anew"] else files, rewound or page["rewound"]
            for file in map(SyncedFile.from_json, (*page["files"], *page["removed"])):
                if file.is_removal or (file.data is not None and is_kept(file.path)):
                    files[file.name] = file
            if not page["more"]:
                about = (page[key] for key in ("rules", "size_limit", "member", "takes_projects"))
                return Pulled(files, page["cursor"], rewound, *about)
            page = self._ask("GET", params={"cursor": page["cursor"]})

    def push(self, files: list[SyncedFile]) -> list[dict[str, str]]:
        """The name, path, cause and remedy of each file that was refused. Unless there is none, nothing was taken."""
        return list(self._ask("POST", json={"files": [file.to_json() for file in files]})["refused"])

    def _ask(self, method: str, **content: Any) -> Any:
        import httpx2

        url, headers = self._state.url, {"authorization": f"Bearer {self._token}"}
        try:
            response = httpx2.request(method, f"{url}/sync", headers=headers, timeout=_PATIENCE_SECONDS, **content)
            answer = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            cause = f"{url} can't be reached, or did not answer as a workspace: {error}"
            raise StoreError("remote_unreachable", cause, _TRY_AGAIN) from None
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            cause = f"{url} refused the token in {self._state.token_variable}: it is wrong, expired or removed."
            raise StoreError("bad_token", cause, "Make a new one on its Connect page.")
        if response.is_success:
            return answer
        match answer:
            case {"error": {"code": str(code), "cause": str(cause), "next_step": str(step)}}:
                raise StoreError(code, cause, step)
        raise StoreError("remote_unreachable", f"{url} answered with the status {response.status_code}.", _TRY_AGAIN)


def size_of(file: SyncedFile) -> int:
    """At most how much of a request it takes."""
    return len(json.dumps([file.to_json()])) + len('{"files": }')


def batches(files: Iterable[SyncedFile], limit: int) -> list[list[SyncedFile]]:
    """The files in requests of at most `limit` bytes. Those that bear the workspace's seal go first, by themselves."""
    requests: list[list[SyncedFile]] = []
    room = 0
    for file in sorted(files, key=lambda file: not file.seal):
        if size_of(file) > room or bool(file.seal) != bool(requests[-1][-1].seal):
            requests.append([])
            room = limit
        requests[-1].append(file)
        room -= size_of(file)
    return requests
