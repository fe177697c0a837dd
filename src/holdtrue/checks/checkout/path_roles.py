"""What a file's path says about how much its contents prove."""

import posixpath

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
