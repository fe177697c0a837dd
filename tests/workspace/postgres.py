"""A PostgreSQL of our own in a temporary folder, for the tests and the benchmarks."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def programs():
    """The folder of PostgreSQL's server programs, or None. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self):
        self.folder, self.port, self._databases = Path(tempfile.mkdtemp(prefix="holdtrue-pg-")), free_port(), 0
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)

    def __enter__(self):
        self.run("initdb", "--no-sync", "--auth=trust", "--username=holdtrue", "--encoding=UTF8", "--locale=C", "data")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def run(self, program, *arguments, input=b""):
        command = [programs() / program, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, input=input, env={})
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.run("pg_ctl", "start", "--wait", "--timeout=300", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would: no checkpoint, so the next start replays the log."""
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate", "-D", "data")

    def url(self, name):
        return f"postgresql://holdtrue@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        self._databases += 1
        name = f"workspace{self._databases}"
        self.run("createdb", "-h", "127.0.0.1", "-p", self.port, "-U", "holdtrue", name)
        return self.url(name)

    def backup(self, url):
        return self.run("pg_dump", "--format", "custom", url)

    def restore(self, backup):
        """The URL of a new database that holds what the backup does."""
        self.run("pg_restore", "--dbname", url := self.new_database(), input=backup)
        self.run("psql", "--command", "ANALYZE", url)
        return url
