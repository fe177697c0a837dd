import pytest

RULES = """# Shop

## Infrastructure

- Never run `terraform apply` from a laptop.
- Invoices are numbered per tenant, without gaps.
"""
QUESTION = "how are invoices numbered"


@pytest.fixture
def shop(make_repo, monkeypatch):
    root = make_repo("shop", {"CLAUDE.md": RULES})
    monkeypatch.chdir(root)
    return root


def answers(store, question=QUESTION):
    return [item.text for item in store.recall(question).ranked]


def test_a_part_is_found_with_its_file_and_heading_and_nothing_is_stored(shop, store, home):
    (part,) = store.recall(QUESTION).pages
    assert (part.path, part.heading) == ("CLAUDE.md", "Infrastructure")
    assert "without gaps" in part.text
    assert store.recall(id=part.id).pages[0].text == part.text
    assert not list(home.glob("memories/**/*.md"))
    assert store.status().memories == 0


def test_it_is_what_the_branch_has_now(shop, store, git):
    assert "per tenant" in answers(store)[0]
    git(shop, "switch", "-qc", "global-numbers")
    (shop / "CLAUDE.md").write_text(RULES.replace("per tenant", "globally"))
    git(shop, "commit", "-qam", "Number globally")
    assert ["globally" in text for text in answers(store)] == [True]
    git(shop, "switch", "-q", "main")
    assert ["per tenant" in text for text in answers(store)] == [True]
    (shop / "CLAUDE.md").unlink()
    assert answers(store) == []


def test_each_worktree_has_its_own_and_other_projects_none(shop, store, git, make_repo, tmp_path):
    git(shop, "worktree", "add", "-q", tmp_path / "second")
    (tmp_path / "second/CLAUDE.md").write_text(RULES.replace("per tenant", "globally"))
    assert ["globally" in page.text for page in store.recall(QUESTION, project=tmp_path / "second").pages] == [True]
    assert ["per tenant" in text for text in answers(store)] == [True]
    assert store.recall(QUESTION, project=make_repo("blog")).ranked == []


def test_new_files_includes_and_subfolders_are_noticed(shop, store, git):
    assert answers(store, "refund approval") == []
    (shop / "money.md").write_text("- A refund needs a second approval.\n")
    (shop / "AGENTS.md").write_text("See @money.md\n")
    assert "second approval" in answers(store, "refund approval")[0]
    (shop / "money.md").write_text("- A refund needs no approval.\n")
    assert "no approval" in answers(store, "refund approval")[0]
    (shop / "api").mkdir()
    (shop / "api/AGENTS.md").write_text("- Paginate with cursors, never offsets.\n")
    git(shop, "add", "-A")
    assert store.recall("paginate with cursors").pages[0].path == "api/AGENTS.md"


def test_nothing_is_served_twice(shop, store):
    (shop / "AGENTS.md").write_text(RULES)
    assert len(answers(store)) == 1
    (shop / "AGENTS.md").unlink()
    store.import_path(shop / "CLAUDE.md")
    (copy,) = store.recall(QUESTION).ranked
    assert copy in store.recall(QUESTION).items
    store.remember("Invoices are numbered per country.", id=copy.id)
    assert answers(store) == ["Invoices are numbered per country."]


def test_secrets_links_out_and_a_merge_in_progress_are_not_served(shop, store, tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    (tmp_path / "diary.md").write_text("- The safe opens with a birthday.\n")
    (shop / "GEMINI.md").symlink_to(tmp_path / "diary.md")
    (shop / "AGENTS.md").write_text(f"- Releases are published with the token {token}.\n\nSee @../diary.md\n")
    (shop / "CLAUDE.md").write_text(f"<<<<<<< HEAD\n{RULES}=======\n>>>>>>> other\n")
    assert [token in text for text in answers(store, "releases are published with which token")] == [False]
    assert answers(store, "the safe opens with") == answers(store) == []


@pytest.mark.parametrize("starts", [True, False])
@pytest.mark.parametrize(("agent", "is_told"), [("codex", True), ("claude-code", False)])
def test_only_a_client_that_does_not_load_the_file_is_reminded(shop, store, told, run, agent, is_told, starts):
    store.recall(QUESTION)
    if starts:
        assert ("(in CLAUDE.md)" in told(agent, "session-start", source="startup")) == is_told
    assert ("from a laptop" in run("terraform apply", agent)) == is_told


def test_a_part_is_changed_in_its_file(shop, store, cli):
    (part,) = store.recall(QUESTION).pages
    for command in ("forget", "purge", "history"):
        assert "is a part of CLAUDE.md" in cli(command, part.id).stderr
    assert cli("review", "noise", part.id).returncode == 0
    assert "Invoices" not in store.recall().brief


def test_what_explains_a_memory_explains_a_part(shop, store, cli):
    (part,) = store.recall(QUESTION).pages
    assert store.status().instruction_files == ("CLAUDE.md",)
    assert "without gaps" in cli("show", part.id).stdout
    assert store.why(QUESTION, part.id).rank == 1
    assert store.explain(part.id).origin.path == str(shop / "CLAUDE.md")
    receipt = cli("receipt").stdout
    assert (f"review explain {part.id}" in receipt, "holdtrue forget" in receipt) == (True, False)


def test_what_the_file_says_today_comes_before_an_old_copy(shop, store, run):
    store.import_path(shop / "CLAUDE.md")
    edited = RULES.replace("per tenant", "across all tenants, by the ledger").replace("a laptop", "anywhere but CI")
    (shop / "CLAUDE.md").write_text(edited)
    assert ["all tenants" in text for text in answers(store)] == [True, False]
    assert "all tenants" in store.recall(QUESTION, budget="micro").ranked[0].text
    reminder = run("terraform apply", "codex")
    assert ("but CI" in reminder, "a laptop" in reminder) == (True, False)
    (shop / "CLAUDE.md").write_text("# Shop\n")
    assert "a laptop" in run("terraform apply", "claude-code", session_id="later")
