"""The package manager, which a lock file or `packageManager` gives away."""

import re
from collections.abc import Iterator

from holdtrue.checks.checkout.manifests import Manifests, from_json
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, SILENT, CheckResult, Reference, StalePath, gone
from holdtrue.checks.paths import is_incidental

# Rivals, each with its lock files. A manager has been replaced only when a rival is in its place.
_FAMILIES = (
    {
        "npm": ("package-lock.json", "npm-shrinkwrap.json"),
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
    },
    {"poetry": ("poetry.lock",), "uv": ("uv.lock",), "pdm": ("pdm.lock",), "pipenv": ("Pipfile.lock",)},
)
_NAMES = "|".join(name for family in _FAMILIES for name in family)
# Installing a named package (`npm install x`) and `npm run` work whatever the project uses, so they claim nothing.
_MENTION = re.compile(
    rf"\b(?:uses?|using|prefer|manager(?: is|:)|(?:dependencies|deps|packages|install|managed) (?:with|by))"
    rf" `?({_NAMES})(?:`| (?:for|as|to|in|here|only|everywhere|workspaces|and|instead)\b|\W*$|,|  )"
    rf"|(?<![\w./-])({_NAMES})(?: (?:install|ci|sync|lock)\b(?! +(?:-g|--global|--save|-D))"
    rf"|`? is (?:the|our) package manager)|\b(poetry|pipenv|pdm) run\b",
    re.I,
)
_FIELD = Manifests(
    "package managers",
    {"package.json": lambda text: [value.partition("@")[0] for value in from_json(text, "packageManager")]},
)


def find(claim: CodeClaim) -> Iterator[Reference]:
    for match in _MENTION.finditer(claim.text):
        group = match.lastindex or 0
        rest = claim.text[match.end() : match.end() + 20].split()
        names_a_package = group == 2 and rest and claim.quoted(match.end()) and rest[0][0] not in "`-&#"
        if not names_a_package:
            yield Reference("package_manager", match[group].lower(), at=match.start(group))


def check(repo: Repository, reference: Reference) -> CheckResult:
    name = reference.name
    family = next(family for family in _FAMILIES if name in family)
    declared = _FIELD.names(repo)
    in_use = [manager for manager, locks in family.items() if manager in declared or _has_lock(repo, locks)]
    if name in in_use:
        return HELD
    if not in_use:
        return SILENT
    stale = StalePath(name, "package_manager", "replaced", successor=in_use[0])
    for lock in family[name]:
        for former in repo.history.deleted(lock):
            if not is_incidental(former.path):
                repo.tree.confirm_loss(former.path)
                return gone(stale, f"{former.path} was removed", former.commit)
    return _FIELD.loss(repo, stale, lambda names: name in names)


def _has_lock(repo: Repository, locks: tuple[str, ...]) -> bool:
    paths = (path for lock in locks for path in (lock, *repo.tree.ending_with(lock)))
    return any(repo.tree.has(path) and not is_incidental(path) for path in paths)
