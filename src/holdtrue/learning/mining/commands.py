"""What a shell command was for: to look around, to edit, or to do something that can fail or mend a failure."""

import re
from functools import cached_property
from itertools import takewhile

from holdtrue.clients.common.events import Ran
from holdtrue.guard import script
from holdtrue.guard.call import Call
from holdtrue.guard.output import looks_failed
from holdtrue.guard.routine import only_checks, only_looks


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Their failure is an answer, such as "no match", and their success mends nothing.
_VIEWERS = _names(
    """[ ack ag awk bat cat cd column cut date df diff dig du echo env false fd file find free grep head hostname id jq
    less locale ls lsof netstat nl nproc nslookup od pgrep ping popd printenv printf ps pushd pwd readlink realpath rg
    sed sleep sort ss stat tail test top tr tree true type uname uniq wait wc whereis which whoami xxd yq"""
)
# They ask a service or a tool how things stand. They can fail, but they mend nothing.
_PROBES = _names(
    "audit branch curl devices df doctor freeze images nc pg_isready ping plan showmigrations versions whoami"
)
# What follows these is a name, even if it is "test" or "log".
_TAKE_NAMES = _names("activate add chmod cp createdb dropdb export install ln mkdir mv rm source start touch up use")
# A task with one of these in its name prepares for a check, even if it is run by the checker: `npm run test:setup`.
_PREPARES = re.compile(r"(?:^|[-:_])(?:clea[rn]|init|install|prepare|purge|reset|seed|setup)(?:$|[-:_])")
_ASKS = re.compile(r"(?i)^\S+ -(?:[vhi]|version)$|\s-[ce] +[\"']?(?:select|show|\\+[dl]|import|print)")
# They change the code, as an edit does.
_FORMATS = _names("apply_patch autopep8 black fmt format gofmt goimports isort patch prettier rustfmt")
_GIT_ROUTINE = _names(
    "add apply checkout cherry-pick commit merge mv pull push rebase reset restore revert rm stash switch"
)
_REWRITES = _names("--fix --write --in-place --autocorrect")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]{1,19}")
_ASSIGNMENT = re.compile(r"(?:^|[\s;&])([A-Z][A-Z\d_]*=(?:\"[^\"]*\"|'[^']*'|\S*))")
_TRIMS_ITS_OUTPUT = re.compile(r"(?:\s+2>&1|\s+2>/dev/null|\s*\|\s*(?:tail|head|tee|cat|grep)\b[^|;&]*)+\s*$")
_SAYS_IT_PASSED = re.compile(r"(?i)\b(?:pass(?:ed|ing)?|ok|succe\w+|done|finished|built|complete[d]?)\b|[✓✔]")
_COUNTS_FAILURES = re.compile(r"\b[1-9]\d* (?:fail|error)")
_DOES_NO_WORK = _names("--version --help --collect-only --co --listTests --no-run")
_LONGEST = 2_000  # characters; a longer one is a script written for the occasion


