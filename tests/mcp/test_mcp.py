"""The MCP server, through the SDK's client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters, types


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
        ("purge", {}, "bad_tool"),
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
