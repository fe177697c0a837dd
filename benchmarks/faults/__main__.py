import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.faults import fuzz, hooks, interruptions, storage

MOUNTING = (storage.full_disk, storage.read_only, hooks.hooks_on_a_full_disk, hooks.hooks_on_a_read_only_disk)
OTHERS = (storage.crowd, storage.kills, storage.damaged_cache, storage.limits, *interruptions.TRIALS)
TRIALS = {each.__name__: each for each in (*OTHERS, *MOUNTING)}


def trial(name, seconds, work):
    for variable in [key for key in os.environ if key.startswith(("HOLDTRUE_", "CLAUDE", "CODEX_", "GEMINI_", "XDG_"))]:
        del os.environ[variable]
    os.environ.update(HOME=str(work), HOLDTRUE_HOME=str(work / "home"))
    os.chdir(work)
    outcome = TRIALS[name](work / "home") if name in TRIALS else fuzz.run(name, seconds)
    print(f"| {name} | {outcome} |")


def main():
    names = [*TRIALS, *fuzz.TARGETS]
    parser = argparse.ArgumentParser(description="Try to break a store.")
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--seconds", type=float, default=20, help="the CPU time for fuzzing each parser")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.trials) - set(names):
        parser.error(f"no such trial: {', '.join(unknown)}")
    if options.inside:
        return trial(options.trials[0], options.seconds, options.inside)
    failed = False
    for name in options.trials or names:
        # The small disks are mounted in a namespace of the trial's own, and vanish with it.
        private = ["unshare", "--map-root-user", "--mount"] if TRIALS.get(name) in MOUNTING else []
        with tempfile.TemporaryDirectory() as work:
            arguments = [name, "--seconds", str(options.seconds), "--inside", work]
            failed |= bool(subprocess.run([*private, sys.executable, "-m", "benchmarks.faults", *arguments]).returncode)
    return int(failed)


sys.exit(main())
