"""What the manual shows can be typed: its commands and options exist, and its Python runs."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from holdtrue import Holdtrue
from holdtrue.surfaces.cli.main import holdtrue

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(text, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.M | re.S)


def parse(command, words):
    """As far as a command goes before it acts: its name, its options and the number of its arguments."""
    context = click.Context(command)
    if isinstance(command, click.Group) and words and not words[0].startswith("-"):
        inner = command.get_command(context, words[0])
        assert inner, f"There is no command {words[0]}."
        return parse(inner, words[1:])
    return command.make_parser(context).parse_args(list(words))[1]


@pytest.mark.parametrize("page", PAGES)
def test_commands_take_what_the_examples_give_them(page):
    for block in blocks(PAGES[page], "sh", "console"):
        for line in re.findall(r"^(?:\$ )?holdtrue (.*)", block.replace("\\\n", ""), re.M):
            words = shlex.split(re.split(r" [|>&] ", line)[0], comments=True)
            assert parse(holdtrue, words) == [], line


@pytest.mark.parametrize("page", PAGES)
def test_named_methods_exist_and_links_lead_somewhere(page):
    assert all(hasattr(Holdtrue, name) for name in re.findall(r"Holdtrue(?:\(\))?\.([a-z_]+)\(", PAGES[page]))
    prose = re.sub("`[^`\n]*`", "", PAGES[page])
    for file, heading in re.findall(r"\]\((?:docs/)?([\w-]+\.md)?(?:#([\w-]+))?\)", prose):
        text = PAGES.get(file or page) or (ROOT / file).read_text(encoding="utf-8")
        titles = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert heading in ("", *(re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles)), file


def test_the_python_of_the_readme_runs():
    (program,) = blocks(PAGES["README.md"], "python")
    assert "8443" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout


def test_the_public_class_shows_only_what_the_reference_does():
    assert all(f"| `{name}(" in PAGES["reference.md"] for name in dir(Holdtrue) if not name.startswith("_"))
