"""One adapter for each client. A reply is in that client's form alone: Codex ignores one with a key it doesn't know."""

from holdtrue.hooks.clients.base import Client

NAMES = ("claude-code", "codex", "gemini", "cursor")


def named(name: str) -> Client:
    client: Client = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["CLIENT"]).CLIENT
    return client
