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


def test_the_demo_does_the_main_job_and_leaves_nothing(cli, home):
    shown = cli("demo").stdout
    for expected in ("conflict", "url_password", "deny", "anchors: retry.py", "removed"):
        assert expected in shown
    assert "error" not in shown
    assert not home.exists()
