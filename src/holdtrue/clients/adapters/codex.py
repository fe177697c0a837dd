from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, folder_from
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = folder_from("CODEX_HOME", Path.home() / ".codex")
    # Codex waits only for a required server. Another one's tools are missing from the first turns.
    server = launch.server(required=True, startup_timeout_sec=30)
    return Client(
        title="Codex",
        program="codex",
        folder=folder,
        server=Server(folder / "config.toml", ("mcp_servers", SERVER_NAME), server),
        hooks=launch.hooks("codex", folder / "hooks.json", "Bash|apply_patch"),
        reads_skills=True,
        advice="Codex skips hooks until you trust them: start it and accept the review, or use /hooks.",
    )