class Command:
    def __init__(self, line: str) -> None:
        self.line = line
        self.shown = _TRIMS_ITS_OUTPUT.sub("", line[:_LONGEST]).strip()

    @cached_property
    def _calls(self) -> list[Call]:
        try:
            return script.calls(self.line, "/") if len(self.line) <= _LONGEST else []
        except RecursionError:
            return []

    @cached_property
    def _working(self) -> list[list[Call]]:
        """Each simple command that does some work, as its wrappers and then what they wrap."""
        layers: dict[int, list[Call]] = {}
        for call in self._calls:
            layers.setdefault(id(call.command), []).append(call)
        found = [calls for calls in layers.values() if not calls[0].command.feeder or calls[0].program == "xargs"]
        return [calls for calls in found if calls[-1].program and calls[-1].program not in _VIEWERS]

    @property
    def target(self) -> Call | None:
        """The call that the whole line leads up to."""
        return self._working[-1][-1] if self._working else None

    def has_failed(self, ran: Ran) -> bool:
        return bool(ran.status) or (
            self._hides_its_status and bool(looks_failed(ran.output) or _COUNTS_FAILURES.search(ran.output))
        )

    def proves_a_pass(self, ran: Ran) -> bool:
        """Not if it only asked for help or a version, or if its status is hidden and its output doesn't say so."""
        if ran.status != 0 or self.has_failed(ran) or not self.target or only_looks(self.target):
            return False
        if not _DOES_NO_WORK.isdisjoint(self.target.flags):
            return False
        return not (self._hides_its_status and ran.output) or bool(_SAYS_IT_PASSED.search(ran.output))

    @property
    def _hides_its_status(self) -> bool:
        """Whether the line's exit status is another call's, as in `make | tail` or `make || true`."""
        return self.target is not None and self._calls[-1] is not self.target

    @property
    def name(self) -> str:
        """Its program and subcommands, as in `gh pr view`."""
        call = self.target
        return " ".join((call.program, *takewhile(_SUBCOMMAND.fullmatch, call.operands[:2]))) if call else ""

    @property
    def preparation(self) -> frozenset[str]:
        """What stands before the target: variables, wrappers and other calls."""
        if not self._working:
            return frozenset()
        *earlier, last = self._working
        wrappers = (call.action for call in last[:-1] if call.program not in ("env", "time", "timeout"))
        return frozenset((*_ASSIGNMENT.findall(self.line), *wrappers, *(_gist(calls[-1]) for calls in earlier)))

    @property
    def folders(self) -> set[str]:
        """The subfolders that it changes to."""
        changes = (" ".join(call.words) for call in self._calls if call.program == "cd")
        return {change for change in changes if re.match(r"cd (?:\./)?\w", change)}

    @property
    def edits(self) -> bool:
        return len(self.line) > _LONGEST or "<<" in self.line or any(map(_edits, self._calls))

    @property
    def prepares(self) -> bool:
        return self.target is not None and _prepares(self.target)

    @property
    def only_builds(self) -> bool:
        """A plain build may mend a failure, but beside another remedy it was only a way to try that one out."""
        return bool(self._working) and all(calls[-1].operands[-1:] == ["build"] for calls in self._working)

    @property
    def effect(self) -> str:
        """What it changes outside the code, the same however it is spelt, or "" if nothing."""
        acting = [] if _ASKS.search(self.shown) else [c[-1] for c in self._working if not _only_inspects(c[-1])]
        exported = _ASSIGNMENT.findall(self.line) if self.line.startswith("export ") else []
        return " && ".join(exported or map(_gist, acting))


def _prepares(call: Call) -> bool:
    return any(_PREPARES.search(word) for word in call.operands[:2] if "." not in word and "/" not in word)


def _only_inspects(call: Call) -> bool:
    names = [call.program, *(word.partition(":")[0] for word in call.operands[:2])]  # `test:api` is a test
    if _TAKE_NAMES.intersection(names[:2]) or call.action == "go get":
        return False
    return only_looks(call) or (only_checks(Call(names)) and not _prepares(call)) or bool(_PROBES.intersection(names))


def _edits(call: Call) -> bool:
    writes = any(
        ">" in operator and not re.fullmatch(r"\d|/dev/.*|/tmp/.*", to) for operator, to in call.command.redirects
    )
    if call.program == "git":
        return call.action.removeprefix("git ") in _GIT_ROUTINE
    names = (call.program, *(word.rpartition(":")[2] for word in call.operands[:2]))
    rewrites = bool(_REWRITES & call.flags or _FORMATS.intersection(names) or "fix" in names[1:])
    return rewrites or (writes and call.program in _VIEWERS)


def _gist(call: Call) -> str:
    return re.sub(r"\b\d{3,}\b", "N", " ".join((call.program, *call.operands)))
