"""The seven tools over HTTP: what differs from a laptop, and what each role may do."""

import asyncio
import json
import re
import shutil

import httpx2
import pytest
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from holdtrue.core.session import operation
from holdtrue.maintenance import health
from holdtrue.surfaces.mcp.server import TOOLS
from holdtrue.surfaces.mcp.tools import ARGUMENTS
from holdtrue.surfaces.web import app as laptop

RULE = "deny command: git push --force"


def with_sdk(person, use, **options):
    async def run():
        async with (
            httpx2.AsyncClient(headers=person.headers, timeout=60) as http,
            Client(streamable_http_client(f"{person.server.url}/mcp", http_client=http), **options) as client,
        ):
            return await use(client)

    return asyncio.run(run())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_lists_the_tools_saves_and_recalls(serve, database, mode):
    maria = serve(database).add("maria")

    async def use(client):
        await client.call_tool("remember", {"text": "Releases ship on Tuesday mornings."})
        return await client.list_tools(), await client.call_tool("recall", {"query": "when do releases ship?"})

    listed, recalled = with_sdk(maria, use, mode=mode)
    assert [tool.name for tool in listed.tools] == list(TOOLS)
    assert not re.search("absolute path|backup|rebuild|transcript's", listed.model_dump_json())
    assert "Tuesday" in json.loads(recalled.content[0].text)["memory"]["items"][0]["text"]


def test_the_sdks_client_is_told_why_it_was_refused(serve):
    maria = serve(size_limit=5_000).add("maria")

    async def use(client):
        with pytest.raises(MCPError, match="5,000 bytes"):
            await client.call_tool("remember", {"text": "word " * 2_000})

    with_sdk(maria, use)


def test_everything_is_the_teams_unless_it_is_personal_or_private(server):
    maria, omar = server.add("maria"), server.add("omar", "reader")
    assert maria("remember", text="Keep commit messages short.")["visibility"] == "team"
    own = maria.saves("My review notes go in the blue notebook.")
    assert omar.finds("commit messages")
    assert (maria.finds("blue notebook"), omar.finds("blue notebook")) == ([own], [])
    assert maria("remember", text="Anything.", visibility="project")["error"]["code"] == "bad_visibility"


def test_a_project_is_a_name_and_ranks_first(server, repo):
    maria = server.add("maria")
    shop = maria.saves("The staging database is called anvil.", project="Shop")
    blog = maria.saves("The staging database is called quill.", tags="proj:blog")
    assert maria.finds("staging database", project="shop")[0] == shop
    assert maria.finds("staging database", project="blog")[0] == blog
    assert "project" not in maria("status")  # the server's own working directory is no project
    for path in (str(repo), "../shop", "~", "C:\\work\\shop"):
        assert maria("recall", query="staging", project=path)["error"]["code"] == "bad_project"


def test_every_revision_names_its_member(serve, database):
    server = serve(database)
    maria, omar = server.add("maria@example.test"), server.add("omar")
    id = maria.saves("Releases ship on Tuesdays.", title="Release day")
    assert omar("remember", text="Releases ship on Thursdays.", title="release day")["action"] == "updated"
    logged = [(entry["member"], entry["actor"], entry["action"]) for entry in omar("review", action="log")["entries"]]
    assert logged == [("omar", "agent", "updated"), ("maria@example.test", "agent", "created")]
    assert omar("review", action="explain", id=id)["origin"]["author"] == "maria@example.test"


def test_a_reader_recalls_keeps_notes_and_proposes_but_changes_nothing_of_the_teams(server):
    maria, ci = server.add("maria"), server.add("ci", "reader")
    id, other = maria.saves("Releases ship on Tuesdays.", title="Release day"), maria.saves("Logs go to Loki.")
    maria("admin", action="lines", op="add", text="The linter is ruff")
    maria("admin", action="lines", op="add", text="The formatter is gofmt")
    own = ci.saves("The flaky test is test_cart.", visibility="private")
    before = maria("review", action="log")
    for tool, arguments in (
        ("remember", {"text": "Builds take ten minutes."}),
        ("remember", {"text": "Releases ship on Tuesdays."}),
        ("remember", {"text": "Releases ship on Fridays.", "id": id}),
        ("link", {"subject": id, "target": other}),
        ("review", {"action": "forget", "id": id}),
        ("review", {"action": "archive", "id": id, "replaced_by": other}),
        ("admin", {"action": "set_visibility", "id": own, "visibility": "team", "confirm": True}),
        ("admin", {"action": "set_visibility", "id": id, "visibility": "private", "confirm": True}),
        ("admin", {"action": "lines", "op": "add", "text": "Tabs are fine"}),
    ):
        error = ci(tool, **arguments)["error"]
        assert (error["code"], "role writer" in error["cause"]) == ("role_too_low", True), arguments
    assert maria("review", action="log") == before
    assert ci("admin", action="lines", op="search", text="linter")["entries"][0]["text"] == "The linter is ruff"
    assert "error" not in ci("link", subject=own, target=id)
    assert ci("review", action="forget", id=own)["forgotten"]
    assert ci("remember", text="Builds need 8 GB of memory.", learned=True)["action"] == "proposed"


