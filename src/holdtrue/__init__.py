"""Local memory for coding agents.

Names are imported on first use, because the hooks load this package on every tool call.
"""

__version__ = "0.2.0"
__all__ = ["Holdtrue", "HoldtrueError", "Record"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.model.errors import HoldtrueError
    from holdtrue.model.records import Record
    from holdtrue.surfaces.api import Holdtrue

_MODULES = {"Holdtrue": "surfaces.api", "HoldtrueError": "model.errors", "Record": "model.records"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'holdtrue' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"holdtrue.{_MODULES[name]}"), name)
