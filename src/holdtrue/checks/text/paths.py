"""The paths that a claim names."""

import re
from collections.abc import Iterator

from holdtrue.checks.findings import Reference
from holdtrue.checks.text.claims import Claim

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
_PROSE = re.compile(r"and/or|either/or|read/write|s?he/s?he|w/o?|n/a|[\d./-]+|(?:[A-Z]\w*/)+[A-Z]\w*|[A-Z][a-z]+\.js")


def find(claim: Claim) -> Iterator[Reference]:
    for match in _SPACED.finditer(claim.text):
        yield Reference("file", match[1], claim.folder, match.start(1))
    for match in _WORD.finditer(_SPACED.sub(lambda span: " " * len(span[0]), claim.text)):
        word = match[1].rstrip(".")
        is_call = claim.text.startswith("(", match.end())
        is_link = claim.text.endswith("](", 0, match.start()) and not word.startswith("/")
        if is_link or (is_path(word) and not is_call and (not _PROSE.fullmatch(word) or claim.quoted(match.start()))):
            exact = EXACT if is_link or word.startswith(("./", "../")) else ""
            yield Reference("file", word, exact + claim.folder, match.start(1))


def is_path(word: str) -> bool:
    if word.startswith(("/", "\\", "-")) or len(word) > 400 or not word.strip("./\\"):
        return False
    stem, _, ending = word.rpartition(".")
    is_dotfile = word.startswith(".") and word[1].isalpha() and (len(word) > 5 or word == ".env")
    return "/" in word or is_dotfile or bool(stem and ending in _ENDINGS) or word in _BARE_NAMES
