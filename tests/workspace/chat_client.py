"""The MCP SDK's client, getting its token by OAuth while a test plays the member in a browser."""

import asyncio
import json
import queue
from concurrent.futures import ThreadPoolExecutor

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


def call_with_consent(url, in_the_browser, tool, **arguments):
    """A tool's reply. `in_the_browser` is given the address that the client opens."""
    opened = queue.Queue()

    async def open_url(address):
        opened.put(address)

    async def run():
        async with (
            asyncio.timeout(90),
            httpx2.AsyncClient(auth=BrowserAuth("Example Chat", open_url=open_url), timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

    with ThreadPoolExecutor(1) as pool:
        called = pool.submit(asyncio.run, run())
        called.add_done_callback(lambda _: opened.put(None))
        if address := opened.get():
            in_the_browser(address)
        return called.result()
