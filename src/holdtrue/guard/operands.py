"""The files that a call reads and writes, as far as its words say."""

import os
import re
from collections.abc import Callable, Iterable

from holdtrue.guard import patches, programs
from holdtrue.guard.access import MOST_MATCHES, READ, WRITE, Access, expand, search
from holdtrue.guard.globs import alternatives, has_wildcard
from holdtrue.guard.programs import listed
from holdtrue.guard.script import Call, calls, fed, inline_code, resolve
from holdtrue.model.checkout import locate
from holdtrue.model.home import home_path

# Each operand is a file that is shown or loaded, whether or not it exists yet.
_READERS = listed("cat tac bat less more head tail nl cut sort uniq wc diff cmp strings xxd od base64 source .")
# Each operand is changed in place.
_WRITERS = listed("tee touch truncate mkdir rmdir unlink shred sponge gzip gunzip")
_EDITORS = listed("vi vim nvim nano ed")
_FORMATTERS = listed("black isort rustfmt")
# The same, and for a folder all that is in it.
_REMOVERS = listed("rm rimraf trash")
_OWNERS = listed("chmod chown chgrp")
# Their operands are words or names, and no file's content is seen.
_BLIND = listed("echo printf ls tree stat file test [ du cd pushd which type realpath readlink dirname basename export")
# They rewrite their operands only when told to.
_IN_PLACE_FLAGS = listed("--write --fix --in-place")
_ONLY_CHECKING = listed("--check --diff")
# Git's subcommands that show a file's content.
_GIT_READERS = listed("show diff blame annotate cat-file")
# The arguments with which git lists files.
_CHANGED = ("diff", "--name-only", "--no-renames", "--relative")
_UNTRACKED = ("ls-files", "--others", "--exclude-standard")
_UNTRACKED_OR_IGNORED = ("ls-files", "--others", "--directory")
# In code given on the command line: its strings, and the calls that would change a file.
_STRING = r"""(?<=["'])[^"'\s]{1,300}(?=["'])"""
_CHANGES_FILES = r"""["'][wa]b?\+?["']|(?<!out\.)(?<!err\.)write|unlink|remove|rmtree|rmSync|rename|truncate"""
_CHANGES_TABLES = r"(?i)\b(?:insert|update|delete|replace|drop|create|alter)\b"


def accesses(call: Call) -> list[Access]:
    found = [Access(WRITE if ">" in operator else READ, word) for operator, word in call.command.redirects]
    found += _SPECIAL.get(call.program, _ordinary)(call)
    named = (access for access in found if access.path and "\n" not in access.path)
    return [access.at(path, call.program) for access in named for path in expand(access.path, call.folder)]


def _each(kind: str, words: Iterable[str], deep: bool = False) -> list[Access]:
    return [Access(kind, word, deep) for word in words]


def _left_out(call: Call) -> list[str]:
    """What a call is told to leave alone, as in `--exclude .env` and `--exclude={.env,.git}`."""
    unparsed = [word for flag, word in zip(call.words, call.words[1:], strict=False) if flag in programs.EXCLUDING]
    given = dict.fromkeys([*call.given(*programs.EXCLUDING), *unparsed])
    return [pattern for word in given for pattern in alternatives(word)]


def _left_out_of_a_copy(call: Call) -> list[str]:
    """The same, with rsync's and tar's other ways to say so. An `--include` may bring back what was left out."""
    lists = [patches.text_of(resolve(file, call.folder)) for file in call.given("--exclude-from")]
    filters = call.given("--filter", "-f") if call.program == "rsync" else []
    excluded = [*_left_out(call), *(line for text in lists for line in text.splitlines() if line.strip("/. "))]
    excluded += [rule[2:] for rule in filters if rule.startswith("- ")]
    if included := [*call.given("--include"), *(rule[2:] for rule in filters if rule.startswith("+ "))]:
        return [word for word in excluded if word not in included and not has_wildcard(" ".join([word, *included]))]
    return excluded


