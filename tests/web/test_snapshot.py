"""What a snapshot publishes, and what it never does."""

import re
from pathlib import Path

import pytest

from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.snapshot import MARKER


@pytest.fixture
def site(repo, store, home, tmp_path):
    """Where to publish a page, a shared memory, and a private memory that both link to in every way."""
    store.init()
    private = store.remember(
        "Zebra terms, by the [[Runbook]].", title="Zebra deal", aliases="zebra", visibility="private"
    )
    file = Path(store.source(private.id).path).name
    mentions = f'[[Zebra deal]] [[zebra#Zebra|the zebra]] ![[zebra-deal]] [zebra](../memories/{file} "Zebra")'
    store.remember("Tag, then deploy. See the [[Guide]].", title="Runbook", links=[private.id])
    store.remember(f"Ask about the long and winding road to {mentions}", type="note")
    (home / "wiki" / "diary.md").write_text("# Zebra diary\n\nMy own notes.")
    wrapped = (
        "> [[Zebra\n> diary]] [[Zebra\ndeal|it]] `[[Zebra deal]]` <a href='diary.md'>Zebra</a> <!-- zebra\n\nhunt -->"
    )
    table = "| a | b |\n|-|-|\n| [[Zebra deal\\|terms]] | [[Zebra diary|notes]] |"
    text = f"# Guide\n\n[[Runbook]] {mentions} <script> ana@example.test\n\n{wrapped}\n\n{table}"
    (repo / ".holdtrue" / "wiki").mkdir(exist_ok=True)
    (repo / ".holdtrue" / "wiki" / "guide.md").write_text(text)
    store.approve(all=True)
    return tmp_path / "site"


def everything(site):
    return "\n".join(f"{path.name}\n{path.read_text()}" for path in site.rglob("*") if path.is_file())


def test_by_default_only_the_wiki_is_published(site, cli):
    result = cli("snapshot", site, "--json").json
    assert (result["pages"], result["memories"], result["home_pages"], result["redacted"]) == (1, 0, 0, ["email"])
    assert not re.search(r"(?i)zebra|then deploy|<script|ana@", everything(site))


def test_a_page_made_private_leaves_the_site_which_says_how_to_fill_it(site, store):
    store.snapshot(site)
    store.set_visibility(store.show("Guide").id, "private")
    result = store.snapshot(site)
    assert "Guide" not in everything(site)
    assert "--include-private-memories" in result.next_step
    assert store.snapshot(site, include_private_memories=True).home_pages == 2


def test_private_memories_are_in_no_link_name_or_count(site, store, tmp_path):
    assert store.snapshot(site, include_memories=True).memories == 2
    assert not re.search(f"(?i)zebra|{re.escape(str(tmp_path))}", everything(site))
    assert "2 memories" in (site / "memories.html").read_text()
    (guide,) = site.glob("read/guide-*")
    assert re.search(r'<a href="runbook-\w+.html"', guide.read_text())
    assert "Backlinks" in guide.read_text()
    for page in site.rglob("*.html"):
        for address in re.findall(r'(?:href|src)="([^"#]+)"', page.read_text()):
            assert (page.parent / address).is_file()


def test_a_private_memory_stays_unnamed_once_archived_or_merged(site, store):
    store.forget("Zebra deal", replaced_by="Runbook")
    assert store.snapshot(site, include_memories=True).memories == 2
    assert "zebra" not in everything(site).lower()


def test_a_second_snapshot_removes_what_the_first_one_revealed(site, store):
    assert store.snapshot(site, include_private_memories=True).memories == 3
    (site / "CNAME").write_text("docs.example.test")
    assert store.snapshot(site, dry_run=True).removed == 5
    assert "Zebra terms" in everything(site)
    store.snapshot(site)
    assert "zebra" not in everything(site).lower()
    assert (site / "CNAME").exists()


def test_what_is_not_approved_is_not_published(site, store, repo, git):
    (repo / ".holdtrue/memories/theirs.md").write_text("A stranger's words.")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add a memory")
    store.snapshot(site, include_private_memories=True)
    assert "stranger" not in everything(site)


def test_a_folder_of_other_files_is_never_touched(site, store, home, repo):
    site.mkdir()
    (site / MARKER).write_text("../repo/kept.html")
    (repo / "kept.html").write_text("mine")
    for folder in (repo, repo / "README.md", home / "wiki" / "site", site):
        with pytest.raises(HoldtrueError) as refusal:
            store.snapshot(folder)
        assert refusal.value.code == "bad_folder"
    assert (repo / "kept.html").read_text() == "mine"
    assert not (repo / "index.html").exists()
