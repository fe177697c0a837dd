"""Where things live in the home. Plain strings, since `pathlib` is too slow to import in a hook."""

import os

FORMAT = 1
PROJECT_FOLDER = ".holdtrue"
IN_A_READER = "HOLDTRUE_READER"  # a variable that is set for a reader, so that an agent used as one gets only the rules


def home_path() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("HOLDTRUE_HOME") or "~/.holdtrue"))


def state_path(home: str, name: str) -> str:
    """A file of machine-local state, which is never synced."""
    return os.path.join(home, "state", name)


def switched_off(feature: str) -> bool:
    """Whether the environment says, for example, HOLDTRUE_USAGE=off."""
    return os.environ.get(f"HOLDTRUE_{feature}", "").strip().lower() in {"off", "0", "false", "no"}
