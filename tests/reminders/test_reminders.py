"""Reminders at a prompt and after a file is touched, by words alone."""

import os
import shutil

import pytest

from holdtrue.guard import usage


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


def test_governs_edges_and_shell_reads(project, store, told, read):
    id = store.remember("Migrations are never edited once merged").id
    store.link(id, "db/**", rel="governs")
    assert id in told("codex", "post-tool", tool_name="Bash", tool_input={"command": "cd db; sed -n 1p 1.sql"})
    store.unlink(id, "db/**", rel="governs")
    assert read("db/1.sql") == ""


def test_what_does_not_fit_comes_with_the_next_touch(project, store, read):
    ids = [store.remember(f"Note {number}", force=True).id for number in range(7)]
    for id in ids:
        store.link(id, "*.sql", rel="governs")
    shown = [read("db/1.sql") for _ in range(3)]
    assert [sum(id in text for id in ids) for text in shown] == [3, 3, 1]


def test_an_anchor_counts_only_in_its_repository(project, store, read, make_repo):
    id = store.remember("`charge_card` in src/pay.py takes cents", scope="user").id
    other = make_repo("other", {"src/pay.py": "def charge_card():\n    return 2\n"})
    assert read("src/pay.py", cwd=str(other)) == ""
    assert id in read(str(project / "src/pay.py"), cwd=str(other))


PROMPTS = {
    "Never deploy the payments service on Fridays, because nobody is on call": "let's deploy payments this Friday",
    "Don't use npm here, use pnpm": "npm install lodash",
    "When you change the schema, always regenerate the client": "change the schema to add a column",
    "Secrets must not be committed": "commit the secrets file too",
    "Staging listens on port 8080": "what port does staging listen on?",
}
UNRELATED = [
    "thanks",
    "restart PostgreSQL",
    "modify the header",
    "deploy the docs",
    "fix the failing test",
    "commit this",
]


def test_a_prompt_is_reminded_only_of_what_it_strongly_matches(repo, store, say):
    ids = {prompt: store.remember(text).id for text, prompt in PROMPTS.items()}
    store.remember("Always write tests")
    store.remember("Always store timestamps as UTC in PostgreSQL, and never modify them")
    assert {prompt: [id for id in ids.values() if id in say(prompt, session_id=prompt + id)] for prompt in ids} == {
        prompt: [id] for prompt, id in ids.items()
    }
    assert [say(prompt) for prompt in UNRELATED] == [""] * len(UNRELATED)


def test_what_the_client_adds_is_no_prompt(repo, store, say):
    id = store.remember("Never deploy on Fridays").id
    assert say("<hook_context>Never deploy on Fridays</hook_context>\n\nhello") == ""
    for notice in ("<task-notification>", "<system-reminder>", "<cross-session-message>", "[SYSTEM NOTIFICATION] "):
        assert say(f"{notice}deploy on Friday") == ""
    assert id in say("<system_instruction>Rename the branch first.</system_instruction>\ndeploy on Friday")


def test_a_pasted_plan_is_judged_by_its_parts(repo, store, say):
    id = store.remember("Never deploy payments on Fridays").id
    steps = [f"Step {n}: tidy widget{n} and gadget{n}, then redraw figure{n} in chapter{n}." for n in range(20)]
    assert say("\n".join(steps)) == ""
    assert id in say("\n".join([*steps[:9], "Deploy payments on Friday.", *steps[9:]]), session_id="s2")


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


def test_a_prompt_shows_a_memory_once_a_conversation(repo, store, say):
    id = store.remember("Never deploy payments on Fridays").id
    assert [id in say("deploy payments this Friday") for _ in range(3)] == [True, False, False]


def test_an_example_in_a_constraint_is_enough(repo, store, say):
    id = store.remember("Never add a heavy ORM, e.g. SQLAlchemy").id
    assert id in say("model the users table with SQLAlchemy")


def test_a_phrase_among_the_cues_reminds_and_counts_in_recall(repo, store, say):
    id = store.remember("It takes three deploys, or checkout locks up", when=["adding a column to a big table"]).id
    assert id in say("please add a notes column to the big orders table")
    assert store.recall("column big table").items[0].id == id


