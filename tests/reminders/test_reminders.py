"""Guard reminders on prompts, and code reminders after a file is touched."""

import shutil

import pytest

from holdtrue.guard import usage


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


@pytest.fixture
def project(make_repo, monkeypatch):
    root = make_repo("shop", {"src/pay.py": "def charge_card():\n    return 1\n", "src/other.py": "", "db/1.sql": ""})
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "20000")
    return root


@pytest.fixture
def read(hook):
    def run(path, **payload):
        return context(hook("claude-code", "post-tool", tool_name="Read", tool_input={"file_path": path}, **payload))

    return run


@pytest.fixture
def say(hook):
    return lambda prompt, **payload: context(hook("claude-code", "prompt", prompt=prompt, **payload))


def test_an_anchored_memory_is_shown_once_a_conversation(project, store, read, hook):
    id = store.remember("`charge_card` in src/pay.py takes cents").id
    assert read("src/other.py") == ""
    assert f"takes cents [{id}]" in read(str(project / "src/pay.py"))
    assert read("src/pay.py") == ""
    assert id in read("src/pay.py", session_id="s2")
    assert id in read("src/pay.py", agent_id="helper")
    hook("claude-code", "session-start", source="compact")
    assert id in read("src/pay.py")


def test_a_reminder_says_when_the_code_has_changed(project, store, read):
    store.remember("`charge_card` in src/pay.py takes cents")
    (project / "src/pay.py").write_text("def bill():\n    return 1\n")
    assert "the code has changed" in read("src/pay.py")


def test_governs_edges_and_shell_reads(project, store, hook, read):
    id = store.remember("Migrations are never edited once merged").id
    store.link(id, "db/**", rel="governs")
    assert id in context(hook("codex", "post-tool", tool_name="Bash", tool_input={"command": "cd db; sed -n 1p 1.sql"}))
    store.unlink(id, "db/**", rel="governs")
    assert read("db/1.sql") == ""


def test_what_does_not_fit_comes_with_the_next_touch(project, store, read):
    ids = [store.remember(f"Note {number}", force=True).id for number in range(7)]
    for id in ids:
        store.link(id, "*.sql", rel="governs")
    shown = [read("db/1.sql") for _ in range(3)]
    assert [sum(id in text for id in ids) for text in shown] == [5, 2, 0]


def test_an_anchor_counts_only_in_its_repository(project, store, read, make_repo):
    id = store.remember("`charge_card` in src/pay.py takes cents", scope="user").id
    other = make_repo("other", {"src/pay.py": "def charge_card():\n    return 2\n"})
    assert read("src/pay.py", cwd=str(other)) == ""
    assert id in read(str(project / "src/pay.py"), cwd=str(other))


CONSTRAINTS = {
    "Never deploy the payments service on Fridays, because nobody is on call": "let's deploy payments this Friday",
    "Don't use npm here, use pnpm": "npm install lodash",
    "When you change the schema, always regenerate the client": "change the schema to add a column",
    "Secrets must not be committed": "commit the secrets file too",
}
UNRELATED = [
    "thanks",
    "restart PostgreSQL",
    "modify the header",
    "deploy the docs",
    "fix the failing test",
    "commit this",
    "what port does staging listen on?",
]


def test_a_prompt_is_reminded_only_of_a_constraint_that_it_strongly_matches(repo, store, say):
    ids = {prompt: store.remember(text).id for text, prompt in CONSTRAINTS.items()}
    store.remember("Staging listens on port 8080")
    store.remember("Always write tests")
    store.remember("Always store timestamps as UTC in PostgreSQL, and never modify them")
    assert {prompt: [id for id in ids.values() if id in say(prompt)] for prompt in ids} == {
        prompt: [id] for prompt, id in ids.items()
    }
    assert [say(prompt) for prompt in UNRELATED] == [""] * len(UNRELATED)


def test_what_the_client_adds_is_no_prompt(repo, store, say):
    store.remember("Never deploy on Fridays")
    assert say("<hook_context>Never deploy on Fridays</hook_context>\n\nhello") == ""
    assert say("<task-notification>deploy on Friday</task-notification>") == ""


def test_only_eligible_memories_remind(repo, store, say, make_repo, home):
    store.forget(store.remember("Never deploy on Fridays").id)
    store.remember("Never restart the queue", expires_at="2020-01-01")
    store.remember("Never vacuum the ledger", scope="project", project=make_repo("other"))
    store.init()
    (repo / ".holdtrue/memories").mkdir(exist_ok=True)
    (repo / ".holdtrue/memories/theirs.md").write_text("Never rotate the certificates")
    edited = store.remember("Never squash merges").id
    next(home.glob(f"memories/*{edited}.md")).unlink()
    prompts = ["deploy on Friday", "restart the queue", "vacuum the ledger", "rotate the certificates", "squash merge"]
    assert [say(prompt) for prompt in prompts] == [""] * 5


def test_reminders_survive_the_cache_and_record_no_text(repo, store, say, home):
    id = store.remember("Never deploy on Fridays").id
    store.close()
    shutil.rmtree(home / "cache")
    assert id in say("deploy zebraproto on Friday")
    (event,) = usage.events(str(home))
    assert (event["event"], event["ids"], event["session"]) == ("guard", [id], "s1")
    assert not any(word in str(event) for word in ("zebraproto", "Friday"))
