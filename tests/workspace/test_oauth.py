"""Chat clients connect by OAuth, with the workspace as their authorization server."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from mcp.client.auth import PKCEParameters

from holdtrue.workspace.server import auth, oauth
from tests.workspace.chat_client import call_with_consent
from tests.workspace.running import PASSWORD, Person

CALLBACK = "https://chat.example.test/callback"
PKCE = PKCEParameters.generate()


def query_of(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


class Chat:
    """A client that has registered, and takes each step at the next of some processes."""

    def __init__(self, member, *servers):
        self.member, self.servers = member, list(servers or [member.server])
        details = {"redirect_uris": [CALLBACK], "client_name": "Chat", "token_endpoint_auth_method": "none"}
        self.id = self.next.http.post("/register", json=details).json()["client_id"]

    @property
    def next(self):
        self.servers.append(self.servers.pop(0))
        return self.servers[0]

    def authorize(self, **changes):
        asked = {"client_id": self.id, "response_type": "code", "redirect_uri": CALLBACK, "state": "s"}
        return self.next.http.get("/authorize", params={**asked, "code_challenge": PKCE.code_challenge, **changes})

    def consent(self, form=(("allow", "yes"), ("write", "yes")), **asked):
        return query_of(self.member.at(self.next).page("/consent", {**query_of(self.authorize(**asked)), **dict(form)}))

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": CALLBACK, "client_id": self.id}
        return self.next.http.post("/token", data={**form, "code_verifier": PKCE.code_verifier, **changes}).json()

    def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "client_id": self.id}
        return self.next.http.post("/token", data=form | changes).json()

    def agent(self, tokens):
        return Person(self.next, tokens["access_token"])

    def works(self, tokens):
        return self.agent(tokens).post("status").status_code == 200


@pytest.fixture
def chat(server):
    return Chat(server.add("maria", "admin"))


def test_the_sdks_client_connects_once_the_member_signs_in_and_consents(server, tab):
    maria, members = server.add("maria"), server.workspace.members
    members.accept(members.issue(maria.member, invitation=True).invitation, PASSWORD)

    def agree(address):
        tab.goto(address)
        tab.get_by_label("Name").fill("maria")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Sign in").click()
        tab.expect(tab.get_by_role("heading")).to_have_text("Connect Example Chat?")
        tab.get_by_role("button", name="Allow").click()

    saved = call_with_consent(server.url, agree, "remember", text="Logs go to Loki.")
    assert maria("review", action="explain", id=saved["id"])["origin"]["author"] == "maria"
    assert "Example Chat" in maria.page("/connect").text


def test_each_step_can_be_taken_at_another_process(serve, database):
    one = serve(database, public_url="https://memory.example.test")
    other = serve(database, "other" if database else "server", public_url="https://memory.example.test")
    chat = Chat(one.add("maria"), one, other)
    answer = chat.consent(resource="https://memory.example.test/mcp")
    assert (answer["state"], answer["iss"]) == ("s", "https://memory.example.test")
    first = chat.exchange(answer["code"])
    second = chat.refresh(first)
    assert (chat.agent(first).saves("Logs go to Loki."), second["scope"]) == (
        *chat.agent(second).finds("logs"),
        "read write",
    )
    assert chat.next.http.post("/revoke", data={"token": second["refresh_token"], "client_id": chat.id}).is_success
    assert (chat.works(first), chat.works(second), chat.refresh(second)["error"]) == (False, False, "invalid_grant")


def test_a_wrong_request_gets_the_specs_error(chat, server):
    for redirect in ("http://chat.example.test/cb", "javascript:alert(1)", f"{CALLBACK}#part"):
        assert server.http.post("/register", json={"redirect_uris": [redirect]}).json()["error"].startswith("invalid_")
    for wrong in ({"redirect_uri": "https://elsewhere.test/"}, {"client_id": "nobody"}):
        refused = chat.authorize(**wrong)
        assert (refused.status_code, "location" in refused.headers) == (400, False)
    for wrong, error in (
        ({"scope": "admin"}, "invalid_scope"),
        ({"resource": "https://elsewhere.test/mcp"}, "invalid_target"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
    ):
        assert query_of(chat.authorize(**wrong))["error"] == error
    assert chat.consent(form={}) == {"error": "access_denied", "state": "s", "iss": server.url}
    assert chat.member.page("/consent", {"request": "made.up.here", "allow": "yes"}).status_code == 400


def test_a_code_is_good_once_for_its_own_client_verifier_and_address(chat):
    code = chat.consent()["code"]
    assert chat.exchange(code[:-1])["error"] == chat.exchange(code, code_verifier="x" * 50)["error"] == "invalid_grant"
    assert Chat(chat.member).exchange(code)["error"] == "invalid_grant"
    assert chat.exchange(code, redirect_uri=f"{CALLBACK}2")["error"] == "invalid_request"
    assert not chat.works({"access_token": code})
    tokens = chat.exchange(code)
    assert (chat.works(tokens), chat.works({"access_token": tokens["refresh_token"]})) == (True, False)
    assert (chat.exchange(code)["error"], chat.works(tokens)) == ("invalid_grant", False)


def test_a_refresh_token_that_comes_twice_ends_its_grant(chat):
    first = chat.exchange(chat.consent()["code"])
    second = chat.refresh(first)
    assert (chat.works(second), chat.refresh(first)["error"], chat.works(second)) == (True, "invalid_grant", False)


def test_what_has_expired_gives_nothing(chat, monkeypatch):
    monkeypatch.setattr(oauth, "_ACCESS_SECONDS", -1)
    tokens = chat.exchange(chat.consent()["code"])
    assert not chat.works(tokens)
    monkeypatch.setattr(oauth, "_REFRESH_SECONDS", -1)
    assert chat.refresh(chat.refresh(tokens))["error"] == "invalid_grant"
    monkeypatch.setattr(oauth, "_CODE_SECONDS", -1)
    assert chat.exchange(chat.consent()["code"])["error"] == "invalid_grant"
    monkeypatch.setattr(auth, "SECONDS", -1)
    assert chat.member.page("/consent", {**query_of(chat.authorize()), "allow": "yes"}).status_code == 400


@pytest.mark.parametrize("how", [{"scope": "read"}, {"form": {"allow": "yes"}}])
def test_a_grant_to_read_never_becomes_one_to_write(chat, how):
    tokens = chat.exchange(chat.consent(**how)["code"])
    assert chat.refresh(tokens, scope="read write")["error"] == "invalid_scope"
    assert chat.agent(chat.refresh(tokens))("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"


def test_a_grant_gives_an_agents_powers_until_it_is_revoked_or_its_member_leaves(chat, server):
    one, other = (chat.exchange(chat.consent()["code"]) for _ in range(2))
    agent = chat.agent(one)
    assert "error" in agent("review", action="approve", id=agent.saves("Builds need 8 GB.", learned=True))
    assert server.http.get("/", headers={"cookie": f"holdtrue_workspace={agent.token}"}).status_code == 401
    chat.member.page("/connect", {"revoke": server.workspace.members.credentials.find(agent.token, "access").id})
    assert (chat.works(one), chat.refresh(one)["error"], chat.works(other)) == (False, "invalid_grant", True)
    server.workspace.members.remove("maria")
    assert (chat.works(other), chat.refresh(other)["error"]) == (False, "invalid_grant")


def test_without_an_https_address_tokens_still_work(serve):
    server = serve(public_url="http://memory.example.test", insecure=True)
    maria = server.add("maria")
    assert (maria("status")["ready"], "has no https address" in maria.page("/connect").text) == (True, True)