def _ordinary(call: Call) -> list[Access]:
    program, operands = call.program, call.operands
    if program in _REMOVERS or program in _OWNERS:
        return _each(WRITE, operands, program in _REMOVERS or "--recursive" in call.flags)
    if program in _BLIND or program in (*programs.WRAPPERS, "eval") or call.action in programs.WRAPPERS:
        return []
    written = _each(WRITE, call.given("--output", "--output-document"))
    formats = (program in _FORMATTERS or call.words[:2] == ["ruff", "format"]) and not call.flags & _ONLY_CHECKING
    if program in _WRITERS or call.flags & _IN_PLACE_FLAGS or formats:
        return written + _each(WRITE, operands)
    if program in _EDITORS:
        return _each(READ, operands) + _each(WRITE, operands)
    if program in _READERS:
        return written + _each(READ, operands)
    # Any other program may read an argument that is a file, as in `curl -d @.env`.
    given = [*operands, *(value for _, value in call.values)]
    for word in _left_out(call):
        if word in given:
            given.remove(word)
    words = (word.rpartition("@")[2] for word in given)
    return written + _each(READ, [word for word in words if os.path.isfile(resolve(word, call.folder))])


def _copy(call: Call) -> list[Access]:
    sources, targets = call.operands, call.given("--target-directory")
    into_folder = bool(targets) or len(sources) > 2
    if not targets:
        sources, targets = sources[:-1], sources[-1:]
    skip = _left_out_of_a_copy(call) if call.program == "rsync" else []
    found = [Access(READ, source, call.program != "mv", skip=skip) for source in sources]
    if call.program == "mv":
        found += _each(WRITE, sources, deep=True)
    for target in targets:
        if not (into_folder or target.endswith("/") or os.path.isdir(resolve(target, call.folder))):
            found.append(Access(WRITE, target))
            continue
        for source in sources:
            name = os.path.basename(source if call.program == "rsync" else source.rstrip("/"))
            found.append(Access(WRITE, os.path.join(target, name), os.path.isdir(resolve(source, call.folder))))
    return found


def _after_pattern(call: Call, *flags: str) -> list[str]:
    """The files of a program whose first operand is a pattern or a script, unless one of `flags` gave that."""
    return call.operands if call.flags.intersection(flags) else call.operands[1:]


def _search(call: Call) -> list[Access]:
    deep = "--recursive" in call.flags
    paths = _after_pattern(call, "--regexp", "--file") or (["."] if deep else [])
    only, skip = call.given("--include"), [name for name in _left_out(call) if "/" not in name.rstrip("/")]
    return [Access(READ, path, deep, only, skip) for path in paths] + _each(READ, call.given("--file"))


def _ripgrep(call: Call) -> list[Access]:
    if "--files" in call.flags:  # it lists names
        return []
    is_fed = call.command.feeder or call.command.text or any("<" in operator for operator, _ in call.command.redirects)
    paths = _after_pattern(call, "--regexp", "--file") or ([] if is_fed else ["."])
    unrestricted = sum(word.count("u") for word in call.words if word[:1] == "-" and word[1:].isalpha())
    hidden = unrestricted >= (2 if call.program == "rg" else 1) or bool(call.flags & {"--hidden", "--unrestricted"})
    globs, types = call.given("--glob"), call.given("--type")
    starts = (start for path in paths for start in expand(path, call.folder))
    found = [access for start in starts for access in search(start, globs, types, hidden=hidden)]
    return found + _each(READ, call.given("--file"))


def _stream_editor(call: Call) -> list[Access]:
    files = _after_pattern(call, "--expression", "--file", "-f")
    if call.program == "sed" and call.operands[:1] == [""]:  # `sed -i '' SCRIPT`, as on macOS
        files = files[1:]
    in_place = "--in-place" in call.flags or "inplace" in call.given("-i")
    return _each(READ, files) + (_each(WRITE, files) if in_place else [])