def test_only_a_reviewer_in_the_viewer_decides_a_proposal(serve, database):
    server = serve(database)
    ci, maria, rita = server.add("ci", "reader"), server.add("maria"), server.add("rita", "reviewer")
    proposed = ci("remember", text="Builds need 8 GB of memory.", learned=True)
    assert proposed["next_step"].endswith("in the workspace's viewer.")
    assert "Proposed by ci." in rita.page("/inbox").text
    id = proposed["id"]
    for person in (ci, maria, rita):
        for action in ("approve", "reject"):
            assert "reviewer" in str(person("review", action=action, id=id)["error"])
    refused = maria.decides(id)
    assert (refused.status_code, "role reviewer" in refused.text) == (403, True)
    assert not maria.finds("memory for builds")
    assert rita.decides(id).status_code == 303
    assert maria.finds("memory for builds") == [id]
    origin = maria("review", action="explain", id=id)["origin"]
    assert (origin["author"], origin["approved_by"]) == ("ci", "rita")


def test_a_clients_word_that_its_user_agreed_gives_a_token_no_authority(server):
    rita = server.add("rita", "admin")
    id = rita.saves("Builds need 8 GB of memory.", learned=True)

    async def agree(context, params):
        return types.ElicitResult(action="accept", content={"approve": True})

    async def use(client):
        return await client.call_tool("review", {"action": "approve", "id": id})

    assert with_sdk(rita, use, elicitation_callback=agree).is_error
    assert not rita.finds("memory for builds")


def test_rules_wait_for_a_reviewer_and_then_no_token_or_writer_can_touch_them(server):
    maria, rita = server.add("maria"), server.add("rita", "reviewer")
    id = maria.saves("Never force-push.", title="Pushing", enforce=RULE)
    assert maria.decides(id).status_code == 403
    assert rita.decides(id).status_code == 303
    assert maria("review", action="audit")["rules_in_force"] == 1
    for person in (maria, rita):
        assert "reviewer" in str(person("review", action="forget", id=id)["error"])
        assert "reviewer" in str(person("remember", text="Force-push freely.", title="Pushing")["error"])
    version = maria.page(f"/memory/{id}/edit").text.split('name="version" value="')[1].partition('"')[0]
    assert maria.page(f"/memory/{id}/archive", {"version": version}).status_code == 403
    assert rita.page(f"/memory/{id}/archive", {"version": version}).status_code == 303
    assert maria("review", action="audit").get("rules_in_force", 0) == 0


def test_a_member_decides_their_own_private_proposal(server):
    ci, rita = server.add("ci", "reader"), server.add("rita", "admin")
    id = ci.saves("The flaky test is test_cart.", learned=True, visibility="private")
    assert rita("review")["count"] == 0
    assert ci.decides(id).status_code == 303
    assert (ci.finds("flaky test"), rita.finds("flaky test")) == ([id], [])


def test_a_private_note_does_not_retire_a_memory_of_the_teams(server):
    maria = server.add("maria")
    id = maria.saves("Releases ship on Tuesdays.")
    refused = maria("remember", text="Releases ship on Fridays.", visibility="private", supersedes=id)
    assert refused["error"]["code"] == "bad_visibility"
    assert maria.finds("releases") == [id]


def test_a_note_that_is_shared_leaves_its_private_past_behind(server):
    maria, omar = server.add("maria"), server.add("omar")
    id = maria.saves("Omar's parser is a mess.", title="Parser", visibility="private")
    maria.saves("The parser needs more tests.", id=id)
    assert maria("admin", action="set_visibility", id=id, visibility="team", confirm=True)["moved"]
    assert omar.finds("parser") == [id]
    assert "a mess" in maria.page(f"/memory/{id}").text
    assert "a mess" not in omar.page(f"/memory/{id}").text


