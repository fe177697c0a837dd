"""Hooks whose program is gone or broken, in the real clients that would otherwise refuse, or allow, every call."""

import sys
from pathlib import Path

import pytest


def connect_with_programs_in(machine, folder):
    machine.commit({f"{folder.name}.md": "shop"})
    _, hooks = (
        Path(each["path"]) for each in machine.holdtrue("connect", machine.agent, "--hooks", "--write")["changes"]
    )
    hooks.write_text(hooks.read_text().replace(str(Path(sys.executable).parent), str(folder)))


@pytest.mark.parametrize("machine", ["copilot", "opencode"], indirect=True)
def test_tools_still_run_once_holdtrue_is_uninstalled(machine):
    connect_with_programs_in(machine, machine.home / "gone")
    machine.converse("Hello.", [machine.client.shell("touch allowed")])
    assert (machine.repo / "allowed").exists()


@pytest.mark.parametrize("machine", ["opencode"], indirect=True)
def test_a_call_that_could_not_be_checked_is_refused(machine):
    machine.write(machine.home, {"broken/holdtrue-hook": "#!/bin/sh\nexit 1\n"})
    (machine.home / "broken/holdtrue-hook").chmod(0o755)
    connect_with_programs_in(machine, machine.home / "broken")
    result = machine.converse("Hello.", [machine.client.shell("touch unchecked")])
    assert not (machine.repo / "unchecked").exists()
    assert "holdtrue doctor" in str(result["requests"][-1])
