"""Putting one job to a reader, in a process of its own, so that a kill loses no answer that was paid for.

That process holds the reader to its limits. The job and its answer are files in `cache/` until the job ends.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from holdtrue.core.store import files
from holdtrue.core.store.lock import Lock
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.reader import answer
from holdtrue.learning.reader.job import Job, tokens
from holdtrue.learning.reader.readers import CLIENTS, COMMAND, Reader
from holdtrue.learning.transcripts import READERS_FOLDER
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import IN_A_READER, state_path
from holdtrue.model.result import compact
from holdtrue.model.text import one_line, shorten

_ALONE_SECONDS = 60  # that a reader still gets once nobody waits for it
# They would tie the reader to the conversation that it was started from, or give it a workspace.
_WITHHELD = (
    *("CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "GEMINI_PROJECT_DIR"),
    *("GEMINI_CLI_IDE_SERVER_PORT", "GEMINI_CLI_IDE_WORKSPACE_PATH", "HOLDTRUE_TOKEN", "PWD", "OLDPWD"),
)

_WITH_AN_AGENT_SECONDS = 3_600  # after which a job that an agent took is free again
_FOLDER = "cache/jobs"


def put(home: Path, job: Job, run: str, *, with_an_agent: bool = False) -> Path:
    (home / _FOLDER).mkdir(0o700, parents=True, exist_ok=True)
    data = {"job": job, "run": run, "until": time.time() + _WITH_AN_AGENT_SECONDS if with_an_agent else 0}
    files.replace(file := home / _FOLDER / f"{job.id}.job", compact(data).encode(errors="replace"))
    return file


def out(home: Path) -> Iterator[tuple[Job, str, bool]]:
    """Each job that is out, with its run, and whether an agent may still answer it."""
    for data in filter(None, map(_read, sorted((home / _FOLDER).glob("*.job")))):
        yield Job.from_json(data["job"]), data["run"], data["until"] > time.time()


def result(home: Path, job: Job) -> dict[str, Any]:
    """Its `answer` or its `failure`, or nothing if the reader has left neither."""
    return _read(home / _FOLDER / f"{job.id}.answer")


def remove(home: Path, job: Job) -> None:
    for ending in ("job", "answer"):
        (home / _FOLDER / f"{job.id}.{ending}").unlink(missing_ok=True)


def clear(home: Path) -> None:
    """For a purge: any job may hold the text. Its material stays unread, so nothing is lost."""
    shutil.rmtree(home / _FOLDER, ignore_errors=True)


def _read(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return {}


def ask(home: Path, job: Path, reader: Reader, recipient: str) -> None:
    # With -P, nothing is imported from the working directory.
    command = [sys.executable, "-P", "-m", __name__, str(home), str(job), recipient, str(os.getpid())]
    subprocess.run(command, input=compact(reader).encode(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def wait_for_any_other(home: Path) -> None:
    """One that was started by a process which has since been killed may still be at work."""
    with _lock(home).hold(2 * _ALONE_SECONDS):
        pass


def _lock(home: Path) -> Lock:
    return Lock(Path(state_path(str(home), "asking.lock")))


def _main(home: Path, job: Path, recipient: str, asker: int) -> None:
    reader = Reader(**json.load(sys.stdin))
    with _lock(home).hold(), tempfile.TemporaryDirectory(prefix=READERS_FOLDER, ignore_cleanup_errors=True) as folder:
        try:
            result = _answer_to(_read(job)["job"]["text"], reader, recipient, Path(folder), asker)
        except (OSError, ValueError, KeyError, subprocess.SubprocessError) as error:
            result = {"failure": f"It could not be started: {shorten(Redactor()(str(error)), 200)}", "refused": True}
        if job.exists():  # unless a purge has cleared it
            files.replace(job.with_suffix(".answer"), compact(result).encode(errors="replace"))


def _answer_to(text: str, reader: Reader, recipient: str, folder: Path, asker: int) -> dict[str, Any]:
    (empty := folder / "empty").mkdir()
    (scratch := folder / "home").mkdir()
    environment = {name: value for name, value in os.environ.items() if name not in _WITHHELD} | {IN_A_READER: "1"}
    command: str | list[str] = reader.command
    if recipient != COMMAND:
        client = CLIENTS[recipient]
        launch = client.prepare(shutil.which(client.program) or client.program, scratch, reader.model)
        command, environment = launch.arguments, environment | launch.environment
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as errors:
        given.write(text.encode())
        given.seek(0)
        process = psutil.Popen(
            command, shell=recipient == COMMAND, cwd=empty, env=environment, stdin=given, stdout=printed, stderr=errors
        )
        if cause := _watch(process, (printed, errors), reader.seconds, asker):
            return {"failure": cause}
        output, complaint = _content(printed), _content(errors)
    if process.returncode:
        said = _last_line(complaint, text) or _last_line(output, text)
        return {"failure": f"It ended with status {process.returncode}{said}", "refused": True}
    try:
        return {"answer": answer.parse(output), "tokens": tokens(output)}
    except HoldtrueError as error:
        said = _last_line(output, text) if len(output) < 300 else ""  # such as the notice of a usage limit
        return {"failure": f"{error.cause.removesuffix('.')}{said}", "tokens": tokens(output)}


def _watch(process: psutil.Popen, outputs: tuple[IO[bytes], ...], seconds: int, asker: int) -> str:
    """Wait for the reader, and end it with all that it started. Returns why it was stopped, or ""."""
    deadline, started = time.monotonic() + seconds, {process}
    try:
        while process.poll() is None:
            if sum(os.fstat(file.fileno()).st_size for file in outputs) > 10 * answer.LONGEST:
                return f"The answer is over the limit of {answer.LONGEST:,} bytes"
            if time.monotonic() > deadline:
                return f"It did not answer within {seconds} seconds (`reader.timeout`)"
            if os.getppid() != asker and os.name != "nt":
                deadline = min(deadline, time.monotonic() + _ALONE_SECONDS)
            with suppress(psutil.Error):
                process.wait(0.2)
        return ""
    finally:
        with suppress(psutil.Error):
            started.update(process.children(recursive=True))
        for each in started:
            with suppress(psutil.Error):
                each.kill()


def _content(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(10 * answer.LONGEST).decode(errors="replace")


def _last_line(printed: str, job: str) -> str:
    """What a reader said of its failure, unless it only repeats the job."""
    line = Redactor()(printed).strip().rpartition("\n")[2].strip()
    return f": {shorten(one_line(line), 200)}" if line and line not in job else ""


if __name__ == "__main__":
    _main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
