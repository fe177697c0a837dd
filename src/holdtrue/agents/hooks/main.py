"""The entry point. Whatever goes wrong inside, the agent goes on: the failure is logged and the exit status is 0."""

import gc
import json
import os
import sys

from holdtrue import clients
from holdtrue.agents.hooks.call import HookCall, note_failure
from holdtrue.clients.common.hook import EVENTS
from holdtrue.model.home import IN_A_READER, home_path

_MODULES = {"pre-tool": "tool_calls", "post-tool": "tool_calls", "prompt": "prompt"}  # with a function for each
_USAGE = f"""usage: holdtrue-hook AGENT EVENT
  AGENT  {", ".join(clients.having("hook"))}
  EVENT  {", ".join(EVENTS)}
The client sends its event as JSON on standard input. `holdtrue connect AGENT --hooks` sets this up."""


def main() -> int:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        print(_USAGE)
        return 0
    if len(arguments) != 2 or arguments[0] not in clients.having("hook") or arguments[1] not in EVENTS:
        print(_USAGE, file=sys.stderr)
        return 1  # to every client, 2 means "block the call"
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:  # it would misread file names
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.disable()  # the process is over before a collection could pay for itself
    agent, stage = arguments
    client, reply = clients.load(agent, "hook").HOOKS, None
    try:
        hook = HookCall(agent, stage, home_path(), sys.stdin.buffer.read())
        client = hook.client
        if not (hook.is_repeat() or (os.environ.get(IN_A_READER) and stage != "pre-tool")):
            module = __import__(f"holdtrue.agents.hooks.{_MODULES.get(stage, 'start_and_end')}", fromlist=["*"])
            hook.keep_order()
            reply = getattr(module, stage.replace("-", "_"))(hook)
            hook.note_done()
    except Exception as error:  # noqa: BLE001
        note_failure(home_path(), f"{agent} {stage}", error)
    sys.stdout.write(json.dumps(reply) if reply else client.silence)
    return 0


def run() -> None:
    """The `holdtrue-hook` command. It skips the interpreter's tidying up, which the agent would wait for."""
    status = main()
    try:
        sys.stdout.flush()
    finally:
        os._exit(status)
