"""Who the viewer answers."""

import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

STRANGERS = {
    "no token": {"Cookie": None},
    "a wrong token": {"Cookie": "holdtrue=guess\xe9"},
    "a foreign host": {"Host": "rebound.example.test"},
    "a foreign origin": {"Origin": "https://example.test"},
    "another port": {"Origin": "http://127.0.0.1:1"},
    "a sandboxed frame": {"Origin": "null"},
    "a page of the same site": {"Sec-Fetch-Site": "same-site"},
}


@pytest.mark.parametrize("headers", STRANGERS.values(), ids=STRANGERS)
def test_a_stranger_changes_and_learns_nothing(ask, store, headers):
    id = store.remember("The vault code word is heron.").id
    form = {"version": store.source(id).version}
    pages = ["/", "/search?q=heron", f"/memory/{id}", "/memory/none", "/static/viewer.js"]
    replies = [ask(path, headers=headers) for path in pages] + [ask(f"/memory/{id}/archive", form, headers)]
    assert {reply.status for reply in replies} <= {401, 403}
    assert len({reply.text for reply in replies}) == 1
    assert not any("heron" in reply.text or reply.headers["set-cookie"] for reply in replies)
    assert store.show(id).state == "ready"
    assert ask(f"/memory/{id}/archive", form).status == 303
    assert store.show(id).state == "archived"


def test_a_change_needs_a_post_with_an_origin(ask, store):
    id = store.remember("Staging needs the VPN.").id
    version = store.source(id).version
    assert ask(f"/memory/{id}/archive?version={version}").status == 404
    assert ask(f"/memory/{id}/archive", {"version": version}, {"Origin": None}).status == 403
    assert store.show(id).state == "ready"


def test_the_token_becomes_a_cookie_that_other_ports_do_not_get(ask, viewer):
    path = f"/?{urlsplit(viewer.url).query}"
    reply = ask(path, headers={"Cookie": None})
    _, where, *flags = reply.headers["set-cookie"].split("; ")
    assert flags == ["HttpOnly", "SameSite=Strict"]
    assert len(root := where.removeprefix("Path=")) > 10
    assert f'href="{root}/inbox"' in reply.text
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "unsafe" not in reply.headers["content-security-policy"]
    assert ask(path, headers={"Host": "rebound.example.test"}).status == 403


def test_static_files_lead_nowhere_else(ask):
    assert ask("/static/vendor/d3.LICENSE").status == ask("/static/base.css").status == 200
    assert ask("/static/../security.py").status == ask("/static/%2e%2e/security.py").status == 404


def test_the_command_prints_an_address_that_works(store):
    store.remember("Staging needs the VPN.")
    command = [sys.executable, "-m", "holdtrue", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert urlsplit(url).hostname == "127.0.0.1"
            with build_opener(ProxyHandler({})).open(url, timeout=60) as reply:
                assert b"Staging needs the VPN" in reply.read()
        finally:
            server.terminate()


def test_a_taken_port_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], "--json")
    assert (done.returncode, done.json["error"]["code"]) == (2, "bad_port")
