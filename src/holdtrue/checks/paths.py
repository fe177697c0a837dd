"""Paths: which words of a claim are one, and what a file's path says about how much its contents prove."""

import posixpath
import re
from collections.abc import Iterator

from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import Reference

_WORD = re.compile(r"(?<![\w./\\~$%*{}<>@+-])@?((?:[\w.+/\\-]|(?<=/)\[[\w.]+\]|(?<=/)\(\w+\)(?=/))++)(?![*{<$@])")
_SPACED = re.compile(r"`([\w.-]+/[\w./-]*\w(?: \w[\w-]*){1,4}(?:/[\w/-]+)?\.\w{1,5})`")  # `docs/user guide.md`
# A name with no folder is a file only with one of these endings; otherwise it may be `object.attribute`.
_ENDINGS = frozenset(
    """py pyi js jsx mjs cjs ts tsx mts go rs java kt scala rb php c h cc cpp hpp cs swift ex exs lua pl sh bash ps1
    bat sql proto graphql vue svelte html css scss md mdx rst txt json jsonc yaml yml toml ini cfg conf xml csv lock
    mod sum gradle properties tf mk ipynb example env csproj fsproj vbproj""".split()  # noqa: SIM905
)
_BARE_NAMES = frozenset(("Makefile", "Dockerfile", "justfile", "Justfile", "Gemfile", "Procfile", "Jenkinsfile"))
EXACT = "./"  # starts the `detail` of a link or a path like ./build.sh, which mean one place only
# Prose with a slash or a dot in it: and/or, 24/7, CI/CD, Node.js.
_NOT_A_PATH = re.compile(
    r"and/or|either/or|read/write|s?he/s?he|w/o?|n/a|[\d./-]+|(?:[A-Z]\w*/)+[A-Z]\w*|[A-Z][a-z]+\.js"
)

# Prose may go on naming what the code has lost.
_PROSE_ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt", ".adoc", ".org", ".pod", ".log", ".po")
_PROSE_NAMES = ("readme", "change", "news", "history", "license", "licence", "authors", "notice", ".cursorrules")
# Not text, or made by a tool from something else.
_OPAQUE_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".ico", ".svg", ".webp", ".pdf", ".woff", ".woff2", ".ttf", ".mp4"),
    *(".zip", ".gz", ".jar", ".whl", ".pyc", ".so", ".dll", ".exe", ".bin", ".onnx", ".db", ".map", ".min.js"),
    *(".lock", ".lockb", "-lock.json", "-lock.yaml", "go.sum", ".snap"),
)
# Folders of samples and of other people's code. Their names (app.py, my_func) recur in any tutorial.
_INCIDENTAL = frozenset(
    """test tests __tests__ testdata spec fixtures __fixtures__ example examples sample samples demo demos doc docs
    benchmarks templates vendor node_modules third_party .holdtrue""".split()  # noqa: SIM905
)


def paths_in(claim: CodeClaim) -> Iterator[Reference]:
    for match in _SPACED.finditer(claim.text):
        yield Reference("file", match[1], claim.folder, match.start(1))
    for match in _WORD.finditer(_SPACED.sub(lambda span: " " * len(span[0]), claim.text)):
        word = match[1].rstrip(".")
        is_call = claim.text.startswith("(", match.end())
        is_link = claim.text.endswith("](", 0, match.start()) and not word.startswith("/")
        if is_link or (
            is_path(word) and not is_call and (not _NOT_A_PATH.fullmatch(word) or claim.quoted(match.start()))
        ):
            exact = EXACT if is_link or word.startswith(("./", "../")) else ""
            yield Reference("file", word, exact + claim.folder, match.start(1))


def is_path(word: str) -> bool:
    if word.startswith(("/", "\\", "-")) or len(word) > 400 or not word.strip("./\\"):
        return False
    stem, _, ending = word.rpartition(".")
    is_dotfile = word.startswith(".") and word[1].isalpha() and (len(word) > 5 or word == ".env")
    return "/" in word or is_dotfile or bool(stem and ending in _ENDINGS) or word in _BARE_NAMES


def is_prose(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if name.endswith(_PROSE_ENDINGS):
        return name != "cmakelists.txt"
    return "." not in name[1:] and name.startswith(_PROSE_NAMES)


def is_code(path: str) -> bool:
    """Source or configuration."""
    return not is_prose(path) and not path.lower().endswith(_OPAQUE_ENDINGS)


def is_incidental(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return not _INCIDENTAL.isdisjoint(folders) or ".test." in name or name.endswith("_test.go")


def within(path: str, folder: str = "") -> str:
    """A written path as git would spell it, or "" if it leads out of the checkout."""
    path = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    outside = path.startswith("/") or path.split("/")[0] in (".", "..", ".git") or ":" in path or "\0" in path
    return "" if outside else path
