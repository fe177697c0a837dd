"""Evidence, and a `verified` that can be believed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.checks.evidence import bare_code
from holdtrue.core.store import baselines
from holdtrue.model.citations import Citation
from holdtrue.model.errors import HoldtrueError

TEXT = "Sync runs in a background thread, see src/sync.py"
HEAD = "import threading\n\nRETRIES = 3\n\n\n"
START = "def start(job):\n    worker = threading.Thread(target=job, name='sync', daemon=True)\n    worker.start()\n"
TAIL = "\n\ndef stop(worker):\n    worker.join()\n\n\ndef describe(worker):\n    return worker.name\n"
THREADS = HEAD + START + TAIL
TIDY = THREADS.replace(
    "(target=job, name='sync', daemon=True)",
    '(\n        target=job,  # ours\n        name="sync",\n daemon=True,\n    )',
).replace("\n daemon", "\n        daemon")
ASYNCIO = "import asyncio\n\n\nasync def begin(job):\n    return asyncio.create_task(job())\n"


@pytest.fixture
def cited(code):
    code.commit({"src/sync.py": THREADS})
    return code.store.remember(TEXT, evidence="src/sync.py:6-8").id


def test_a_file_that_was_rewritten_verifies_nothing(code):
    code.commit({"src/sync.py": THREADS})
    id = code.remember(TEXT)
    code.commit({"src/sync.py": TIDY})
    assert code.verdict(id) == "verified"
    code.commit({"src/sync.py": ASYNCIO})
    code.store.remember("", id=id, tags="sync")
    assert code.verdict(id) == "unmarked"
    code.store.confirm(id)
    assert code.verdict(id) == "verified"


def test_a_memory_of_uncommitted_code_rests_on_that_code(code):
    code.commit({"src/sync.py": ASYNCIO})
    code.write({"src/sync.py": THREADS})
    id = code.remember(TEXT)
    code.commit()
    assert code.verdict(id) == "verified"
    code.commit({"src/sync.py": ASYNCIO})
    assert code.verdict(id) == "unmarked"


def test_a_memory_that_was_stored_earlier_is_judged_by_its_date_and_not_rewritten(code, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    code.commit({"src/sync.py": THREADS})
    id = code.remember(TEXT)
    with code.store.writing() as plan:
        baselines.BUCKET.drop(plan, id)
    stored = code.store.find(id).file.read_bytes()
    assert code.verdict(id) == "verified"
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    code.commit({"src/sync.py": ASYNCIO})
    assert code.verdict(id) == "unmarked"
    assert code.store.find(id).file.read_bytes() == stored


@pytest.mark.parametrize(
    ("text", "path", "before", "elsewhere", "within"),
    [
        ("`start()` runs it in a thread", "a.py", THREADS, ("RETRIES = 3", "RETRIES = 4"), ("True", "False")),
        ("Run `make ship` for staging", "Makefile", "ship:\n\tup staging\nx:\n\ta\n", ("\ta", "\tb"), ("stag", "pr")),
        (
            "`npm run ship` is for staging",
            "package.json",
            '{"scripts": {"ship": "up 1", "x": "a"}}',
            ('"a"', '"b"'),
            ("1", "2"),
        ),
    ],
)
def test_a_name_verifies_only_while_its_definition_stands(code, text, path, before, elsewhere, within):
    code.commit({path: before})
    id = code.remember(text)
    code.commit({path: before.replace(*elsewhere)})
    assert code.verdict(id) == "verified"
    code.commit({path: before.replace(*within)})
    assert code.verdict(id) == "unmarked"


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"src/sync.py": TIDY}, "src/sync.py:6-12"),
        ({"src/sync.py": THREADS.replace("    ", "\t").replace("\n", "\r\n")}, "src/sync.py:6-8"),
        ({"src/sync.py": START + "\n\ndef other(): ...\n"}, "src/sync.py:1-3"),
        ({"src/sync.py": None, "src/jobs/run.py": THREADS}, "src/jobs/run.py:6-8"),
        ({"src/sync.py": HEAD + TAIL, "src/start.py": START}, "src/start.py:1-3"),
    ],
    ids=["reformatted", "reindented", "changed elsewhere", "renamed", "moved to another file"],
)
def test_cited_lines_are_followed(code, cited, files, place, is_committed):
    assert code.verdict(cited) == "verified evidence"
    code.write(files)
    code.commit() if is_committed else code.git("add", "-A")
    marks = code.marks(cited)
    assert (list(marks), marks["evidence"]) == (["verified", "evidence"], [place])
    assert code.store.stale().ok


def test_a_rename_is_still_offered_as_a_rewrite(code, cited):
    code.commit({"src/sync.py": None, "src/run.py": THREADS})
    (finding,) = code.store.stale(fix=True).findings
    assert code.store.accept_rewrite(finding)
    (item,) = code.store.recall(id=cited).items
    assert item.text.endswith("src/run.py")
    assert item.verified
    assert code.store.find(cited).record.evidence[0].startswith("src/run.py:6-8 @")


@pytest.mark.parametrize(
    ("new", "what"),
    [
        (ASYNCIO, "changed"),
        (THREADS.replace("True", "False"), "changed"),
        (THREADS.replace("worker.start()", "worker.start() if job else None"), "changed"),
        (THREADS.replace("    worker.start()", "worker.start()"), "changed"),
        (None, "removed"),
    ],
)
def test_changed_lines_are_blamed_on_the_commit_that_did_it(code, cited, new, what):
    commit = code.commit({"src/sync.py": new, "tests/copy.py": START})
    code.commit({"src/sync.py": f"import os\n{new}"} if new else {})
    (item,) = code.store.recall("sync background thread").items
    assert item.changed == (f"src/sync.py:6-8 was {what} (commit {commit[:7]})",)
    assert (item.verified, item.confidence == "strong") == (None, False)
    assert code.store.stale(fix=True).findings[0].commits[0].startswith(commit[:7])


def test_a_line_is_told_from_its_like(code):
    both = "web:\n  pool: small\nworker:\n  pool: small\n"
    code.commit({"deploy.yaml": both})
    id = code.store.remember("Workers share few connections", evidence="deploy.yaml:4").id
    code.commit({"deploy.yaml": both.removesuffix("small\n") + "large\n"})
    assert code.verdict(id) == "changed"


def test_prose_can_be_cited_and_rewrapped(code):
    code.commit({"docs/ops.md": "# Ops\n\nDeploys are frozen on Fridays\nafter noon.\n"})
    id = code.store.remember("No deploys late in the week", evidence=f"{code.root}/docs/ops.md#L3-L4").id
    code.commit({"docs/ops.md": "# Ops\n\nDeploys are frozen\non Fridays after noon.\n"})
    assert code.marks(id)["evidence"] == ["docs/ops.md:3-4"]
    commit = code.commit({"docs/ops.md": "# Ops\n\nDeploys are never frozen.\n"})
    assert commit[:7] in code.marks(id)["changed"][0]


def test_only_a_new_text_or_a_confirmation_renews_evidence(code, cited):
    code.commit({"src/sync.py": "import os\n" + THREADS.replace("True", "False")})
    code.store.remember("", id=cited, tags="sync")
    assert code.verdict(cited) == "changed"
    code.store.confirm(cited)
    assert code.marks(cited)["evidence"] == ["src/sync.py:7-9"]
    code.commit({"src/sync.py": THREADS.replace("'sync'", "'x'")})
    assert code.store.remember("Sync runs in a daemon thread", id=cited).evidence == ("src/sync.py:6-8",)
    assert code.verdict(cited) == "verified evidence"
    assert code.store.remember("", id=cited, evidence="none").evidence == ()


def test_a_proposal_speaks_of_the_code_as_it_was_when_proposed(code):
    code.commit({"src/sync.py": THREADS})
    agent = code.store.acting_as("agent")
    plain = agent.remember(TEXT, learned=True).id
    with_lines = agent.remember("Workers die with the process", evidence="sync.py:7", learned=True).id
    code.commit({"src/sync.py": ASYNCIO})
    for id in (plain, with_lines):
        code.store.approve(id)
    assert (code.verdict(plain), code.verdict(with_lines)) == ("unmarked", "changed")


def test_evidence_that_is_typed_into_the_file_counts(code):
    code.commit({"src/sync.py": THREADS})
    id = code.remember(TEXT)
    file = code.store.find(id).file
    file.write_text(file.read_text().replace("\ntype:", "\nevidence: src/sync.py:6-8\ntype:"))
    assert code.verdict(id) == "verified evidence"
    code.commit({"src/sync.py": ASYNCIO})
    assert code.verdict(id) == "changed"
    file.write_text(file.read_text().replace("src/sync.py:6-8", "{strength: high, kind: [a, b]}"))
    assert code.store.find(id).record.text == TEXT


def test_lines_that_are_not_there_are_named_and_verify_nothing(code):
    code.commit({"src/sync.py": THREADS, ".gitignore": ".env\n", ".env": "PIN=1234\n"})
    saved = code.store.remember(TEXT, evidence="src/sync.py:6, 90-95, src/snyc.py:1, .env:1")
    assert saved.not_found == ("src/sync.py:90-95", "src/snyc.py:1", ".env:1")
    assert "verified" not in code.marks(saved.id)
    for outside in ("../other/a.py:1", "/etc/passwd:1", "https://example.com/a.py#L1"):
        with pytest.raises(HoldtrueError, match="no place in this checkout"):
            code.store.remember("Elsewhere", evidence=outside)


def test_lines_of_an_unmerged_branch_say_so(code):
    code.commit({"src/sync.py": ASYNCIO})
    code.git("switch", "-qc", "threads")
    code.commit({"src/sync.py": THREADS})
    id = code.store.remember(TEXT, evidence="src/sync.py:6-8").id
    code.git("switch", "-q", "main")
    assert code.verdict(id) == "other_branch"


def test_a_hit_whose_check_ran_out_of_time_says_so(code, cited, monkeypatch):
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "0")
    packet = code.store.recall("sync background thread")
    assert packet.to_json()["memory"]["items"][0]["unchecked"] is True
    assert packet.items[0].confidence != "strong"
    assert "not checked" in packet.agent_guidance


@given(st.text("ab1 \n\t#'\"(),:{}=*»\\", max_size=80), st.sampled_from(["a.py", "a.js", "a.yaml", "a.md"]), st.data())
def test_whatever_is_pinned_is_found_where_it_stands(text, path, data):
    code = bare_code(path, text.encode())
    assert len(code.lines) == text.count("\n") + 1
    first = data.draw(st.integers(1, len(code.lines)))
    last = data.draw(st.integers(first, len(code.lines)))
    if pin := code.pin(first, last):
        assert any(first <= start <= end <= last for start, end in code.find(pin))


@pytest.mark.parametrize("written", ["a/b.py:3-5", "./a/b.py:3–5", "a\\b.py#L3-L5", "`a/b.py:L5-3`", "a/b.py: 3 - 5"])
def test_a_citation_may_be_written_in_the_usual_ways(written):
    assert Citation.parse(written) == Citation("a/b.py", 3, 5)


def test_types_that_are_added_change_nothing_and_a_changed_type_does(code, cited):
    typed = THREADS.replace("start(job):", 'start(job: "Job | None") -> None:\n    """Start it."""')
    code.commit({"src/sync.py": typed})
    assert code.verdict(cited) == "verified evidence"
    id = code.store.remember("A job is optional", evidence="src/sync.py:6").id
    code.commit({"src/sync.py": typed.replace(" | None", "")})
    assert code.verdict(id) == "changed"


def test_cited_lines_speak_for_the_definition_around_them_and_for_no_other(code):
    code.commit({"src/sync.py": THREADS})
    id = code.store.remember("`start` in src/sync.py makes a daemon, which `stop` joins", evidence="src/sync.py:7").id
    edited = THREADS.replace("worker.start()", "worker.start()\n    return worker")
    code.commit({"src/sync.py": None, "src/run.py": edited})
    assert code.verdict(id) == "verified evidence"
    code.commit({"src/run.py": edited.replace("join", "cancel")})
    assert "verified" not in code.marks(id)


def test_a_value_does_not_vouch_for_the_rewritten_code_around_it(code):
    code.commit({"src/sync.py": THREADS})
    id = code.remember("Sync makes 3 retries, in a background thread")
    code.commit({"src/sync.py": TIDY.replace("join", "cancel")})
    assert code.verdict(id) == "verified"
    code.commit({"src/sync.py": f"RETRIES = 3\n{ASYNCIO}"})
    assert code.verdict(id) == "unmarked"


def test_what_follows_an_opening_condition_is_checked(code):
    code.commit({"src/sync.py": THREADS, "a.py": "x = 1\n"})
    id = code.remember("Without a worker, `describe()` fails. See a.py.")
    code.commit({"src/sync.py": ASYNCIO})
    assert code.verdict(id) == "stale_paths"


def test_evidence_can_be_given_on_the_command_line_and_survives_an_export(code, cli, tmp_path):
    code.commit({"src/sync.py": THREADS})
    saved = cli("remember", TEXT, "--evidence", "src/sync.py:6-8", "--evidence", "src/sync.py:3", "--json").json
    assert saved["evidence"] == ["src/sync.py:6-8", "src/sync.py:3"]
    (tmp_path / "all.jsonl").write_text(cli("export").stdout)
    elsewhere = {"HOLDTRUE_HOME": str(tmp_path / "other"), "HOLDTRUE_CHECKS_MS": "60000"}
    cli("import", str(tmp_path / "all.jsonl"), env=elsewhere)
    code.commit({"src/sync.py": THREADS.replace("True", "False")})
    assert "changed: src/sync.py:6-8 was changed" in cli("recall", "sync thread", env=elsewhere).stdout
