"""A laptop's connection to a workspace, and what it remembers of it from one sync to the next."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.text import digest
from holdtrue.sharing.workspace_wire import SERVICE, TOKEN_VARIABLE, File, is_kept
from holdtrue.store.trees import Tree

STATE_FILE = ".workspace.json"  # in the team's folder: were that deleted and this kept, we would push the deletion
AGREED, LATEST = "agreed", "latest"  # the two states of the workspace that a merge compares
_PROBE_SECONDS = 5
_PATIENCE_SECONDS = 120
_JSON_PER_FILE = 200  # bytes that a pushed file takes besides its path and data


@dataclass(slots=True)
class State:
    url: str
    token_variable: str = TOKEN_VARIABLE
    cursor: str = ""
    agreed: dict[str, str] = field(default_factory=dict)  # the digest of each file as both sides last had it
    rules: dict[str, Any] = field(default_factory=dict)  # the workspace's rulebook, as last taken

    @classmethod
    def of(cls, tree: Tree) -> Self | None:
        """None for a team that is not a workspace."""
        try:
            return cls(**json.loads((tree.root / STATE_FILE).read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            step = f"Delete it, and run `holdtrue team-sync URL --name {tree.root.name}`."
            raise HoldtrueError("unreadable", f"{tree.root / STATE_FILE} is damaged.", step) from error

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode()


@dataclass(slots=True)
class Pulled:
    """The workspace's files, in the form that `merge.compare` asks a repository for."""

    tree: Tree
    agreed: dict[str, str]
    latest: dict[str, str]
    cursor: str
    rules: dict[str, Any] = field(default_factory=dict)
    size_limit: int = 0
    contents: dict[str, bytes] = field(default_factory=dict)  # of what changed, by digest

    def listing(self, commit: str) -> dict[str, str]:
        return self.latest if commit == LATEST else self.agreed

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """What was agreed is known only while our file still has it. Of the rest, a merge asks only what equals it."""
        paths = {blob: path for path, blob in self.agreed.items()}
        return {blob: self.contents.get(blob) or self._ours(paths.get(blob, ""), blob) for blob in blobs if blob}

    def _ours(self, path: str, blob: str) -> bytes:
        file = self.tree.root / path
        return data if file.is_file() and digest(data := file.read_bytes()) == blob else b""

    def blob_of(self, data: bytes) -> str:
        return digest(data)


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


class Link:
    def __init__(self, tree: Tree, state: State) -> None:
        self._tree = tree
        self._state = state
        self._token = os.environ.get(state.token_variable, "").strip()
        if not (self._token.isascii() and self._token.isprintable() and self._token):
            cause = f"{state.url} is a workspace, and {state.token_variable} holds no token for it."
            raise HoldtrueError("no_token", cause, "Set it to the token that an admin gave you.")

    def pull(self) -> Pulled:
        pulled, more = Pulled(self._tree, self._state.agreed, dict(self._state.agreed), self._state.cursor), True
        while more:
            page = self._ask("GET", params={"cursor": pulled.cursor})
            if page["anew"]:
                pulled.latest = {}
            if page["rewound"]:  # what the workspace lost is sent again, and not deleted here
                pulled.agreed = {}
            for file in map(File.from_json, page["files"]):
                if file.data is None:
                    pulled.latest.pop(file.path, None)
                elif is_kept(file.path):
                    pulled.latest[file.path] = digest(file.data)
                    pulled.contents[pulled.latest[file.path]] = file.data
            pulled.cursor, pulled.rules, pulled.size_limit = page["cursor"], page["rules"], page["size_limit"]
            more = page["more"]
        return pulled

    def push(self, files: list[File]) -> list[dict[str, str]]:
        """The path, cause and remedy of each file that was refused. Unless there is none, nothing was taken."""
        return list(self._ask("POST", json={"files": [file.to_json() for file in files]})["refused"])

    def _ask(self, method: str, **content: Any) -> Any:
        import httpx2

        url, headers = self._state.url, {"authorization": f"Bearer {self._token}"}
        try:
            response = httpx2.request(method, f"{url}/sync", headers=headers, timeout=_PATIENCE_SECONDS, **content)
            answer = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            cause = f"{url} can't be reached, or did not answer as a workspace: {error}"
            raise StoreError("remote_unreachable", cause, "Nothing was lost. Check it, then run this again.") from None
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            cause = f"{url} refused the token in {self._state.token_variable}: it is wrong, expired or removed."
            raise StoreError("bad_token", cause, "Ask an admin for a new one.")
        if not response.is_success:
            raise _refusal(answer, f"{url} answered with the status {response.status_code}.")
        return answer


def size_of(file: File) -> int:
    """At most how much of a request it takes."""
    return _JSON_PER_FILE + len(json.dumps(file.path)) + len(file.data or b"") * 4 // 3


def batches(changes: Mapping[str, bytes | None], agreed: Mapping[str, str], limit: int) -> Iterator[list[File]]:
    """Changes in requests of at most `limit` bytes. Deletions go first, since a renamed note keeps its id."""
    batch: list[File] = []
    size = 0
    for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
        file = File(path, data, agreed.get(path, ""))
        if batch and size + size_of(file) > limit:
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += size_of(file)
    if batch:
        yield batch


def _refusal(answer: Any, otherwise: str) -> StoreError:
    match answer:
        case {"error": {"code": str(code), "cause": str(cause), "next_step": str(step)}}:
            return StoreError(code, cause, step)
    return StoreError("remote_unreachable", otherwise, "Nothing was lost. Check it, then run this again.")
