"""OpenCode's second version, for settings that don't yet show which one they are for."""

from holdtrue.clients.common.settings import ByUrl
from holdtrue.clients.opencode import settings

REMOTE = ByUrl(settings.REMOTE.entry)
client = settings.second_version
