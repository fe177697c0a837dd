"""A workspace with `--issuer`, against npm's oidc-provider."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.web.conftest import browser  # noqa: F401
from tests.workspace.chat_client import call_with_consent
from tests.workspace.conftest import serve, tab  # noqa: F401
from tests.workspace.postgres import free_port
from tests.workspace.running import Person

FOLDER = Path(__file__).parent / "provider"
PORT = free_port()
ISSUER = f"http://127.0.0.1:{PORT}"


@pytest.fixture(scope="module", autouse=True)
def installed():
    subprocess.run(["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"], cwd=FOLDER, check=True)


@pytest.fixture
def server(serve, monkeypatch):  # noqa: F811
    monkeypatch.setenv("HOLDTRUE_CLIENT_SECRET", "a secret/with+signs")
    return serve(issuer=ISSUER, client_id="holdtrue")


@contextmanager
def provider(server):
    command = [shutil.which("node"), "provider.mjs", str(PORT), server.url]
    with subprocess.Popen(command, cwd=FOLDER, env={}, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "listening\n" in process.stdout
            yield
        finally:
            process.terminate()


def sign_in(page, login):
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())  # its web font
    page.get_by_role("link", name="Sign in with").click()
    page.get_by_placeholder("login").fill(login)
    page.get_by_placeholder("password").fill("anything")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()


def test_a_member_signs_in_there_and_consents_to_a_chat_client_here(server, tab):  # noqa: F811
    note = server.add("maria@example.test").saves("My locker is number 12.")

    def agree(address):
        tab.goto(address)
        sign_in(tab, "maria")
        tab.get_by_role("button", name="Allow").click()

    with provider(server):
        recalled = call_with_consent(server.url, agree, "recall", query="locker")
    assert [item["id"] for item in recalled["memory"]["items"]] == [note]
    assert tab.goto(f"/memory/{note}").status == 200


def test_somebody_who_is_no_member_or_comes_with_a_made_up_answer_stays_out(server, tab):  # noqa: F811
    with provider(server):
        tab.goto("/")
        sign_in(tab, "omar")
        tab.expect(tab.get_by_role("alert")).to_contain_text("omar@example.test, who is no member")
        assert tab.goto("/sign-in/callback?code=made-up&state=made-up").status == 401
    assert tab.goto("/").status == 401


def test_its_tokens_work_for_this_workspace_alone_and_across_a_change_of_keys(server):
    server.add("ci", "reader")

    def agent(resource):
        form = {"grant_type": "client_credentials", "resource": resource}
        return Person(server, httpx2.post(f"{ISSUER}/token", data=form, auth=("ci", "ci")).json()["access_token"])

    for _ in range(2):
        with provider(server), ThreadPoolExecutor(20) as pool:
            ci = agent(f"{server.url}/mcp")
            assert set(pool.map(lambda person: person.post("status").status_code, [ci] * 40)) == {200}
            assert agent("https://elsewhere.example.test/mcp").post("status").status_code == 401
            assert server.http.post("/sign-in", data={"name": "ci", "password": ci.token}).status_code == 401
