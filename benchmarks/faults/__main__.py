import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.faults import fuzz, storage

MOUNTING = ("full_disk", "read_only")
STORAGE = ("crowd", "kills", *MOUNTING, "damaged_cache", "limits")


def trial(name, seconds, work):
    os.environ.update(HOME=str(work), HOLDTRUE_HOME=str(work / "home"))
    os.environ.pop("CLAUDE_PROJECT_DIR", None)
    os.chdir(work)
    outcome = getattr(storage, name)(work / "home") if name in STORAGE else fuzz.run(name, seconds)
    print(f"| {name} | {outcome} |")


def main():
    names = [*STORAGE, *fuzz.TARGETS]
    parser = argparse.ArgumentParser(description="Try to break a store.")
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--seconds", type=float, default=120, help="how long each parser is fuzzed")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        return trial(options.trials[0], options.seconds, options.inside)
    failed = False
    for name in options.trials or names:
        # The small disks are mounted in a namespace of the trial's own, and vanish with it.
        private = ["unshare", "--map-root-user", "--mount"] if name in MOUNTING else []
        with tempfile.TemporaryDirectory() as work:
            arguments = [name, "--seconds", str(options.seconds), "--inside", work]
            failed |= bool(subprocess.run([*private, sys.executable, "-m", "benchmarks.faults", *arguments]).returncode)
    return int(failed)


sys.exit(main())
