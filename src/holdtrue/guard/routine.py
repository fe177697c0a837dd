"""The calls that an agent makes all day, whatever the task. They seldom deserve a reminder, and mend nothing."""

from __future__ import annotations

from holdtrue.guard.programs import listed
from holdtrue.guard.script import Call

# Programs that show, search or shuffle files and text. The files that they write are matched as edits.
_TEXT_TOOLS = listed(
    """ls tree cat tac bat less more head tail nl cut sort uniq wc diff cmp comm strings xxd od file stat du df
    grep rg ag ack find fd sed awk jq yq tr tee xargs column paste echo printf pwd cd pushd popd which type command
    whoami id date uname hostname env printenv export set true false test [ sleep ps basename dirname realpath
    readlink md5sum sha256sum shasum mkdir mktemp touch cp mv ln"""
)
# Subcommands that only report, in any program.
_REPORTS = listed(
    """status list ls ps show get describe info log logs diff version help blame grep rev-parse ls-files ls-tree
    shortlog reflog cat-file merge-base inspect view why outdated tree check-ignore"""
)
_FETCH_WITH_GET = ("go", "dart", "flutter")
_REPORTING_FLAGS = listed("--help --list --dry-run")
_VERSION_FLAGS = ("--version", "-version", "-V", "-v")
# Programs and subcommands that test, check or format. They run after every change.
_CHECKERS = listed(
    """pytest unittest tox jest vitest mocha rspec phpunit pest ctest ruff flake8 pylint mypy pyright black isort tsc
    eslint prettier biome rubocop phpstan psalm gofmt golangci-lint rustfmt clang-format shellcheck checkstyle
    test lint check typecheck vet fmt format clippy validate"""
)


def only_looks(call: Call) -> bool:
    """Whether a call reads, lists or searches, or does no more than move text about."""
    if not call.program or call.program in _TEXT_TOOLS or call.action == "git add":
        return True
    if call.program in _FETCH_WITH_GET and "get" in call.operands[:2]:
        return False
    verbs = [operand.rpartition(":")[2] for operand in call.operands[:2]]  # db:migrate:status
    if any(verb in _REPORTS or verb.startswith(("show", "list", "describe-", "get-")) for verb in verbs):
        return True
    return not _REPORTING_FLAGS.isdisjoint(call.flags) or (call.words[-1] in _VERSION_FLAGS and not call.operands)


def only_reads_text(call: Call) -> bool:
    """Whether all that a call prints comes from files or their history, and so tells of nothing that just happened."""
    return not call.program or call.program in _TEXT_TOOLS or (call.program == "git" and only_looks(call))


def only_checks(call: Call) -> bool:
    """Whether a call runs tests, a linter or a formatter."""
    verbs = [operand for operand in call.operands[:2] if operand != "run"][:1]  # npm run lint
    return any(name in _CHECKERS or "lint" in name for name in (call.program, *verbs))
