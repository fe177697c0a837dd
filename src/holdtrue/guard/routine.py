"""The calls that an agent makes all day, whatever the task. They seldom deserve a reminder, and mend nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.guard.call import Call


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that show, search or shuffle files and text. The files that they write are matched as edits.
_TEXT_TOOLS = _names(
    """ls tree cat tac bat less more head tail nl cut sort uniq wc diff cmp comm strings xxd od file stat du df
    grep rg ag ack find fd sed awk jq yq tr tee xargs column paste echo printf pwd cd pushd popd which type command
    whoami id date uname hostname env printenv export set true false test [ sleep ps basename dirname realpath
    readlink md5sum sha256sum shasum mkdir mktemp touch cp mv ln"""
)
# Subcommands and flags that only report, in any program.
_REPORTS = _names(
    """status list ls ps show get describe info log logs diff version help blame grep rev-parse ls-files ls-tree
    shortlog reflog cat-file merge-base inspect view why outdated tree --help --version --list --dry-run"""
)
# Programs and subcommands that test, check or format. They run after every change.
_CHECKERS = _names(
    """pytest unittest tox jest vitest mocha rspec phpunit pest ctest ruff flake8 pylint mypy pyright black isort tsc
    eslint prettier biome rubocop phpstan psalm gofmt golangci-lint rustfmt clang-format shellcheck
    test lint check typecheck vet fmt format clippy validate"""
)


def only_looks(call: Call) -> bool:
    """Whether a call reads, lists or searches, or does no more than move text about."""
    if not call.program or call.program in _TEXT_TOOLS or call.action == "git add":
        return True
    return not _REPORTS.isdisjoint([*call.operands[:2], *call.flags])


def only_checks(call: Call) -> bool:
    """Whether a call runs tests, a linter or a formatter."""
    return not _CHECKERS.isdisjoint([call.program, *call.operands[:2]])
