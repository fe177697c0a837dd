"""What a workspace stored in its format 1 opens whole. Never edit or regenerate workspace-1.sql."""

import sqlite3
from pathlib import Path

import pytest

from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.storage import schema
from tests.workspace.conftest import database, postgres, serve  # noqa: F401
from tests.workspace.running import Person


def test_a_workspace_in_format_1_opens_whole(serve, database, tmp_path):  # noqa: F811
    stored = sqlite3.connect(":memory:")
    stored.executescript((Path(__file__).parent / "workspace-1.sql").read_text())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        patch.setattr(schema, "FORMAT", 1)
        with Workspace(database, tmp_path / "server") as empty:
            for table in ("members", "commits", "entries"):
                for row in stored.execute(f"SELECT * FROM holdtrue_{table}"):
                    empty.database.run(f"INSERT INTO holdtrue_{table} VALUES ({', '.join('?' * len(row))})", *row)
    server = serve(database)
    maria, ci = (Person(server, f"htw_{digit * 64}") for digit in "12")
    (id,) = maria.finds("release day", project="git@example.test:acme/shop.git")
    assert id in maria("recall", project="git@example.test:acme/shop.git")["brief"]
    assert server.http.post("/sign-in", data={"name": "maria", "password": maria.token}).status_code == 401
    assert (ci.member.projects, ci.member.expires_at, ci.finds("release day")) == (("shop",), "2999-01-01", [id])
    assert "Tuesdays" in maria.page(f"/memory/{id}").text  # its first revision
    assert (len(maria.finds("locker")), ci.finds("locker")) == (1, [])
    assert maria("review")["counts"] == {"proposal": 1}
    assert maria("review", action="audit")["rules_in_force"] == 1
    assert ci("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"
