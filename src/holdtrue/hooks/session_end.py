"""At the end of a conversation: propose what the user said that is worth keeping.

Clients give this hook a second or so. It hands the transcript to a detached process, which ends with its work.
"""

import json
import os
import subprocess
import sys

from holdtrue.guard import failures
from holdtrue.hooks.event import Event
from holdtrue.model.home import home_path

_NEEDED = ("transcript_path", "session_id", "conversation_id")


def answer(event: Event) -> None:
    if not event.text("transcript_path"):
        return
    payload = {"cwd": event.folder, **{key: event.text(key) for key in _NEEDED}}
    subprocess.Popen(
        # With -P, nothing is imported from the working directory, which is the agent's to write to.
        [sys.executable, "-P", "-X", "utf8", "-m", __name__, event.agent, json.dumps(payload)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


def capture(agent: str, payload: str) -> None:
    try:
        from holdtrue.learning.capture import capture_transcript

        event = Event(agent, home_path(), json.loads(payload))
        if os.path.isfile(transcript := event.text("transcript_path")):  # a conversation with no turn has none
            with event.open() as session:
                capture_transcript(session, agent, transcript, event.session_id)
    except Exception as error:  # noqa: BLE001 (nobody is there to see it but `status`)
        failures.record(home_path(), f"{agent} session-end", error)


if __name__ == "__main__":
    capture(*sys.argv[1:])
