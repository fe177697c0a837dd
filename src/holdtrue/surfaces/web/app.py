"""The viewer as an ASGI application: its routes, behind the gate."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from holdtrue.content.pages.render import environment
from holdtrue.core.session import Session
from holdtrue.surfaces.web.routes import (
    changes,
    graph,
    inbox,
    lines,
    memory,
    merge,
    new,
    overview,
    projects,
    receipts,
    search,
    stale,
    undo,
    visibility,
)
from holdtrue.surfaces.web.security import Gate, ViewerAccess
from holdtrue.surfaces.web.visit import Site, not_found

TEMPLATES = Path(__file__).parent / "templates"
_PARTS = (
    overview,
    projects,
    search,
    new,
    memory,
    changes,
    visibility,
    lines,
    merge,
    undo,
    inbox,
    stale,
    graph,
    receipts,
)


def routes() -> list[BaseRoute]:
    """Every page. A workspace serves them too."""
    static = StaticFiles(packages=[("holdtrue.surfaces.web", "static"), ("holdtrue.content.pages", "static")])
    return [Mount("/static", static), *(route for part in _PARTS for route in part.routes), not_found]


def application(session: Session, slow_session: Session, access: ViewerAccess) -> ASGIApp:
    app = Starlette(routes=routes())
    templates = environment(TEMPLATES)
    app.state.site = Site(session, access.root, templates)
    app.state.slow_site = Site(slow_session, access.root, templates, app.state.site.steps)
    return Gate(app, access)