def test_a_prompt_leaves_out_what_the_brief_gave_whole(repo, store, say, run, hook):
    short = store.remember("Never run `terraform apply` from a laptop").id
    long = store.remember("Never deploy payments on Fridays. " + "Nobody is on call then. " * 12).id
    hook("claude-code", "session-start", source="startup")
    assert say("run terraform apply from my laptop") == ""
    assert long in say("deploy payments this Friday")
    assert short in run("terraform apply")


@pytest.mark.parametrize(
    ("agent", "files", "loaded"),
    [
        ("codex", {"AGENTS.md": "RULE"}, True),
        ("codex", {"CLAUDE.md": "RULE"}, False),
        ("codex", {"AGENTS.md": "RULE", "AGENTS.override.md": "Be brief."}, False),
        ("claude-code", {"AGENTS.md": "RULE"}, True),
        ("claude-code", {"AGENTS.md": "RULE", "CLAUDE.md": "Be brief."}, False),
        ("claude-code", {"AGENTS.md": "RULE", "CLAUDE.md": "@AGENTS.md"}, True),
        ("claude-code", {".claude/rules/infra.md": "---\npaths:\n  - infra/**\n---\nRULE"}, False),
        ("gemini", {"GEMINI.md": "RULE"}, True),
        ("gemini", {"AGENTS.md": "RULE"}, False),
    ],
)
def test_what_the_client_loads_is_not_said_again(repo, store, say, told, agent, files, loaded):
    rule = "# Infra\n\n- Never run `terraform apply` from a laptop.\n"
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text.replace("RULE", rule))
    store.import_path(repo / next(iter(files)))
    assert ("terraform" in say("run terraform apply from my laptop", agent)) != loaded
    assert ("terraform" in told(agent, "session-start", session_id="s2")) != loaded


@pytest.mark.parametrize("make", [os.symlink, shutil.copy])
def test_a_link_to_the_imported_file_or_a_copy_counts_as_that_file(repo, store, told, make):
    (repo / "AGENTS.md").write_text("# Shop\n\n## Infra\n\n### Cloud accounts\n\n- Use terraform.\n- Tag it all.\n")
    store.import_path(repo / "AGENTS.md")
    assert "terraform" in told("gemini", "session-start")
    make(repo / "AGENTS.md", repo / "CLAUDE.md")
    assert "terraform" not in told("claude-code", "session-start")


def test_a_command_brings_even_what_the_client_loads(repo, store, run):
    (repo / "AGENTS.md").write_text("- Never run `terraform apply` from a laptop.\n")
    store.import_path(repo / "AGENTS.md")
    assert "from a laptop" in run("terraform apply -auto-approve", "codex")


def test_the_setting_and_the_cue_never_keep_a_memory_back(repo, store, run):
    rule = store.remember("Never run `helm rollback`").id
    fact = store.remember("The cache warms up in ten minutes", when=["command: make warm"]).id
    store.remember("Never run `helm uninstall`", when=["never"])
    assert run("helm uninstall shop") == ""
    for setting, expected in {"off": [], "constraints": [rule], "all": [rule, fact]}.items():
        store.config_set("reminders", setting)
        shown = run("helm rollback shop; make warm", session_id=setting)
        assert [id for id in (rule, fact) if id in shown] == expected


def test_why_explains_a_reminder_and_its_absence(repo, store, cli):
    id = store.remember("Before `systemctl restart worker`, check the queued jobs").id
    shown = cli("why", "--moment", "command", "sudo systemctl restart worker", id, "--json").json
    assert (shown["returned"], shown["rank"]) == (True, 1)
    silent = cli("why", "--moment", "command", "systemctl status worker", id, "--json").json
    assert (silent["returned"], "doesn't warn of" in silent["reason"]) == (False, True)
    assert "--when" in store.why_reminded("edit", "worker.py", id).next_step
    assert cli("why", "--moment", "lunch", "x", id).returncode == 2
