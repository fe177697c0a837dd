"""Turning a scripted conversation into a transcript, by playing it to a real client with the scripted model.

The script's commands are never run. The client is given a stand-in for its shell, which prints the output that
the script has for the next command, and exits with its status.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

from tests.e2e import sandbox
from tests.e2e.conftest import HERE, Machine

COMMANDS = HERE / "node_modules" / ".bin"
TRANSCRIPTS = {
    "claude-code": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/*/*/*/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
}
# Clients quote a command in their own ways, so it is recognised by its letters and digits.
STAND_IN = """#!/bin/bash
asked="$*"
for step in {steps}/*.sh; do
  letters=${{step##*/}}; letters=${{letters#*-}}
  if [[ -f $step && ${{asked//[^a-zA-Z0-9]/}} == *"${{letters%.sh}}"* ]]; then source "$step"; fi
  break
done
"""


def play(script: dict, agent: str, folder: Path) -> list[Path]:
    """The transcripts of a script in one client. They are kept in `folder`, and made only if they are not there."""
    if not (folder / "played").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "steps").mkdir(parents=True)
        machine = Machine(folder, COMMANDS, agent)
        machine.commit({"README.md": "A project"})
        shell = folder / "bin" / "bash"  # Gemini finds it on the path, and Claude Code is told of it
        shell.write_text(STAND_IN.format(steps=shlex.quote(str(folder / "steps"))))
        shell.chmod(0o755)
        # Codex starts the system's Bash, as a login shell.
        machine.write(machine.home, {".bash_profile": f'exec {shlex.quote(str(shell))} "$BASH_EXECUTION_STRING"\n'})
        for number, (prompt, *steps) in enumerate(_turns(script["steps"])):
            _play_turn(machine, folder, prompt["user"], steps, resume=number > 0)
        shutil.rmtree(machine.repo)  # `learn` then takes the conversation for the current project's
        (folder / "played").touch()
    return sorted((folder / "home").glob(TRANSCRIPTS[agent]))


def _turns(steps: list[dict]) -> list[list[dict]]:
    starts = [at for at, step in enumerate(steps) if "user" in step]
    return [steps[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _play_turn(machine: Machine, folder: Path, prompt: str, steps: list[dict], *, resume: bool) -> None:
    client, shell, replies = machine.client, str(folder / "bin" / "bash"), []
    for number, step in enumerate(steps):
        if "run" in step:
            file = folder / "steps" / f"{number:03}-{re.sub('[^a-zA-Z0-9]', '', step['run'])[:80]}.sh"
            file.write_text(f'/bin/rm "$step"; printf "%s\\n" {shlex.quote(step["output"])}; exit {step["exit"]}\n')
            replies.append(client.shell(step["run"]))
        elif "edit" in step:
            (machine.repo / step["edit"]).unlink(missing_ok=True)  # a client won't overwrite what it has not read
            replies.append(client.create(machine.repo / step["edit"]))
        else:
            replies.append({"text": step["answer"]})
    environment = machine.environment | client.environment | {"CLAUDE_CODE_SHELL": shell}
    result = sandbox.run([*_command(machine, resume), prompt], environment, machine.repo, replies)
    assert result["status"] == 0, result["output"]
    for refused in (folder / "steps").iterdir():
        print(f"{folder.name}: the client did not pass {refused.name} to the shell", file=sys.stderr)
        refused.unlink()


def _command(machine: Machine, resume: bool) -> list[str]:
    name, *options = machine.client.command
    if machine.agent == "codex":
        options += ["--disable", "shell_snapshot", *(["resume", "--last"] if resume else [])]
    elif resume:
        options[:0] = ["--continue"] if machine.agent == "claude-code" else ["--resume", "latest"]
    return [str(COMMANDS / name), *options]