def test_a_token_that_is_limited_to_projects_sees_and_changes_no_other(server):
    maria, guest = server.add("maria"), server.add("guest", projects="shop")
    hidden = maria.saves("The payroll export runs at midnight.", title="Payroll", project="payroll")
    maria.saves("The payroll vendor is Sage.", project="payroll", learned=True)
    general = maria.saves("Exports are written as CSV.")
    own = guest.saves("The catalogue export runs hourly.")
    assert set(guest.finds("export", limit=10)) == {general, own}
    for action in ("inbox", "log", "audit", "consolidate", "profile"):
        assert "payroll" not in str(guest("review", action=action)).lower()
    assert guest("recall", id=hidden)["error"]["code"] == "not_found"
    assert guest.page(f"/memory/{hidden}").status_code == 404
    assert guest("recall", query="export", project="payroll")["error"]["code"] == "project_not_allowed"
    assert guest("remember", text="Exports are JSON.", id=general)["error"]["code"] == "project_not_allowed"
    assert maria("recall", id=own)["memory"]["items"][0]["project"] == "shop"


def test_the_servers_store_and_files_are_not_a_members_business(server, transcript):
    admin = server.add("ada", "admin")
    for action in ("backup", "migrate", "rebuild", " Backup"):
        assert admin("admin", action=action)["error"]["code"] == "operator_only"
    there, missing = transcript("Always use pnpm here."), "/no/such/file"
    replies = [admin("admin", action="propose_memories", transcript=str(path)) for path in (there, missing)]
    assert replies[0] == replies[1]
    assert replies[0]["error"]["code"] == "no_server_files"
    assert admin("admin", action="propose_memories", text="Always use pnpm here.")["proposals"]


@pytest.mark.parametrize("project", ["", "shop"])
def test_no_action_or_page_reaches_the_servers_own_files(serve, tmp_path, git, transcript, project):
    """The `serve` fixture fails any test whose requests do. This one asks for everything."""
    git(tmp_path, "init")
    (past := tmp_path / "user/.claude/projects/shop").mkdir(parents=True)
    shutil.copy(transcript("Always use pnpm here."), past)
    (tmp_path / "server").mkdir()
    (tmp_path / "server/config.toml").write_text('[reader]\nuse = "command"\ncommand = "cat"\n')
    (file := tmp_path / "cwd/AGENTS.md").write_text("- Never push to main.\n")
    maria = serve().add("maria", "admin", projects=project)  # who is limited to one project is always in it
    named = {"evidence": "AGENTS.md:1", "when": "command: make", "project": project}
    maria("remember", text=f"See {file} and `AGENTS.md`.", **named)
    id = maria.saves(f"Deploys are in {file}.", title="Deploys", project=project)
    rule = maria.saves("Never force a push.", enforce="deny command: git push --force", project=project)
    maria.saves("Deploys go by `make ship`, in src/ship.py.", id=id, project=project)
    readings = ("inbox", "profile", "audit", "log", "explain", "consolidate", "receipt")
    for action in (*readings, "confirm", "helped", "noise", "archive", "restore"):
        for name in ("", id):
            maria("review", action=action, id=name, project=project)
    for action in ARGUMENTS["admin"]:
        for given in ({}, {"id": id}, {"text": str(file)}, {"transcript": str(file)}):
            maria("admin", action=action, project=project, **given)
    for source in (str(file), "../../../../cwd/AGENTS.md", "raw/../../../../../../cwd/AGENTS.md"):
        maria("ingest", sources=source, project=project)
        maria("ingest", sources=source, title="Page", text="Words.", project=project)
        maria("link", subject=id, target=source, rel="governs", project=project)
    for mode in ("", "brief", "conversations"):
        maria("recall", query="deploys" * (mode != "brief"), mode=mode, project=project)
    assert maria("status")["ready"]
    pages = [re.sub("{.*?}", id, route.path) for route in laptop.routes() if "GET" in getattr(route, "methods", ())]
    answers = [maria.page(f"{page}?project={project}&id={rule}&q=deploys").status_code for page in pages]
    assert answers.count(200) > 10
    assert maria.server.watch.trespasses == []


def test_the_watch_notices_an_action_that_reaches_them(server, monkeypatch, tmp_path):
    (file := tmp_path / "settings.txt").write_text("the server's own")
    monkeypatch.setattr(health, "validate", operation(lambda session: {"read": file.read_text()}))
    server.add("maria")("admin", action="validate")
    assert server.watch.trespasses.pop()[:2] == ("open", str(file))


def test_a_token_that_is_pasted_into_a_memory_is_redacted(server):
    maria = server.add("maria")
    id = maria.saves(f"To connect, use {maria.token} as the bearer.")
    assert maria.token not in str(maria("recall", id=id))


def test_the_servers_inference_model_serves_its_members(serve, semantic):
    semantic.semantic_setup(nli=True)
    maria = serve(home="home").add("maria")
    old = maria.saves("University rosters sync from the registrar every night and overwrite enrolments.")
    reply = maria("remember", text="Rosters are pulled from the registrar once a week.")
    assert [doubt["name"] for doubt in reply["possible_contradictions"]] == [old]
