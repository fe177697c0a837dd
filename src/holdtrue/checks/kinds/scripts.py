"""Package scripts: `npm run build`, `yarn test`, `uv run serve`."""

import re
from collections.abc import Iterator

from holdtrue.checks.checkout.manifests import Manifests, from_json, from_toml
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, SILENT, CheckResult, Reference, StalePath

_PYTHON_TABLES = (
    *("project.scripts", "project.gui-scripts", "tool.poetry.scripts", "tool.pdm.scripts", "tool.poe.tasks"),
    *("tool.hatch.envs.*.scripts", "tool.taskipy.tasks"),
)
_SCRIPTS = {
    "node": Manifests("node scripts", {"package.json": lambda text: from_json(text, "scripts")}),
    "python": Manifests("python scripts", {"pyproject.toml": lambda text: from_toml(text, *_PYTHON_TABLES)}),
}
_OPTIONS = r"(?: +(?:(?:--filter|-F|--prefix|-C|--cwd|--workspace|workspace|-w|--with|--group|--extra) +\S+|-\S+))*+"
_NAME = r" +(\w(?:[\w:.-]*\w)?)(?![\w:.-]*[/<{*$])"
_NODE = re.compile(rf"(?<![\w./-])(npm|pnpm|yarn|bun){_OPTIONS}( +run(?:-script)?\b{_OPTIONS})?+{_NAME}")
_PYTHON = re.compile(rf"\b(?:uv|poetry|pdm|hatch) run{_OPTIONS}{_NAME}")
_INTRODUCED = re.compile(r"`(\w[\w:-]*)` (?:npm |package )?script\b")
# Without `run`, npm knows only these scripts; the others take any that is not a command of their own.
_NPM_SHORT = frozenset(("test", "start", "stop", "restart"))
_COMMANDS = frozenset(
    """add audit cache ci config create dedupe dlx exec i info init install link list login ls outdated pack patch
    prune publish rebuild remove rm set store uninstall unlink up update upgrade version why workspaces x
    """.split()  # noqa: SIM905
)


def find(claim: CodeClaim) -> Iterator[Reference]:
    for match in _NODE.finditer(claim.text):
        tool, run, name = match.groups()
        short = name in _NPM_SHORT if tool == "npm" else tool != "bun" and name not in _COMMANDS
        if run or (short and (name in _NPM_SHORT or claim.is_command(match.start()))):
            yield Reference("script", name, "node" if tool == "npm" else "node or program", match.start(3))
    for match in _PYTHON.finditer(claim.text):
        yield Reference("script", match[1], "python or program", match.start(1))
    for match in _INTRODUCED.finditer(claim.text):
        yield Reference("script", match[1], "node or file", match.start(1))


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is whose script it is, and what else the same words could run."""
    name, (ecosystem, _, otherwise) = reference.name, reference.detail.partition(" or ")
    scripts = _SCRIPTS[ecosystem]
    if name in scripts.names(repo):
        return HELD
    if otherwise == "program" and _is_a_program(repo, name):
        return SILENT
    if otherwise == "file" and any(f"/{name}." in f"/{path}." for path in repo.tree.files()):
        return SILENT
    return scripts.loss(repo, StalePath(name, "script", "removed"), lambda names: name in names)


def _is_a_program(repo: Repository, name: str) -> bool:
    from holdtrue.checks.kinds.dependencies import DEPENDENCIES

    return name in DEPENDENCIES.names(repo) or repo.tree.has(f"node_modules/.bin/{name}")
