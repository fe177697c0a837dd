"""The reference shows every command, tool, method and setting as it is."""

import re
from pathlib import Path

from scripts import reference


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make docs`."


def test_each_file_that_the_architecture_page_names_exists():
    root = Path(__file__).parents[2]
    files = [path.as_posix() for path in (root / "src/holdtrue").rglob("*.py")]
    named = re.findall(r"[\w/]+\.py\b", (root / "docs/architecture.md").read_text())
    assert named
    assert [name for name in named if "NAME" not in name and not any(f.endswith(f"/{name}") for f in files)] == []
