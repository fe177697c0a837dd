"""The first day: connecting every agent, then learning."""

import json
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from benchmarks.learning import written
from tests.clients.settings import everything, put

MAIN, UV = "Never push to main.", "From now on always use uv."


@pytest.fixture
def project(make_repo, monkeypatch):
    """A repository with instructions of its own and of others, and a past conversation."""
    files = {
        "AGENTS.md": "- Prices are always whole cents",
        "web/.cursor/rules/ts.mdc": "- Never export a default",
        "vendor/lib/AGENTS.md": "- Never mind the shop",
        "docs/adr/0001-x.md": "# 1. Use X\n\nStatus: accepted",
    }
    root = make_repo("shop", files)
    monkeypatch.chdir(root)
    written.write(Path.home() / ".claude/projects/shop/one.jsonl", [{"user": MAIN}, {"user": UV}], root, "2026-03-02")
    return root


def at_a_terminal(arguments, answers, **environment):
    """Run the command, type each answer once its prompt is shown, and return all that was shown."""
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("holdtrue"), *arguments]
    environment = {**os.environ, "NO_COLOR": "1", **environment}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = ""
        for prompt, answer in answers:
            start = len(shown)
            while prompt not in shown[start:]:
                shown += os.read(ours, 4096).decode(errors="replace")
            while len(answer) == 1 and termios.tcgetattr(ours)[3] & termios.ICANON:  # a key typed sooner is dropped
                os.sched_yield()
            os.write(ours, answer.encode())
    os.close(ours)
    return shown


def texts(store):
    return {entry.record.text for entry in store.catalog.all(store.refresh().of("memory"))}


def test_setup_connects_what_is_installed(cli, tmp_path):
    put(".codex/config.toml", 'model = "x"\n')
    put(".config/opencode/opencode.json", "{}")
    (tmp_path / "bin/claude").touch(0o755)
    before = everything()
    assert "Would change" in cli("setup", "--no-model", "--dry-run").stdout
    unasked = cli("setup", "--no-model")
    assert (unasked.returncode, "Add `--yes`" in unasked.stdout, everything()) == (1, True, before)
    reply = cli("setup", "--no-model", "--yes", "--json").json
    assert [agent["agent"] for agent in reply["agents"]] == ["claude-code", "codex", "opencode"]
    assert "propose_memories" in (Path.home() / ".claude/skills/holdtrue/SKILL.md").read_text()
    connected = everything()
    assert cli("setup", "--no-model", "--yes").returncode == 0
    assert everything() == connected
    for agent in reply["agents"]:
        assert cli("disconnect", agent["agent"]).returncode == 0
    assert everything() == before


def test_setup_goes_on_without_the_model(store, tmp_path):
    (Path.home() / ".cursor").mkdir()
    store.config_set("semantic.model", str(tmp_path / "bin"))
    result = store.setup()
    assert (result.ok, result.model, len(result.agents)) == (True, "unavailable", 1)
    assert result.model_problem


def test_without_a_terminal_the_further_steps_are_only_named(store, project, cli):
    found = store.setup(model=False, nli=True, dry_run=True)
    assert found.instruction_files == ("AGENTS.md", "web/.cursor/rules/ts.mdc")
    assert (found.conversations, found.nli) == (1, "to_fetch")
    printed = cli("setup", "--no-model", "--yes").stdout
    assert all(step in printed for step in ("holdtrue learn", "holdtrue doctor"))
    assert (texts(store), store.inbox().count, store.settings["reader.use"]) == (set(), 0, "off")


def test_with_nobody_to_ask_not_even_a_store_is_made(repo, cli, home):
    (Path.home() / ".codex").mkdir()
    before = set(home.parent.rglob("*"))
    assert "Nothing was changed" in cli("setup").stdout
    assert str(home) in cli("setup", "--dry-run").stdout
    assert set(home.parent.rglob("*")) == before


def test_importing_the_instructions_takes_nothing_else_and_archives_nothing_else(store, project):
    assert store.import_instructions().imported == 2
    store.import_path(project)
    before = texts(store)
    assert len(before) > 2
    assert not store.import_instructions().dropped
    assert texts(store) == before


def test_one_question_leads_from_connecting_to_findings(store, project, tmp_path):
    answer = json.dumps({"findings": [{"text": "Open a pull request; main is protected.", "quote": MAIN}]})
    (client := tmp_path / "bin/claude").write_text(f"#!/bin/sh\necho '{answer}'\n")
    client.chmod(0o755)
    answers = [("Go ahead?", "y\n"), ("Let your model read them?", "y\n"), ("takes them back", "")]
    shown = at_a_terminal(["setup", "--no-model"], answers)
    assert all(part in shown for part in ("Claude Code (Anthropic)", "1 job, about", "from you, 2 March 2026"))
    assert (Path.home() / ".claude/settings.json").exists()
    assert (texts(store), store.settings["reader.use"]) == ({"Open a pull request; main is protected."}, "auto")


def test_the_reader_is_offered_in_a_project_with_no_past(store, make_repo, monkeypatch):
    monkeypatch.chdir(make_repo("new"))
    shown = at_a_terminal(["setup", "--no-model"], [("Let your model read them?", "y\n")])
    assert ("tokens a day" in shown, store.settings["reader.use"]) == (True, "auto")


def test_a_person_who_says_no_has_nothing_changed(project):
    before = everything()
    assert "Would download the embedding model" in at_a_terminal(["setup"], [("Go ahead?", "n\n")])
    assert everything() == before


def test_the_second_model_is_offered_and_each_later_step_can_be_declined(store, project):
    store.config_set("semantic.model", str(project / "web"))  # no model, so that nothing is downloaded
    prompts = ("contradicts an old one?", "Let your model read them?")
    answers = [("Go ahead?", "y\n"), *((prompt, "n\n") for prompt in prompts), ("holdtrue learn", "")]
    assert "by words alone" in at_a_terminal(["setup"], answers)
    assert (texts(store), store.inbox().count, store.settings["semantic.nli"]) == (set(), 0, "")
    assert store.settings["reader.use"] == "off"
