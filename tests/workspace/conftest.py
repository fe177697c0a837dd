import warnings
from contextlib import ExitStack

import pytest

from benchmarks.inside import Inside
from tests.web.conftest import browser  # noqa: F401
from tests.workspace.postgres import Postgres, programs
from tests.workspace.running import Running

NO_POSTGRES = "POSTGRESQL'S PROGRAMS (initdb, pg_ctl) ARE NOT ON THE PATH, SO THE WORKSPACE WAS NOT TESTED ON IT"


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        warnings.warn(NO_POSTGRES, stacklevel=1)
        pytest.skip(NO_POSTGRES)
    with Postgres() as running:
        yield running


@pytest.fixture(params=["home", "postgres"])
def database(request):
    """The URL of an empty database, or None for the one in the home. A test that asks for it runs with both."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """serve(database=None, home="server", **options) is a running server, whose home is `tmp_path / home`."""
    monkeypatch.setenv("HOLDTRUE_DEBUG", "1")
    started = []

    def start(database=None, home="server", **options):
        started.append(Running(database, tmp_path / home, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()
    assert [server.watch.trespasses for server in started if server.watch.trespasses] == []


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def join(store, monkeypatch):
    """join(person) syncs the test's store, or another laptop, with that member's workspace."""

    def sync(person, laptop=store, **options):
        monkeypatch.setenv("HOLDTRUE_TOKEN", person.token)
        return laptop.team_sync(person.server.url, **options)

    return sync


@pytest.fixture
def laptop(tmp_path):
    """laptop(name) is another machine's store."""
    with ExitStack() as opened:
        yield lambda name: opened.enter_context(Inside(tmp_path / name))


@pytest.fixture
def tab(browser, server):  # noqa: F811
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    page, faults, addresses = browser.new_page(base_url=server.url), [], []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: addresses.append(request.url))
    page.expect = expect
    yield page
    page.context.close()
    assert not faults
    assert not any("htw_" in address for address in addresses)
