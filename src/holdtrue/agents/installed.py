"""The clients that can be connected, and those that this machine has."""

from collections.abc import Callable

from holdtrue import clients
from holdtrue.clients.common.settings import Client, Launch

CLIENTS: dict[str, Callable[[Launch], Client]] = {
    name: clients.load(name, "settings").client for name in clients.having("settings")
}


def installed_clients(launch: Launch) -> dict[str, Client]:
    """Those found under the user's home or on the PATH. Of several for one settings file, the first is taken."""
    found: dict[str, Client] = {}
    for agent, adapter in CLIENTS.items():
        client = adapter(launch)
        if client.installed and all(client.server.file != other.server.file for other in found.values()):
            found[agent] = client
    return found
