"""What the operator chose for a server."""

from holdtrue.model.result import Frozen

CLIENT_SECRET = "HOLDTRUE_CLIENT_SECRET"  # the variable that has it
USUAL_PORT = 4654
REQUESTS_A_MINUTE = 1_200
REQUEST_BYTES = 1_000_000  # a text of 65,536 bytes fits, however it is escaped


class ServerOptions(Frozen, kw_only=True):
    host: str = "127.0.0.1"
    port: int = USUAL_PORT
    insecure: bool = False
    public_url: str = ""  # the address that members use, where a proxy makes it differ
    issuer: str = ""
    client_id: str = ""  # ours at the issuer, for people to sign in there
    audience: str = ""  # what the issuer's tokens must be for; by default, the address of /mcp
    rate_limit: int = REQUESTS_A_MINUTE  # for each member, in each process; 0 for none
    size_limit: int = REQUEST_BYTES
