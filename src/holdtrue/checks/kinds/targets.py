"""Make targets and just recipes."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from holdtrue.checks.checkout.manifests import Manifests
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, SILENT, CheckResult, Reference, StalePath
from holdtrue.english.assertions import NOT_A_TARGET

_OPTION = r" +(?:-[Cf] +\S+|-j +\d+|-\S+|\w+=[^\s`]*)"
_COMMAND = re.compile(rf"(?<![\w./-])(make|just)(?:{_OPTION})*+((?: +\w(?:[\w./-]*\w)?+(?![=<{{*$]|[./-][<{{*$]))+)")
_INTRODUCED = re.compile(r"`(\w[\w-]*)` (make target|Makefile target|just recipe)\b")

_RULE = re.compile(r"^ *([^\s:#=][^:#=\n]*):(?!:*=)", re.M)
_VARIABLE = re.compile(r"\$[({][^\s]*[)}]")
_ASSIGNMENT = re.compile(r"^ *\w+ *[:+?]*=(.*)", re.M)
_RECIPE = re.compile(r"^(?:alias +([\w-]+) *:=|@?([\w-]+)(?: [^\n]*?)?:(?!=)|mod\?? +([\w-]+))", re.M)


def _make_targets(text: str) -> Iterator[str]:
    """The plain targets, and after a `?` each name that a pattern or a variable may also make one."""
    text = text.replace("\\\n", " ")
    targets = [target for rule in _RULE.findall(text) for target in rule.split()]
    for target in targets:
        pattern = _VARIABLE.sub("*", target).replace("%", "*")
        if pattern == target:
            yield target
        elif pattern != "*" or target == "%":
            yield f"?{pattern}"
    if any(map(_VARIABLE.fullmatch, targets)) or "$(eval" in text:
        yield from (f"?{word}" for values in _ASSIGNMENT.findall(text) for word in re.findall(r"[\w./-]+", values))


def _recipes(text: str) -> Iterator[str]:
    return ("".join(groups) for groups in _RECIPE.findall(re.sub(r"(?m)^(?:export )?[\w-]+ *:=.*", "", text)))


_TARGETS = {
    "make": Manifests("make targets", dict.fromkeys(("[Mm]akefile", "GNUmakefile", "*.mk"), _make_targets)),
    "just": Manifests("just recipes", dict.fromkeys(("[Jj]ustfile", ".[Jj]ustfile", "*.just"), _recipes)),
}


def find(claim: CodeClaim) -> Iterator[Reference]:
    for match in _COMMAND.finditer(claim.text):
        words = list(re.finditer(r"\S+", match[2]))
        opens_the_text = claim.start + match.start() == 0
        if words[0][0] in NOT_A_TARGET or not (claim.is_command(match.start()) or opens_the_text or "-" in words[0][0]):
            continue
        several = match[1] == "make" and claim.quoted(match.start())  # after a recipe come its arguments
        for word in words if several else words[:1]:
            yield Reference("target", word[0], match[1], match.start(2) + word.start())
    for match in _INTRODUCED.finditer(claim.text):
        yield Reference("target", match[1], match[2][:4].lower(), match.start(1))


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is the program."""
    name, targets = reference.name, _TARGETS[reference.detail]
    declared = targets.names(repo)
    if name in declared:
        return HELD
    if any(target.startswith("?") and fnmatchcase(name, target[1:]) for target in declared):
        return SILENT
    return targets.loss(repo, StalePath(name, "target", "removed"), lambda names: name in names)
