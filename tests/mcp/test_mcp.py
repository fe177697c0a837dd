"""The MCP server, through the SDK's client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from holdtrue.surfaces.mcp.server import Server


def over_stdio(conversation, **options):
    async def run():
        server = StdioServerParameters(command=sys.executable, args=["-m", "holdtrue", "mcp"], env=dict(os.environ))
        async with Client(server, **options) as client:
            return await conversation(client)

    return asyncio.run(run())


def test_seven_tools_in_a_small_list_each_answering_once():
    async def conversation(client):
        await client.call_tool("remember", {"text": "Staging listens on port 8443", "tags": "ops, net"})
        return await client.list_tools(), await client.call_tool("recall", {"query": "staging port"})

    listed, result = over_stdio(conversation)
    assert [tool.name for tool in listed.tools] == ["status", "recall", "remember", "link", "ingest", "review", "admin"]
    assert len(json.dumps(listed.model_dump(by_alias=True, exclude_none=True))) < 9000
    assert {tool.name for tool in listed.tools if tool.annotations.read_only_hint} == {"status", "recall"}
    (block,) = result.content
    assert result.structured_content is None
    assert json.loads(block.text)["memory"]["items"][0]["tags"] == ["ops", "net"]


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_project_comes_from_the_clients_roots(make_repo, mode):
    root = make_repo("from roots")

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri())])

    result = over_stdio(lambda client: client.call_tool("status", {}), mode=mode, list_roots_callback=roots)
    assert json.loads(result.content[0].text)["project"]["path"] == str(root)


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("remember", {}, "bad_argument"),
        ("remember", {"text": "x", "titel": "y"}, "bad_argument"),
        ("remember", {"text": " "}, "empty_text"),
        ("remember", {"text": "x", "type": "wish"}, "bad_type"),
        ("remember", {"text": "x", "expires_at": "soon"}, "bad_date"),
        ("recall", {"query": "x", "limit": "many"}, "bad_argument"),
        ("recall", {"query": "x", "project": "name"}, "bad_project"),
    ],
)
def test_bad_input_is_a_tool_error_with_a_next_step(call, tool, arguments, code):
    error = call(tool, **arguments)["error"]
    assert error["code"] == code
    assert error["cause"]
    assert error["next_step"]


@pytest.mark.parametrize("text", ["null", '["a", "b"]', '{"a": 1}'])
def test_text_that_looks_like_json_stays_text(call, text):
    id = call("remember", text=text, title=text, tags=None)["id"]
    assert call("recall", id=id)["memory"]["items"][0]["text"] == text


def test_the_list_has_no_unions_and_says_which_tools_can_destroy():
    tools = asyncio.run(Server().list_tools())
    for tool in tools:
        assert all(isinstance(schema["type"], str) for schema in tool.input_schema["properties"].values())
        assert "anyOf" not in json.dumps(tool.input_schema)
        assert tool.annotations.read_only_hint or tool.annotations.destructive_hint


@pytest.mark.parametrize("tags", [["ops", "net"], "ops, net", '["ops", "net"]'])
def test_a_list_is_taken_in_any_form(call, tags):
    id = call("remember", text="Staging listens on port 8443", tags=tags)["id"]
    assert call("recall", id=id)["memory"]["items"][0]["tags"] == ["ops", "net"]


def test_an_unknown_tool_is_a_protocol_error():
    async def conversation():
        async with Client(Server()) as client:
            with pytest.raises(MCPError, match="no tool 'purge'") as raised:
                await client.call_tool("purge", {})
            return raised.value

    assert asyncio.run(conversation()).code == types.INVALID_PARAMS


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("content", [None, {}, {"approve": False}])
def test_a_form_that_is_only_accepted_approves_nothing(call, store, mode, content):
    id = call("remember", text="The build takes 4 minutes", learned=True)["id"]

    async def accept(context, question):
        assert not question.requested_schema["properties"]["approve"].get("default")
        return types.ElicitResult(action="accept", content=content)

    async def conversation():
        async with Client(Server(), elicitation_callback=accept, mode=mode) as client:
            return await client.call_tool("review", {"action": "approve", "id": id})

    assert json.loads(asyncio.run(conversation()).content[0].text)["decisions"][0]["action"] == "not_approved"
    assert [item.id for item in store.inbox().items] == [id]


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "backup"},
        {"action": "migrate"},
        {"action": "rebuild"},
        {"action": "propose_memories", "text": "From now on, run the linter before you commit."},
        {"action": "set_visibility", "id": "Port", "visibility": "private", "confirm": True},
        {"action": "lines", "op": "list", "limit": 1},
        {"action": "lines", "op": "search", "text": "first"},
        {"action": "lines", "op": "add", "text": "third fact"},
        {"action": "lines", "op": "touch", "text": "first fact"},
        {"action": "lines", "op": "remove", "id": "first fact", "confirm": True},
        {"action": "lines", "op": "supersede", "id": "first fact", "text": "newer fact", "confirm": True},
    ],
    ids=lambda arguments: arguments.get("op", arguments["action"]),
)
def test_a_dry_run_changes_nothing(repo, store, call, arguments):
    store.init()
    store.remember("Staging listens on port 8443", title="Port")
    store.lines_add("first fact")
    store.lines_add("second fact")

    def state():
        files = [path for root in (store.home, repo / ".holdtrue") for path in root.rglob("*") if path.is_file()]
        stored = {path: path.stat().st_ino if ".db" in path.name else path.read_bytes() for path in files}
        return stored, list(store.journal.db.iterdump())

    call("status")
    before = state()
    assert "error" not in call("admin", dry_run=True, **arguments)
    assert state() == before