def _interpreter(call: Call) -> list[Access]:
    if call.program in ("perl", "ruby") and "-i" in call.flags:
        return _each(READ, call.operands) + _each(WRITE, call.operands)
    if "-m" in call.flags:  # the module is a call of its own
        return []
    code = inline_code(call)
    strings = re.findall(_STRING, code)[:MOST_MATCHES] if code else []
    paths = [word for word in strings if "/" in word or "." in word or os.path.isfile(resolve(word, call.folder))]
    read = [path for path in paths if os.path.isfile(resolve(path, call.folder))]
    written = paths if code and re.search(_CHANGES_FILES, code) else []
    return _ordinary(call) + _each(READ, read) + _each(WRITE, written)


def _git(call: Call) -> list[Access]:
    subcommand, *paths = call.operands or [""]
    if subcommand in ("apply", "am"):
        return _patch(call)
    if subcommand == "mv":
        return _copy(Call(["mv", "--", *paths], call.folder))
    if subcommand in _GIT_READERS or (subcommand == "log" and call.flags & {"-p", "--patch"}):
        return _each(READ, [path.rpartition(":")[2] for path in paths])
    if subcommand == "stash" and "--" in call.words:
        return _each(WRITE, call.words[call.words.index("--") + 1 :], deep=True)
    if subcommand == "grep":
        named, everything = paths if "-e" in call.flags else paths[1:], call.flags & {"--no-index", "--untracked"}
        below = [Access(READ, path, True) if everything else _known_to_git(READ, path) for path in named or ["."]]
        return _each(READ, named) + below
    listings = _discarded_by(call)
    checkout = locate(call.folder, home_path()) if listings and subcommand != "clean" else None
    discarded = [_known_to_git(WRITE, checkout.root if checkout else ".", listing) for listing in listings]
    if subcommand == "checkout" and "--" not in call.words:  # what is not on disk is a branch
        paths = [path for path in paths if "." in path or os.path.exists(resolve(path, call.folder))]
    index_only = call.flags & {"--staged", "--dry-run"} and "--worktree" not in call.flags
    restores = subcommand in ("rm", "restore", "checkout", "clean") and not index_only
    return discarded + _each(WRITE, paths if restores else [], deep=True)


def _discarded_by(call: Call) -> list[tuple[str, ...]]:
    """How git lists what a call that names no path would take out of the working tree."""
    subcommand, *rest = call.operands or [""]
    resets = subcommand == "reset" and call.flags & {"--hard", "--merge"}
    if resets or (subcommand in ("checkout", "switch") and "--force" in call.flags):
        commits = ["HEAD", *(word for word in rest[:1] if not word.startswith("-"))]
        return [(*_CHANGED, commit) for commit in commits]
    if subcommand == "stash" and rest[:1] in ([], ["push"], ["save"]):
        ignored, untracked = call.flags & {"-a", "--all"}, call.flags & {"-u", "--include-untracked"}
        return [(*_CHANGED, "HEAD"), *([_UNTRACKED_OR_IGNORED] if ignored else [_UNTRACKED] if untracked else [])]
    if subcommand == "clean" and not rest and "--dry-run" not in call.flags:
        return [_UNTRACKED_OR_IGNORED if call.flags & {"-x", "-X"} else _UNTRACKED]
    return []


def _known_to_git(kind: str, folder: str, listing: tuple[str, ...] = ("ls-files",)) -> Access:
    access = Access(kind, folder)
    access.listing = listing
    return access


def _patch(call: Call) -> list[Access]:
    if call.flags & {"--check", "--dry-run", "--stat"} and "--apply" not in call.flags:
        return []
    feeder = call.command.feeder
    files = [*call.operands, *call.given("--input"), *(word for op, word in call.command.redirects if op == "<")]
    files += feeder.words[1:] if feeder and feeder.words[:1] == ["cat"] else []
    texts = [fed(call), *call.operands, *(patches.text_of(resolve(file, call.folder)) for file in files)]
    paths = [path for text in texts for path in patches.paths(text)]
    if call.program == "patch":
        paths += call.operands[:1] + call.given("--output")
    return _each(WRITE, [os.path.join(*call.given("--directory"), path) for path in paths])


