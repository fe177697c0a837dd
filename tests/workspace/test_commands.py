"""The operator's commands, run as the operator runs them."""

import json
import subprocess

import httpx2
import pytest

from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.workspace_wire import workspace_address
from tests.conftest import BIN


@pytest.fixture
def operate(cli):
    """operate(server, *arguments) runs `holdtrue workspace ...` on that server's workspace, and gives the JSON."""

    def run(server, *arguments):
        where = {"HOLDTRUE_HOME": str(server.home), "HOLDTRUE_DATABASE": server.database or ""}
        return cli("workspace", *arguments, "--json", env=where).json

    return run


def test_the_first_day_of_an_operator_and_no_token_in_what_the_server_prints(cli):
    command = [BIN / "holdtrue", "workspace", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            first = cli("workspace", "member", "add", "maria", "--role", "Writer", "--json").json["token"]
            second = cli("workspace", "member", "rotate", "maria").stdout.split("token: ")[1].split()[0]

            def status(token):
                return httpx2.get(f"{url}/sync", headers={"authorization": f"Bearer {token}"}).status_code

            assert (status(first), status(second)) == (401, 200)
            link = cli("workspace", "member", "invite", "maria", env={"HOLDTRUE_PUBLIC_URL": url}).stdout.split(
                "invitation: "
            )[1]
            assert "Choose a password" in httpx2.get(link.split()[0]).text
            assert cli("workspace", "member", "set-projects", "maria", "--project", "Shop", "--json").json[
                "projects"
            ] == ["shop"]
            httpx2.post(f"{url}/mcp?token={second}", content=second, headers={"authorization": f"Bearer {second}"})
            listed = cli("workspace", "member", "list", "--json")
            assert [(each["name"], each["role"]) for each in listed.json["members"]] == [("maria", "writer")]
            assert cli("workspace", "member", "remove", "maria").returncode == 0
            assert status(second) == 401
        finally:
            server.terminate()
        assert "htw_" not in server.stdout.read() + listed.stdout


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["serve", "--host", "0.0.0.0"], "insecure"),
        (["serve", "--port", "0", "--issuer", "http://login.example.test"], "bad_issuer"),
        (["member", "list", "--database", "mysql://root:hunter2@db/x"], "bad_database"),
        (["member", "list", "--database", "postgresql://root:hunter2%zz@db/x"], "bad_database"),
        (["member", "add", "maria", "--role", "owner"], "bad_role"),
        (["member", "add", "../maria", "--role", "admin"], "bad_name"),
        (["member", "add", "maria", "--role", "admin", "--expires-at", "soon"], "bad_date"),
        (["member", "remove", "nobody"], "not_found"),
    ],
)
def test_bad_input_is_named_and_no_password_is_repeated(cli, arguments, code):
    done = cli("workspace", *arguments, "--json")
    assert (done.returncode, done.json["error"]["code"]) == (2, code)
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "url", ["http://memory.example.test", "https://htw_1@example.test", "https://example.test/?token=1", "example.test"]
)
def test_a_token_is_not_sent_where_it_would_be_exposed(url):
    with pytest.raises(HoldtrueError):
        workspace_address(url)


def test_a_team_moves_out_and_in_with_its_history_and_without_private_notes(serve, database, operate, tmp_path):
    old, new = serve(home="old"), serve(database, "new")
    maria, omar = old.add("maria", "reviewer"), old.add("omar")
    id = maria.saves("Releases ship on Tuesdays.", title="Release day", project="shop")
    omar.saves("Releases ship on Thursdays.", id=id)
    rule = maria.saves("Never force-push.", enforce="deny command: git push --force")
    maria.decides(rule)
    maria("link", subject=id, target=rule), maria("admin", action="lines", op="add", text="The linter is ruff")
    note = maria.saves("My quokka sleeps at noon.", visibility="private")
    maria("link", subject=id, target=note)

    out = tmp_path / "export"
    assert operate(old, "export", out) == {"path": str(out), "files": 5, "revisions": 3}
    exported = "".join(path.read_text() for path in out.rglob("*") if path.is_file())
    assert ("quokka" in exported, note in exported) == (False, False)
    assert operate(old, "export", out)["error"]["code"] == "not_empty"

    imported = operate(new, "import", out)
    assert (imported["imported"], imported["rules_waiting"], imported["skipped"]) == (5, [rule], [])
    assert operate(new, "import", out)["imported"] == 0
    reader = new.add("ci", "reader")
    assert (reader.finds("release day", project="shop")[0], len(reader.finds("linter"))) == (id, 1)
    assert reader("review")["counts"] == {"rule": 1}
    operate(new, "export", again := tmp_path / "again")
    assert {str(p.relative_to(again)): sorted(p.read_text().splitlines()) for p in again.rglob("*.*")} == {
        str(p.relative_to(out)): sorted(p.read_text().splitlines()) for p in out.rglob("*.*")
    }


def test_a_team_in_git_comes_in_with_its_commits_as_history(server, operate, make_repo, git):
    note = "---\nid: day\ntitle: Release day\nproject: shop@0123456789ab\n---\nReleases ship on {}, after the tests.\n"
    files = {
        "memories/day.md": note.format("Tuesdays"),
        "memories/mine.md": "---\nvisibility: private\n---\nMy quokka sleeps at noon.",
        "memories/broken.md": "---\ntitle: [\n---\nText.",
        "memories/deploy.md": "Deploy with password=hunter2hunter2 on Mondays.",
    }
    team = make_repo("team", files)
    (team / "memories/day.md").write_text(note.format("Thursdays"))
    git(team, "commit", "-qam", "Move the day", "--author", "Omar <omar@example.test>")
    git(team, "mv", "memories/day.md", "memories/release day.md"), git(team, "commit", "-qm", "Rename")
    imported = operate(server, "import", team)
    assert (imported["imported"], len(imported["skipped"]), imported["redacted"]) == (2, 2, ["password"])
    maria = server.add("maria")
    page = maria.page("/memory/day").text
    assert ("Tuesdays" in page, "Omar" in page, maria.finds("quokka")) == (True, True, [])
    assert "day" in maria("recall", project="shop")["brief"]
    assert b"hunter2" not in b"".join(path.read_bytes() for path in server.home.rglob("*") if path.is_file())


def test_a_projects_tree_and_a_plain_folder_come_in_but_a_home_does_not(server, operate, store, repo, home, tmp_path):
    store.init()
    id = store.remember("The cart keeps prices in cents.").id
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Pager.md").write_text("The pager rota changes on Mondays.")
    assert operate(server, "import", repo)["project"] == repo.name
    assert operate(server, "import", tmp_path / "vault")["imported"] == 1
    assert operate(server, "import", home)["error"]["code"] == "bad_source"
    maria = server.add("maria")
    assert id in maria("recall", project=repo.name)["brief"]
    assert maria.finds("pager rota")
