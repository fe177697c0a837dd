"""Prometheus metrics. Anyone who can reach the server may read them, so none names a member or counts memories."""

import time

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdtrue.surfaces.mcp.server import TOOLS

ROUTES = ("mcp", "sync", "healthz", "metrics")  # any other path is the viewer's, and may hold an id
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("holdtrue_requests", "Requests answered.", ("route", "status"), registry=registry)
        self._seconds = Histogram(
            "holdtrue_request_seconds", "Time to answer.", ("route",), buckets=_SECONDS, registry=registry
        )
        self._calls = Counter("holdtrue_tool_calls", "MCP tool calls.", ("tool", "outcome"), registry=registry)

    def count_call(self, tool: str, *, failed: bool) -> None:
        self._calls.labels(tool if tool in TOOLS else "unknown", "error" if failed else "ok").inc()

    async def page(self, request: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            name, started = scope.get("path", "").strip("/"), time.perf_counter()
            route = name if name in ROUTES else "viewer"

            async def noting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    self._requests.labels(route, message["status"]).inc()
                    self._seconds.labels(route).observe(time.perf_counter() - started)
                await send(message)

            await app(scope, receive, noting)

        return measured
