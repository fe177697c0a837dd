"""OpenCode's second version, for settings that don't yet show which one they are for."""

from holdtrue.clients import opencode
from holdtrue.clients.common.settings import WorkspaceEntry

REMOTE = WorkspaceEntry(opencode.REMOTE.entry)
client = opencode.second_version
