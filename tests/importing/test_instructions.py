"""Agents' instruction files and memory folders."""

from hypothesis import given
from hypothesis import strategies as st

from holdtrue.importing.sources import claims

CLAUDE = """# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.
@docs/more.md

## Style
<!-- a note to self -->
- Use pnpm for every dependency,
  never npm.
- Name tests after behaviour
  - one assertion each

The API is versioned by date. Never break an old version. It has paying users.

## Don'ts

- Push straight to the main branch

## Releasing

1. Bump the version
2. Push the tag

Run the tests with:

```sh
# all of them
make test
```

| Folder | Holds |
|---|---|
| api/ | The handlers |
"""


def test_one_memory_for_each_claim_that_stands_alone(store, folder, stored, repo):
    store.init()
    result = store.import_path(folder("repo", {"CLAUDE.md": CLAUDE}) / "CLAUDE.md")
    assert set(stored()) == {
        "Use pnpm for every dependency, never npm.",
        "Name tests after behaviour\n- one assertion each",
        "The API is versioned by date.",
        "Never break an old version. It has paying users.",
        "Don'ts: Push straight to the main branch",
        "Releasing:\n1. Bump the version\n2. Push the tag",
        "Run the tests with:\n```sh\n# all of them\nmake test\n```",
        "Folder: api/; Holds: The handlers",
    }
    assert {(record.scope, record.visibility, record.source) for record in stored().values()} == {
        ("project", "project", "CLAUDE.md")
    }
    assert ["docs/more.md" in skipped.reason for skipped in result.skipped] == [False, True]
    (repo / "CLAUDE.md").write_text(f"Deploys need a green build.\n\n{CLAUDE}")
    assert store.import_path(repo / "CLAUDE.md").imported == 1


@given(st.lists(st.sampled_from(["- ", "1. ", "  ", "\n", "\n\n", "word ", "Never ", ". ", ":", "> ", "```", "|"])))
def test_no_word_is_lost_in_splitting(pieces):
    text = "".join(pieces)
    assert sum(claim.text.count("word") for claim in claims.split(text)) >= text.count("word")


def test_a_repository_gives_its_rules_and_decisions_but_not_its_manual(store, folder, stored, repo):
    store.init()
    files = {
        "pyproject.toml": "",
        "AGENTS.md": "- Commit messages are imperative",
        "CLAUDE.md": "- Commit messages are imperative",
        "CLAUDE.local.md": "- My sandbox is on port 9",
        ".cursor/rules/ts.mdc": "---\nglobs: *.ts,src/**/*.{a,b}\nalwaysApply: false\n---\n- Exports are always named",
        "docs/adr/0001-x.md": "# 1. Use X\n\nStatus: accepted",
        "node_modules/pkg/CLAUDE.md": "- Somebody else's rule here",
    }
    result = store.import_path(folder("repo", files))
    assert (result.format, result.trees) == ("instructions, decisions", {"project": 3, "private": 1})
    assert {skipped.origin for skipped in result.skipped} == {
        "README.md",
        "pyproject.toml",
        "node_modules/",
        "CLAUDE.md:1",
    }
    rule = stored()["Exports are always named"]
    assert {edge.target for edge in store.show(rule.id).paths} == {"*.ts", "src/**/*.{a,b}"}
    again = store.import_path(repo)
    assert (again.imported, again.updated, again.edges) == (0, 0, 0)


def test_instructions_apply_where_their_file_does(store, folder, stored, make_repo):
    store.import_path(folder("user", {".claude/CLAUDE.md": "Always answer in few words."}) / ".claude/CLAUDE.md")
    store.import_path(make_repo("app", {"AGENTS.md": "Always run the app's linter."}) / "AGENTS.md")
    assert [record.project.partition("@")[0] for _, record in sorted(stored().items())] == ["", "app"]


def test_claude_codes_memory_folder(store, folder, stored, repo):
    store.init()
    files = {
        "MEMORY.md": "# Memory\n\n- [No mocks](feedback_db.md) — why\n- The staging VPN drops at midnight",
        "feedback_db.md": "---\nname: no-mocks\nmetadata:\n  type: feedback\n---\nUse a real database.",
        "user_role.md": "---\nname: Role\ntype: user\n---\nA data scientist. See [[no-mocks]].",
    }
    result = store.import_path(folder("memory", files))
    assert (result.format, result.trees) == ("claude-memory", {"private": 3})
    assert {title: (record.type, record.scope) for title, record in stored().items()} == {
        "No mocks": ("preference", "project"),
        "Role": ("preference", "user"),
        "The staging VPN drops at midnight": ("fact", "project"),
    }
    assert [link.title for link in store.show("Role").links] == ["No mocks"]
