"""Decision records, in the many ways that they spell status and supersession."""

import pytest

NEW = "# 2. Use Postgres\n\nDate: 2021-05-01\n\n## Status\n\nAccepted\n\n## Decision\n\nThe database is Postgres."


def old(status):
    return f"# 1. Use SQLite\n\nDate: 2020-01-15\n\n{status}\n\n## Decision\n\nThe database is SQLite."


@pytest.fixture
def imported(store, folder, stored):
    def run(first, second=NEW):
        result = store.import_path(folder("adr", {"0001-sqlite.md": first, "0002-postgres.md": second}))
        assert (result.format, result.imported) == ("decisions", 2)
        return stored()["ADR-1: Use SQLite"], stored()["ADR-2: Use Postgres"]

    return run


@pytest.mark.parametrize(
    "status",
    [
        "## Status\n\nSuperseded by [2. Use Postgres](0002-postgres.md)",
        "## Status\n\nAccepted\n\nSuperceded by [2. Use Postgres](0002-postgres.md)",
        "## Status\n~~Accepted~~ superseeded by ADR 0002",
        "### STATUS:\n\nSuperseded on 2021-05-01 by ADR#2",
        "## Status\n\nSuperseded by\n[ADR-2](0002-postgres.md)",
        "## Status\n\nSuperseded by:\n\n- [ADR-2](0002-postgres.md)",
        "## Status\n\nSuperseded by [Postgres](https://example.test/blob/main/0002-postgres.md)",
        "## Status\n\nSuperseded by [ADR-2](0002-renamed-since.md)",
        "Status\n------\n\nReplaced by 0002",
        "* Status: superseded by [ADR-0002](0002-postgres.md)\n* Deciders: all",
        "**Status:** Deprecated in favour of [[0002-postgres]]",
        "**Status**: Supersed by #2",
        "| Status | Obsoleted by ADR-2 |\n|---|---|\n| Owner | Platform |",
        "| Owner | Status |\n|---|---|\n| Platform | Superseded (see ADR-2) |",
        "Status: Accepted\nSuperseded-by: ADR-002",
        "> **Note:** This decision has been superseded by [ADR 2](./0002-postgres.md).\n\n## Status\n\nAccepted",
    ],
)
def test_supersession(imported, status):
    first, second = imported(old(status))
    assert (first.archived, first.superseded_by, second.supersedes) == (True, second.id, (first.id,))
    assert not second.archived


@pytest.mark.parametrize(
    ("status", "archived"),
    [
        *((word, True) for word in ("Rejected", "DEPRECATED", "Depreciated", "Withdrawn", "Superseded")),
        *((word, False) for word in ("Accepted", "Aproved", "Pending", "Reviewed", "Partly superseded")),
        ("Superseded in part by ADR-2", False),
        ("Accepted, partially superceded by ADR-2", False),
        ("Accepted; will be superseded by ADR-2", False),
        ("Accepted\n\nSuperseded by: N/A", False),
        ("Accepted\n\nAmended by [2. Deprecated flags](0002-postgres.md)", False),
        ("Accepted <!-- proposed | rejected | superseded -->", False),
        ("Proposed | **Accepted** | Deprecated | Superseded", False),
        ("Accepted. The old script is deprecated.", False),
        ("~~Rejected~~ Accepted", False),
    ],
)
def test_status(imported, status, archived):
    first, second = imported(old(f"## Status\n\n{status}"))
    assert (first.archived, second.archived) == (archived, False)


@pytest.mark.parametrize(
    ("status", "archived"),
    [
        ("Accepted\n\nSupercedes [1. Use SQLite](0001-sqlite.md)", True),
        ("Accepted, replaces ADR-1", True),
        ("Proposed\n\nSupersedes ADR-1", False),
        ("Rejected. Supersedes ADR-1", False),
        ("Accepted\n\n## Context\n\nThis ADR in part supersedes [0001](0001-sqlite.md).", False),
    ],
)
def test_only_the_successor_says_so(imported, status, archived):
    first, _ = imported(old("Status: Accepted"), NEW.replace("Accepted", status))
    assert first.archived == archived


def test_front_matter(imported):
    first, second = imported("---\nStatus: superseded by ADR-0002\ndate: 15 Jan 2020\n---\n# Use SQLite\n\nSQLite.")
    assert (first.superseded_by, first.date_captured, first.type) == (second.id, "2020-01-15", "decision")


def test_a_superseded_decision_answers_only_for_its_time(store, imported):
    first, second = imported(old("Status: Superseded by ADR-2"))

    def answer(**options):
        return [item["id"] for item in store.recall("which database", **options).to_json()["memory"]["items"]]

    assert answer() == [second.id]
    assert answer(as_of="2020-06-01") == [first.id]
    assert store.link("ADR-0002", "db/**", "governs").subject == second.id


def test_the_file_name_numbers_a_record_and_templates_are_skipped(store, folder, stored):
    files = {
        "0035-copied.md": NEW,
        "0000-template.md": NEW,
        "README.md": "Index",
        "0036-x.md": old("Status: Replaced by 99"),
    }
    result = store.import_path(folder("decisions", files))
    assert set(stored()) == {"ADR-35: Use Postgres", "ADR-36: Use SQLite"}
    assert (len(result.skipped), "ADR-99" in result.warnings[0].reason) == (2, True)
    assert stored()["ADR-36: Use SQLite"].archived
