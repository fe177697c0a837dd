"""The kinds of reference. Each is a module with `find` and `check`, listed here under the name it gives them."""

from collections.abc import Iterator
from typing import Protocol

from holdtrue.codecheck.claims import Claim
from holdtrue.codecheck.findings import Finding, Reference
from holdtrue.codecheck.kinds import dependencies, environment, files, managers, runtimes, scripts, symbols, targets
from holdtrue.codecheck.repository import Repository


class Kind(Protocol):
    def find(self, claim: Claim) -> Iterator[Reference]:
        """The references in a claim, placed within it."""

    def check(self, repo: Repository, reference: Reference) -> Finding: ...


KINDS: dict[str, Kind] = {
    "file": files,
    "symbol": symbols,
    "script": scripts,
    "target": targets,
    "dependency": dependencies,
    "env": environment,
    "runtime": runtimes,
    "package_manager": managers,
}
