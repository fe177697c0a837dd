"""Reminders before a command or an edit and after a failure, and the `pause` verdict."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.english import mentions
from holdtrue.guard import output
from holdtrue.model import cues
from holdtrue.retrieval.reminders import matching
from holdtrue.retrieval.reminders.moment import COMMAND, FAILURE, Moment

QUEUE = "Before `systemctl restart worker`, check the queued jobs"
CLIENTS = "FATAL:  sorry, too many\tClients already"


def test_a_command_that_a_memory_names(repo, store, run):
    id = store.remember(QUEUE).id
    assert run("systemctl status worker") == ""
    assert run("echo systemctl restart worker") == ""
    assert id in run("sudo systemctl restart worker")


def test_a_command_that_a_memory_warns_of_in_prose(repo, store, run):
    id = store.remember("Dependencies are added with `uv add`. Plain pip install leaves CI broken.").id
    assert [run(command) for command in ("pip list", "git status", "pytest -q")] == ["", "", ""]
    assert id in run("python -m pip install httpx")


def test_a_memory_about_another_subcommand_is_not_shown(repo, store, run):
    volumes = store.remember("Never `docker compose down -v`. The volumes hold the sample videos.").id
    upgrades = store.remember("Don't run go get -u across the module: grpc is held back.").id
    assert [run(command) for command in ("docker compose up -d", "docker-compose build", "go build ./...")] == [""] * 3
    assert volumes in run("docker compose down --volumes")
    assert upgrades in run("go get -u ./...")


def test_a_short_subcommand_is_not_taken_for_a_verb(repo, store, run):
    id = store.remember("Do not use git lfs migrate on this repo. It rewrites history.").id
    assert [run("git mv history.md notes.md"), run("git lfs ls-files")] == ["", ""]
    assert id in run("git lfs migrate import --everything")


def test_a_forbidden_flag_says_nothing_of_the_command_without_it(repo, store, run):
    id = store.remember("Never run git push --force, it rewrites what others have pulled").id
    assert run("git push origin fix") == ""
    assert id in run("git push -f origin fix")


@pytest.mark.parametrize(
    ("text", "when", "command"),
    [
        ("`gh pr edit` fails here, so use `gh api` after `gh pr create`", "command: gh pr edit", "gh pr create"),
        ("`git commit` may find a stale index.lock: run it again", "error: index.lock", "git add x && git commit"),
        ("Run `pnpm api:generate` after changing a DTO", None, "pnpm api:generate"),
        ("`make lint` - style\n`make ship` - release", None, "make ship"),
        ("We have `make lint`, `make docs` and `make ship`", None, "make ship"),
    ],
)
def test_nothing_is_guessed_at_a_command(repo, store, run, text, when, command):
    store.remember(text, when=when)
    assert run(command) == ""


@pytest.mark.parametrize(
    "listed",
    [
        "- `pnpm build` - compile everything\n- `pnpm db:seed`: fill the database\n- **`pnpm dev`** starts the server",
        "- Build: `pnpm build`\n- Seed the database: `pnpm db:seed`\n- Serve it with `pnpm dev`",
        "```sh\npnpm build    # compile\npnpm db:seed  # fill the database\npnpm dev\n```",
        "| run | to |\n|---|---|\n| `pnpm build` | compiles |\n| `pnpm db:seed` | seeds |\n| `pnpm dev` | serves |",
        "- `pnpm build` compiles the packages\n- `pnpm db:seed` fills the database\n- `pnpm dev` watches the sources",
    ],
)
@pytest.mark.parametrize("heading", ["Commands", "Working here"])
def test_an_imported_list_of_commands_reminds_of_none(repo, store, run, listed, heading):
    (repo / "AGENTS.md").write_text(f"# Shop\n\n## {heading}\n\n{listed}\n")
    store.import_path(repo / "AGENTS.md")
    assert store.recall("pnpm").items
    assert [run(f"pnpm {name}") for name in ("build", "db:seed", "dev")] == ["", "", ""]


def test_a_cue_matches_even_a_command_that_only_looks(repo, store, run):
    id = store.remember("The output is in Berlin time", when=["command: kubectl logs"]).id
    assert run("kubectl get pods") == ""
    assert id in run("kubectl -n shop logs web-1")


@pytest.mark.parametrize(
    ("memory", "path", "other"),
    [
        ("Never edit files under generated/, they are rebuilt from the schema", "generated/api.py", "src/api.py"),
        ("*.pb.go files come from `buf generate`", "gen/v1/ledger.pb.go", "gen/v1/ledger.go"),
        ("Flyway checksums what is in db/migration/.", "core/db/migration/V1.sql", "db/seed.sql"),
        ("Slot addresses are baked into pm_static.yml.", "app/pm_static.yml", "app/pm.yml"),
        ("Helpers live in src/ and have a Makefile target", "Makefile", "src/helpers.py"),
        ("No barrel index.ts files in apps/web.", "apps/web/cart/index.ts", "packages/ui/index.ts"),
        ("Each `conftest.py` under tests/ must stay free of imports", "tests/conftest.py", "tools/conftest.py"),
    ],
)
def test_an_edit_of_a_path_that_a_memory_names(repo, store, edit, run, read, memory, path, other):
    id = store.remember(memory).id
    assert (edit(other), read(path)) == ("", "")
    assert id in edit(path)
    assert id in run(f"sed -i s/a/b/ {path}", session_id="s2")


def test_a_client_that_ignores_context_before_a_tool_gets_it_after(repo, store, told):
    id = store.remember(QUEUE).id
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "systemctl restart worker"}}
    assert told("gemini", "pre-tool", **call) == ""
    assert id in told("gemini", "post-tool", **call, tool_response={"llmContent": "Output: (empty)"})


def test_an_error_cue_far_down_a_failure_in_each_client(repo, store, fail, hook, told):
    id = store.remember("Run the suite with four workers", when=["error: too many clients"]).id
    printed = (
        "".join(f"collecting item {number}\n" for number in range(899)) + f"\x1b[31m{CLIENTS}\x1b[0m\n" + "ok\n" * 900
    )
    assert id in fail(printed)
    call = {"tool_input": {"command": "pytest"}}
    assert id in told("codex", "post-tool", tool_name="Bash", tool_response=printed, **call)
    response = {"llmContent": f"<untrusted_context>\nOutput: {printed}\nExit Code: 1\n</untrusted_context>"}
    assert id in told("gemini", "post-tool", tool_name="run_shell_command", tool_response=response, **call)
    result = json.dumps({"exitCode": 1, "stderr": printed})
    assert id in hook("cursor", "post-tool", tool_name="Shell", tool_output=result, **call)["additional_context"]


def test_output_that_is_no_failure_says_nothing(repo, store, told, fail):
    store.remember("Run the suite with four workers", when=["error: too many clients"])

    def after(agent, command, response):
        return told(agent, "post-tool", tool_name="Bash", tool_input={"command": command}, tool_response=response)

    assert after("codex", "cat old.log", CLIENTS) == ""
    assert after("claude-code", "pytest", {"stdout": CLIENTS}) == ""
    assert fail(CLIENTS, is_interrupt=True) == ""
    assert "four workers" in after("claude-code", "pytest | tail", {"stdout": CLIENTS})


def test_a_failure_that_a_memory_explains_without_a_cue(repo, store, fail, home):
    id = store.remember("`ERR_PNPM_OUTDATED_LOCKFILE` means that a package.json was edited by hand.").id
    assert fail("NameError: name 'qty' is not defined") == ""
    assert id in fail("zebraproto\n" * 500_000 + "ERR_PNPM_OUTDATED_LOCKFILE  Cannot install", "pnpm install")
    assert not any(b"zebraproto" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    (reminder,) = store.receipt().sessions[0].guard_reminders
    assert reminder.moment == "failure"


def test_only_a_memory_without_cues_comes_by_quoting_an_error(repo, store, fail):
    id = store.remember("If the tests say too many clients already, use four workers").id
    store.remember("Ops get a page on too many clients already", when=["paging Ops"], force=True)
    store.remember("A binary that needs libc fails with no such file or directory")
    assert fail("cat: a.txt: No such file or directory") == ""
    text = fail(CLIENTS)
    assert (id in text, "Ops" in text) == (True, False)


def test_a_moment_has_three_memories_and_1200_characters_at_most(repo, store, run):
    ids = [
        store.remember(f"Note {n} \x1b[2J" + "long " * 400, when=["command: make ship"], force=True).id
        for n in range(4)
    ]
    text = run("make ship")
    assert (sum(id in text for id in ids), len(text) <= 1_200, "\x1b" in text) == (3, True, False)


def test_another_projects_memory_is_never_shown(repo, store, make_repo, run, edit, fail):
    when = ["command: make ship", "path: db/**", "error: too many clients"]
    store.remember(QUEUE, when=when, scope="project", project=make_repo("other"))
    assert [run("make ship; systemctl restart worker"), edit("db/1.sql"), fail(CLIENTS)] == ["", "", ""]


@pytest.mark.parametrize(
    ("agent", "tool"), [("claude-code", "Bash"), ("codex", "Bash"), ("gemini", "run_shell_command")]
)
def test_a_pause_refuses_once_a_conversation(repo, store, hook, agent, tool):
    store.remember(QUEUE, enforce=["pause command: systemctl restart"])

    def attempt(**payload):
        return hook(
            agent, "pre-tool", tool_name=tool, tool_input={"command": "sudo systemctl restart worker"}, **payload
        )

    first = json.dumps(attempt())
    assert '"deny"' in first
    assert "check the queued jobs" in first
    assert attempt() is None
    assert attempt(session_id="s2")
    assert store.check_rules("systemctl restart worker").verdict == "pause"


@pytest.mark.parametrize("verdict", ["ask", "deny"])
def test_a_pause_relaxes_no_other_rule(repo, store, decide, verdict):
    store.remember(QUEUE, enforce=["pause command: systemctl restart", f"{verdict} command: systemctl restart db"])
    assert [decide("systemctl restart db") for _ in range(2)] == [verdict] * 2


def test_a_pause_that_cannot_be_noted_does_not_refuse_for_ever(repo, store, home, hook):
    store.remember("Check the queue first", enforce=["pause command: systemctl restart"])
    (home / "state/reminded").write_text("")
    assert "deny" not in str(hook("codex", "pre-tool", tool_name="Bash", tool_input={"command": "systemctl restart a"}))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Never edit files under generated/, they are rebuilt from the schema", "ask write: generated/**"),
        (QUEUE, "pause command: systemctl restart worker"),
        ("Don't run `npm install` here; use `pnpm install`", "ask command: npm install"),
        ("Use `make test`, not plain go test", "ask command: go test"),
        ("Never git push --force to main", "ask command: git push --force"),
        ("`terraform destroy` is forbidden", "ask command: terraform destroy"),
        ("`west update` silently drops our patches", "pause command: west update"),
        ("Never read .env", "ask read: .env"),
        ("Run the tests with `make test`", ""),
        ("Never deploy on Fridays", ""),
        ("Never use Node.js streams and/or callbacks when you change the parser", ""),
    ],
)
def test_remember_suggests_a_rule(repo, store, text, rule):
    assert store.remember(text).suggested_rule == rule


@pytest.mark.parametrize("cue", ["command: git $(" + "(" * 5_000, "path: " + "[a-" * 10_000], ids=["deep", "long"])
def test_a_cue_that_cannot_be_read_spoils_nothing(repo, store, run, cue):
    store.remember("The mascot is a heron", when=[cue])
    id = store.remember(QUEUE).id
    assert id in run("git status; systemctl restart worker > a.log")
    assert store.recall("mascot").items[0].text == "The mascot is a heron"


PIECES = st.lists(
    st.sampled_from([*"`\"':;|*/.-\n\x1b[]{}()\\ ", "error", "never ", "git ", "Error:", "path:", "é", "1"])
)


@given(PIECES.map("".join))
def test_any_text_can_be_read_as_a_cue_a_memory_a_command_or_output(store, text):
    assert cues.parse(text)[0] in (cues.COMMAND, cues.ERROR, cues.PATH, cues.PHRASE, cues.NEVER)
    assert all(found.text in text for found in mentions.quoted_commands(text))
    assert all(found.text for found in (*mentions.paths(text), *mentions.plain_commands(text)))
    assert len(output.telling_lines(text)) <= 6
    for moment in (Moment(COMMAND, command=text, folder="/"), Moment(FAILURE, text, text, folder="/")):
        assert matching.matches(store.catalog.db, moment, ()) == []
