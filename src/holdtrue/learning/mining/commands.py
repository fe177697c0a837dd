"""What a shell command was for, why it failed, and whether a later one tries it again."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile

from holdtrue.clients.common.events import Ran
from holdtrue.core.index.search import is_slip
from holdtrue.core.index.terms import terms
from holdtrue.guard import script
from holdtrue.guard.output import looks_failed, telling_lines
from holdtrue.guard.routine import only_checks, only_looks
from holdtrue.guard.script import Call
from holdtrue.model.text import shorten

_A_PLACE = re.compile(r"/|::|\.\w{1,4}$|^\.$")
_NAMES_A_SOURCE = re.compile(r"\w\.[a-z]{1,4}(?:[:(]|$)", re.M)

_LONGEST_LINE, _MOST_WORDS, _FEWEST_IN_COMMON, _FEWEST_ALONE = 160, 12, 4, 3
# Words that differ from one run to the next: paths, places in a file, times, hashes, and what was redacted.
_VARIES = re.compile(r"[\\/]|\.\w{1,4}[:(]\d|\d\d:\d\d|\d{4}-\d\d|\b(?=[a-f]*\d)[\da-f]{7,}\b|0x[\da-f]|\[REDACTED")
_LABEL = re.compile(r"(?i)^(?:(?:fatal )?error:|fatal:|\[error]) (?=\S+ \S+ \S)")  # of no help, where enough follows it
# A line that names a failing test, or has only these words, says that something failed and not why.
_NAMES_A_TEST = re.compile(r"\W*FAIL(?:ED)?:? \S+(?: \(\S+\))?$")
_OF_ANY_FAILURE = "build code command elifecycle err error exception exit fail failure fatal npm status test went wrong"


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


def is_a_retry(failed: Call, output: str, now: Call) -> bool:
    """`output` is what the call that failed printed."""
    if now.words[-len(failed.words) :] == failed.words and len(failed.words) > 1:  # inside a wrapper
        return True
    if now.program != failed.program:
        return _stands_in(failed, output, now)
    added, dropped = _certain(now) - set(failed.operands), _certain(failed) - set(now.operands)
    if added | dropped == {"run"} and now.operands and failed.operands:  # `npm run test` is `npm test`
        return True
    if not only_checks(failed):
        return not (added or dropped)

    # Checking more places proves as much, and so does checking only those that failed.
    wider = {place for place in added if any(before.startswith(place) for before in dropped)}
    named = {place for place in added if _A_PLACE.search(place) and place in output}
    return all(map(_A_PLACE.search, dropped)) and added == wider | named


def is_a_part(failed: Call, output: str, now: Call) -> bool:
    """Whether a call does some of the work of one that failed as a whole, and not in a file of its own."""
    work = {word for word in _certain(failed) if not _A_PLACE.search(word)}
    is_the_same_work = now.program == failed.program and work <= set(now.operands) and (work or only_checks(failed))
    return bool(is_the_same_work) and not _NAMES_A_SOURCE.search(output)


def flags(call: Call) -> set[str]:
    """With those that it passes on after `--`, and the `clean` of a build tool, which acts as one."""
    return call.flags | {word.partition("=")[0] for word in call.operands if word.startswith("-") or word == "clean"}


def _certain(call: Call) -> set[str]:
    """The operands that are no flag, and no flag's value."""
    before = ["", *call.operands]
    return {
        word
        for at, word in enumerate(call.operands)
        if at not in call.loose and word.partition("=")[0] not in flags(call) and not before[at].startswith("-")
    }


def _stands_in(failed: Call, output: str, now: Call) -> bool:
    """Another program does the same work, where the first is missing or the error names the second."""
    same_work = bool(failed.operands) and now.operands[-len(failed.operands) :] == failed.operands
    signs = (
        rf"\b{re.escape(now.program)}\b|not found: {re.escape(failed.program)}|{re.escape(failed.program)}: .*not found"
    )
    was_mistyped = sorted(failed.program) == sorted(now.program) or is_slip(failed.program, now.program)
    return same_work and not was_mistyped and bool(re.search(signs, output))


def error_line(output: str) -> str:
    """The line that says most of what went wrong, from its first word that is no path or time."""
    telling = telling_lines(output)
    following = output.partition(telling[0])[2].splitlines()[:6] if telling else []
    line = next(filter(_says_why, (*telling, *following)), telling[0] if telling else "")
    words = line.strip().removeprefix("E ").split()
    start = next((at for at, word in enumerate(words) if not _VARIES.search(word)), 0)
    return shorten(" ".join(words[start:]), _LONGEST_LINE).rstrip(".")


def _says_why(line: str) -> bool:
    words = {term for term in terms(line) if not term.isdigit()}
    return bool(words.difference(terms(_OF_ANY_FAILURE))) and not _NAMES_A_TEST.match(line)


def lasting_part(line: str) -> str:
    """The run of words without a path or a time that best names the error."""
    runs: list[list[str]] = [[]]
    for word in line.removesuffix("…").split():
        if _VARIES.search(word):
            runs.append([])
        else:
            runs[-1].append(word)
        if word.endswith(".") and len(runs[-1]) >= _FEWEST_IN_COMMON:  # what follows is advice
            runs.append([])
    best = max(runs, key=lambda run: (len(run) > 2 and looks_failed(" ".join(run)), len(run)))
    is_too_little = len(best) < _FEWEST_ALONE and not looks_failed(" ".join(best))
    if is_too_little or not terms(" ".join(best)):  # "env file" and "to be" would be found in other output
        best = line.removesuffix("…").split()
    return _LABEL.sub("", " ".join(best[:_MOST_WORDS]).strip(" .,:;"))


def in_common(errors: Sequence[str]) -> list[str]:
    """The same errors, fewer of them: two that differ only in a name become the words that they share."""
    kept: list[list[str]] = []
    for words in map(str.split, errors):
        for at, other in enumerate(kept):
            start, _, size = SequenceMatcher(None, other, words, autojunk=False).find_longest_match()
            if size >= min(_FEWEST_IN_COMMON, len(other), len(words)):
                kept[at] = other[start : start + size]
                break
        else:
            kept.append(words)
    return [" ".join(words) for words in kept]