def _find(call: Call) -> list[Access]:
    """What `find` finds is treated as its action, or the `xargs` after it, treats a file."""
    if "-delete" in call.words:
        return _found(call.words, [WRITE])
    runs = next((at for at, word in enumerate(call.words) if word.startswith(("-exec", "-ok"))), 0)
    return _found(call.words[:runs], _kinds(call.words[runs + 1 :], call.folder)) if runs else []


def _xargs(call: Call) -> list[Access]:
    lister = call.command.feeder.words if call.command.feeder else []
    if lister[:2] == ["git", "ls-files"]:
        lister = lister[1:]
    if lister[:1] not in (["find"], ["ls"], ["ls-files"]):
        return []
    starts = lister if lister[0] == "find" else [word for word in lister if not word.startswith("-")]
    return _found(starts, _kinds([*call.words, "{}"], call.folder))


def _kinds(words: list[str], folder: str) -> list[str]:
    """Whether a command reads or writes the `{}` among its words."""
    from shlex import join

    direct = (call for call in calls(join(words), folder) if call.program not in ("find", "xargs"))
    found = (access for call in direct for access in accesses(call))
    return sorted({access.kind for access in found if os.path.basename(access.path) == "{}"})


def _found(words: list[str], kinds: list[str]) -> list[Access]:
    end = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    negated = "!" in words or "-not" in words
    only = [] if negated else [words[at + 1] for at, word in enumerate(words[:-1]) if word in ("-name", "-iname")]
    pairs = zip(words, words[1:], words[2:], strict=False)
    skip = [] if "-o" in words else [name for word, test, name in pairs if word in ("!", "-not") and test == "-name"]
    return [Access(kind, start, True, only, skip) for kind in kinds for start in words[1:end] or ["."]]


def _archiver(call: Call) -> list[Access]:
    if call.program == "tar" and call.words[1:] and not call.words[1].startswith("-"):
        call = Call(["tar", f"-{call.words[1]}", *call.words[2:]], call.folder)
    if call.program == "unzip" or "--extract" in call.flags:
        return _each(WRITE, call.given("-d", "--directory"))
    archive = call.operands[:1] if call.program == "zip" else call.given("--file")
    paths, skip = call.operands, _left_out_of_a_copy(call)
    if call.program == "zip" and "-x" in call.words:  # all that follows it is left out
        skip = call.words[call.words.index("-x") + 1 :]
        paths = Call(call.words[: call.words.index("-x")]).operands
    packed = [Access(READ, path, True, skip=skip) for path in paths]
    return _each(WRITE if call.program == "zip" or "--create" in call.flags else READ, archive) + packed


def _sqlite(call: Call) -> list[Access]:
    changes = re.search(_CHANGES_TABLES, " ".join([*call.operands[1:], fed(call)]))
    return _each(READ, call.operands[:1]) + _each(WRITE, call.operands[:1] if changes else [])


def _dd(call: Call) -> list[Access]:
    kinds = {"if=": READ, "of=": WRITE}
    return [Access(kinds[word[:3]], word[3:]) for word in call.operands if word[:3] in kinds]


_SPECIAL: dict[str, Callable[[Call], list[Access]]] = {
    **dict.fromkeys(["cp", "mv", "ln", "install", "rsync", "scp"], _copy),
    **dict.fromkeys(["rg", "ag"], _ripgrep),
    **dict.fromkeys(["sed", "awk", "jq", "yq"], _stream_editor),
    **dict.fromkeys(programs.INTERPRETERS, _interpreter),
    **dict.fromkeys(["patch", "apply_patch"], _patch),
    **dict.fromkeys(["tar", "zip", "unzip"], _archiver),
    "grep": _search,
    "git": _git,
    "find": _find,
    "xargs": _xargs,
    "sqlite3": _sqlite,
    "dd": _dd,
}
