"""What holds for the command line as a whole."""

import click

from holdtrue.surfaces.cli.main import GROUPS, holdtrue


def test_every_command_has_help_with_an_example():
    for name in sum(GROUPS.values(), ()):
        assert "holdtrue " in holdtrue.get_command(click.Context(holdtrue), name).help, name


def test_exit_statuses(cli):
    calls = [("remember", "Port is 80"), ("remember", "Port is 80"), ("remember", "x", "--type", "wish"), ("nonsense",)]
    assert [cli(*arguments).returncode for arguments in calls] == [0, 1, 2, 2]


def test_stored_text_cannot_drive_the_terminal(cli):
    id = cli("remember", "mascot \x1b]0;owned\x07 \x9b2J heron", "--json").json["id"]
    for arguments in (("recall", "mascot"), ("recall",), ("show", id), ("history", id), ("recall", "mascot", "--json")):
        shown = cli(*arguments).stdout
        assert "heron" in shown
        assert not set(shown) & set("\x1b\x07\x9b")


def test_an_edit_is_saved_and_a_broken_one_is_kept_aside(cli, home):
    id = cli("remember", "The mascot is a heron", "--json").json["id"]
    assert cli("edit", id, env={"VISUAL": "sed -i.old s/heron/stoat/"}).returncode == 0
    broken = cli("edit", id, env={"VISUAL": "sed -i.old s/active/actve/"})
    assert broken.returncode == 2
    assert "stoat" in cli("recall", "mascot").stdout
    assert "actve" in (home / f"state/unsaved-{id}.md").read_text()


def test_the_shell_completes_commands(cli):
    assert "_HOLDTRUE_COMPLETE" in cli("completion", "zsh").stdout
    env = {"_HOLDTRUE_COMPLETE": "bash_complete", "COMP_WORDS": "holdtrue rem", "COMP_CWORD": "1"}
    assert cli(env=env).stdout.split() == ["plain,remember"]
    env |= {"COMP_WORDS": "holdtrue backup --restore mem", "COMP_CWORD": "3"}
    assert cli(env=env).stdout.split() == ["file,mem"]


def test_the_demo_does_the_main_job_and_leaves_nothing(cli, home):
    shown = cli("demo").stdout
    for expected in ("conflict", "url_password", "deny", "anchors: retry.py", "removed"):
        assert expected in shown
    assert "error" not in shown
    assert not home.exists()


def test_commands_answer_in_words(cli, make_repo, git, tmp_path):
    root = make_repo("shop", {"AGENTS.md": "# Rules\n\n- Never commit to main directly\n"})
    git(tmp_path, "init", "--bare", "devices")
    cli("init", cwd=root)
    cli("remember", "Staging listens on 9443", "--title", "Port", cwd=root)
    cli("remember", "Ship on Tuesdays, see [[Port]]", "--title", "Ship", cwd=root)
    tour = {
        ("graph",): "2 memories and pages, 1 edges",
        ("history", "Port", "--restore", 1): "Restored revision 1.",
        ("ingest", "AGENTS.md"): "Plan for raw/AGENTS.md",
        ("ingest", "--title", "Rules", "--text", "Use branches.", "--sources", "raw/AGENTS.md"): "citing raw/AGENTS.md",
        ("set-visibility", "Port", "private", "--dry-run"): "from project to private",
        ("snapshot", tmp_path / "site", "--include-memories"): "memories: 2",
        ("consolidate", "--sweep"): "Nothing to sweep.",
        ("trust", "--revoke"): "No branch was trusted here.",
        ("sync", tmp_path / "devices"): "Pulled 0 files, and pushed 2.",
        ("rebuild",): "Indexed 4 records.",
        ("migrate",): "Everything is in format 1 already.",
        ("review", "forget", "Ship"): "Archived",
        ("purge", "Ship"): "It may remain in the git history",
    }
    for arguments, words in tour.items():
        done = cli(*arguments, cwd=root)
        assert (done.returncode, words in done.stdout) == (0, True), (arguments, done.stdout, done.stderr)
