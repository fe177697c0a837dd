"""Agents' instruction files and memory folders."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.core.store.instructions import splitting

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
        "Style: Use pnpm for every dependency, never npm.",
        "Style: Name tests after behaviour\n- one assertion each",
        "Style: The API is versioned by date.",
        "Style: Never break an old version. It has paying users.",
        "Don'ts: Push straight to the main branch",
        "Releasing:\n1. Bump the version\n2. Push the tag",
        "Releasing: Run the tests with:\n```sh\n# all of them\nmake test\n```",
        "Releasing:\n| Folder | Holds |\n|---|---|\n| api/ | The handlers |",
    }
    assert {(record.scope, record.visibility, record.source) for record in stored().values()} == {
        ("project", "project", "CLAUDE.md")
    }
    assert ["docs/more.md" in skipped.reason for skipped in result.skipped] == [False, True]
    (repo / "CLAUDE.md").write_text(f"Deploys need a green build.\n\n{CLAUDE}")
    assert store.import_path(repo / "CLAUDE.md").imported == 1


@given(
    st.lists(
        st.sampled_from(["- ", "1. ", "  ", "\n", "\n\n", "word ", "Never ", ". ", ":", "> ", "```", "|", "**", "It "])
    )
)
def test_no_word_is_lost_in_splitting(pieces):
    text = "".join(pieces)
    assert sum(claim.text.count("word") for claim in splitting.split(text)) >= text.count("word")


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
    assert rule.when == ("path: *.ts", "path: src/**/*.{a,b}")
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


def texts(markdown):
    return [claim.text for claim in splitting.split(markdown)]


@pytest.mark.parametrize(
    "block",
    [
        "## Modes\n- Toggle between local and cloud modes\n- Offline queue\n- Automatic cleanup",
        "## Features\n- Add and delete tasks\n- Export to CSV",
        "## Tools\n- `make test` - run the tests\n- `make docs` - build the manual",
        "## Conventions\n- **Language**: Go\n- **Database**: SQLite",
        "## Ports\n| Service | Port |\n|---|---|\n| api | 80 |\n| db | 5432 |",
    ],
)
def test_reference_stays_together_under_its_heading(block):
    heading, _, rest = block.removeprefix("## ").partition("\n")
    assert texts(f"# AGENTS.md\n\n{block}") == [f"{heading}:\n{rest}"]


def test_a_claim_names_the_headings_that_say_what_it_is_about():
    markdown = "# Shop\n## 🚀 Billing\n### Rules\n- Never round a price\n## Guidelines\n- Write tests for each fix"
    assert texts(markdown) == ["Billing: Never round a price", "Write tests for each fix"]


def test_a_short_lead_in_goes_with_each_item_and_a_long_one_is_said_once():
    items = "\n\n- Use a real database\n- Never sleep in a loop"
    assert texts(f"In tests:{items}") == ["In tests: Use a real database", "In tests: Never sleep in a loop"]
    for lead in (
        "The team has agreed on the following over several years of painful incidents:",
        "When a change touches the billing code or anything that the billing code imports:",
    ):
        found = texts(lead + items)
        assert sum(lead in text for text in found) == 1
        assert len(found) == (1 if lead.startswith("When") else 2)  # a condition stays with all that it governs


def test_what_leans_on_the_claim_before_stays_with_it():
    markdown = "- Always name fields in camelCase.\n- Exception: settings use snake_case.\n\nThat keeps the wire tidy."
    assert len(texts(markdown)) == 1


def test_comments_and_tags_in_code_are_code():
    code = "```html\n<div>\n<!-- keep -->\n</div>\n```"
    assert texts(f"Lay a page out so:\n{code}") == [f"Lay a page out so:\n{code}"]


@pytest.mark.parametrize(
    "typed",
    [
        lambda text: text.replace("- ", "-\u00a0").replace("## ", "##\u00a0"),
        lambda text: text.replace("- ", "• "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "---\nglobs:\n---\n---\ndescription: Ours\n---\n" + text,
    ],
)
def test_a_file_as_people_type_it_reads_like_the_clean_one(store, folder, stored, repo, typed):
    clean = "## Deploys\n\n- Never deploy on Fridays\n- Staging listens on 9443\n"
    store.import_path(folder("repo", {"AGENTS.md": typed(clean)}) / "AGENTS.md")
    assert set(stored()) == {"Deploys: Never deploy on Fridays", "Deploys: Staging listens on 9443"}


@pytest.mark.parametrize(
    "header",
    ["globs: src/**/*.ts, *.tsx", "paths:\n  - src/**/*.ts\n  - *.tsx", 'applyTo: "src/**/*.ts,*.tsx"'],
)
def test_the_paths_of_a_rule_file_become_cues(store, folder, stored, repo, header):
    rule = f"---\n{header}\n---\n- Never export a default"
    store.import_path(folder("repo", {"Makefile": "", ".claude/rules/ts.md": rule, "web/.cursor/rules/ts.mdc": rule}))
    assert {text: (record.source, record.when) for text, record in stored().items()} == {
        "Never export a default": (".claude/rules/ts.md", ("path: src/**/*.ts", "path: *.tsx")),
        "web: Never export a default": ("web/.cursor/rules/ts.mdc", ("path: web/src/**/*.ts", "path: web/**/*.tsx")),
    }


def test_includes_are_followed_once_and_never_out_of_the_project(store, folder, stored, repo):
    store.init()
    folder("user", {"diary.md": "Never tell anyone this."})
    files = {
        "CLAUDE.md": "@AGENTS.md\n\nSee @docs/git.md\n\n@~/diary.md @../user/diary.md @link.md @.env `@docs/no.md`",
        "CLAUDE.local.md": "@docs/mine.md",
        "AGENTS.md": "Ask @ana before a release.",
        "docs/git.md": "Always rebase a branch.\n\n@deep/more.md",
        "docs/deep/more.md": "Never squash a merge.\n\n@../git.md\n@../../CLAUDE.md",
        "docs/mine.md": "My sandbox is on port 9.",
        "docs/no.md": "This was only an example.",
        ".env": "MODE=never read",
    }
    (folder("repo", files) / "link.md").symlink_to(repo.parent / "user" / "diary.md")
    result = store.import_path(repo / "CLAUDE.md")
    store.import_path(repo / "CLAUDE.local.md")
    assert {text: (r.source, r.visibility) for text, r in stored().items() if not text.startswith("@")} == {
        "Ask @ana before a release.": ("AGENTS.md", "project"),
        "Always rebase a branch.": ("CLAUDE.md > docs/git.md", "project"),
        "Never squash a merge.": ("CLAUDE.md > docs/deep/more.md", "project"),
        "My sandbox is on port 9.": ("CLAUDE.local.md > docs/mine.md", "private"),
    }
    assert ["outside" in skipped.reason for skipped in result.skipped] == [True, True, True, False]


@pytest.mark.parametrize(
    "markdown",
    [
        "Name a branch after its ticket.\n\nExamples: `shop-12`, `shop-40`.",
        "Never log a card number.\n\n**Why:** the logs leave the building.",
        "Avoid nested loops. Prefer a lookup table.\n\n```py\nprices[sku]\n```",
        "## Tasks\n- **Run the tests**: `make test`\n- **Build the manual**: `make docs` (needs Node)",
        "Tests mirror the source tree\nAdd yours to the file for that module",
        "Rebase a branch before you merge it, and\nNever Merge is the label for those that must wait",
    ],
)
def test_what_would_mean_little_alone_is_not_split_off(markdown):
    assert len(texts(markdown)) == 1


def test_an_order_with_an_example_is_still_an_order():
    assert [claim.kind for claim in splitting.split("Prefer a lookup table.\n\n```py\nprices[sku]\n```")] == ["order"]


def test_rules_typed_one_to_a_line_are_each_a_claim():
    rules = ["Use pnpm for packages", "Never commit `.env`", "Keep handlers small"]
    assert texts("\n".join(rules)) == rules


def test_numbered_topics_are_not_steps():
    topics = ["Linter\n- Tool: ruff", "Type checker\n- Tool: mypy"]
    listed = "".join(f"1. {topic}\n".replace("\n-", "\n   -") for topic in topics)
    assert texts(f"## Tooling\n{listed}") == [f"Tooling: {topic}" for topic in topics]
    assert len(texts(f"## Release process\n{listed}")) == 1


def test_a_file_that_was_pasted_into_a_list_item_reads_like_the_clean_one():
    clean = "# AGENTS.md\n\n## Deploys\n\nStaging listens on 9443.\n\n## Style\n\n- Never use tabs\n- Keep lines short"
    assert texts("- " + clean.replace("\n", "\n  ")) == texts(clean)


def test_a_bold_line_heads_its_paragraph_and_no_other():
    first = "**Slow tests:**\nThe fixtures are large. To skip them for a quick run, use this:\n```sh\nmake quick\n```"
    second = "**Flaky tests:**\nThe clock is the cause.\n```sh\nmake frozen\n```"
    assert [text.count("```") for text in texts(f"{first}\n\n{second}")] == [2, 2]
    assert texts(first)[0].startswith("**Slow tests:**")


def test_wrapped_prose_is_one_line_and_lines_that_were_meant_stay():
    prose = "The shop keeps its prices in whole cents because\nfloats once lost us money at the end of a quarter."
    calls = "shop.open()\nshop.charge(card, cents, currency, idempotency_key) -> receipt"
    assert texts(f"{prose}\n\n{calls}") == [prose.replace("\n", " "), calls]


def test_numbered_names_are_no_procedure():
    parts, steps = "1. **Web** - the pages\n2. **Worker** - the jobs", "1. **Build** the image\n2. **Push** it"
    assert [claim.kind for text in (parts, steps) for claim in splitting.split(text)] == ["reference", "steps"]
