import warnings

import pytest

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


@pytest.fixture
def server(serve):
    return serve()
