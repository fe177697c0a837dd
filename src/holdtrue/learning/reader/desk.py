"""Jobs that are out with a reader, and answers not yet acted on. So a kill loses no answer that was paid for.

Each is a file in `cache/` that goes as soon as the job ends.
"""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdtrue.core.store import files
from holdtrue.learning.reader.job import Job
from holdtrue.model.result import compact

_WITH_AN_AGENT_SECONDS = 3_600  # after which a job that an agent took is free again


def job_file(home: Path, id: str) -> Path:
    return _folder(home) / f"{id}.job"


def answer_file(job: Path) -> Path:
    return job.with_suffix(".answer")


def put(home: Path, job: Job, run: str, *, with_an_agent: bool = False) -> Path:
    _folder(home).mkdir(0o700, parents=True, exist_ok=True)
    data = {"job": job, "run": run, "until": time.time() + _WITH_AN_AGENT_SECONDS if with_an_agent else 0}
    files.replace(file := job_file(home, job.id), compact(data).encode(errors="replace"))
    return file


def read(file: Path) -> dict[str, Any]:
    """Empty if it is gone or damaged."""
    with suppress(OSError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return {}


def out(home: Path) -> Iterator[tuple[Job, str, bool]]:
    """Each job that is out, with its run, and whether an agent may still answer it."""
    for file in sorted(_folder(home).glob("*.job")):
        if data := read(file):
            yield Job.from_json(data["job"]), data["run"], data["until"] > time.time()


def remove(home: Path, id: str) -> None:
    for file in (job_file(home, id), answer_file(job_file(home, id))):
        file.unlink(missing_ok=True)


def clear(home: Path) -> None:
    """For a purge: any job may hold the text. Its material stays unread, so nothing is lost."""
    shutil.rmtree(_folder(home), ignore_errors=True)


def _folder(home: Path) -> Path:
    return home / "cache" / "jobs"
