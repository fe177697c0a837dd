"""Tokens, limits, the issuer, and what the server tells anyone who asks."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from prometheus_client.parser import text_string_to_metric_families

from holdtrue.model.errors import HoldtrueError
from holdtrue.workspace import operator
from holdtrue.workspace.server import oidc, refusals
from tests.workspace.running import PASSWORD, Person


def statuses(person):
    """What each address that takes a token answers."""
    return {person.post("status").status_code, person.server.http.get("/sync", headers=person.headers).status_code}


LET_IN, REFUSED = {200}, {401}


def test_a_missing_wrong_expired_replaced_or_removed_token_gets_401(serve, database):
    server = serve(database)
    other, members = serve(database, "other" if database else "server"), server.workspace.members
    maria = server.add("maria", expires_at="2999-01-01").at(other)
    assert statuses(maria) == LET_IN
    for path in ("/mcp", "/sync"):
        missing = server.http.post(path, json={})
        assert (missing.status_code, missing.headers["www-authenticate"][:6]) == (401, "Bearer")
    assert server.http.get("/mcp", params={"access_token": maria.token, "token": maria.token}).status_code == 401
    for token in (maria.token[:-1], maria.token.upper(), "htw_", "a.b.c", "' OR ''='"):
        assert statuses(Person(other, token)) == REFUSED
    for expiry in ("2020-01-01", "2020-01-01T10:00:00Z"):
        old = server.add(f"old{len(expiry)}")
        assert old.page("/").status_code == 200
        server.workspace.database.run("UPDATE holdtrue_members SET expires_at = ? WHERE id = ?", expiry, old.member.id)
        assert (statuses(old), old.page("/").status_code) == (REFUSED, 401)

    assert maria.page("/").status_code == 200
    rotated = Person(other, members.issue(members.named("Maria"), token=True).token)
    assert (statuses(maria), maria.page("/").status_code, statuses(rotated)) == (REFUSED, 401, LET_IN)
    assert rotated.page("/").status_code == 200
    members.remove("maria")
    assert (statuses(rotated), rotated.page("/").status_code) == (REFUSED, 401)


def test_a_new_role_holds_at_once_and_a_reused_name_inherits_no_notes(server):
    maria = server.add("maria")
    maria.saves("My locker is number 12.", visibility="private")
    server.workspace.members.change("maria", role="reader")
    assert maria("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"
    server.workspace.members.remove("maria")
    assert server.add("maria").finds("locker") == []


def test_only_hashes_of_tokens_cookies_and_passwords_are_kept(server):
    maria, members = server.add("maria"), server.workspace.members
    maria.saves("Logs go to Loki.")
    invitation = members.issue(maria.member, invitation=True).invitation
    members.accept(invitation, PASSWORD)
    secrets = (maria.token, maria.cookie.partition("=")[2], invitation, PASSWORD)
    stored = b"".join(path.read_bytes() for path in server.home.rglob("*") if path.is_file())
    assert b"Loki" in stored
    assert not any(secret.encode() in stored for secret in secrets)


def test_too_much_at_once_gets_413_however_it_is_sent(serve):
    server = serve(size_limit=10_000)
    maria = server.add("maria")
    declared = maria.post("remember", text="word " * 3_000)
    assert (declared.status_code, "10,000 bytes" in declared.text) == (413, True)
    for path in ("/mcp", "/sync", "/sign-in"):
        chunked = server.http.post(path, content=iter([b"x" * 6_000] * 2), headers=maria.headers)
        assert chunked.status_code == 413
    assert maria.page("/memory/x/edit", {"text": "x" * 20_000}).status_code == 413
    assert maria("status")["ready"]


def test_too_many_requests_get_429_and_other_members_go_on(serve):
    server = serve(rate_limit=3)
    maria, omar = server.add("maria"), server.add("omar")
    answers = [maria.post("status") for _ in range(10)]
    assert [answer.status_code for answer in answers[:3]] == [200] * 3
    refused = next(answer for answer in answers if answer.status_code == 429)
    assert 0 < int(refused.headers["retry-after"]) <= 20
    assert omar.post("status").status_code == 200


def test_requests_come_back_with_time_and_idle_members_are_forgotten(monkeypatch):
    maria, omar = "maria", "omar"
    clock, rate = [0.0], refusals.Rate(2)
    monkeypatch.setattr(refusals, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    rate.count(maria), rate.count(maria)
    with pytest.raises(HoldtrueError, match="Try again in 30 s"):
        rate.count(maria)
    clock[0] = 30
    rate.count(maria)
    clock[0] = 200
    rate.count(omar)
    assert list(rate._full_at) == [omar]


def test_another_sites_page_is_refused(server):
    maria = server.add("maria", "admin")
    foreign = {"origin": "http://elsewhere.test"}
    assert server.http.post("/mcp", json={}, headers=maria.headers | foreign).status_code == 403
    form = {"action": "add", "name": "mallory", "role": "admin"}
    for headers in (foreign, {"origin": "null"}, {}):
        assert server.http.post("/members", data=form, headers={"cookie": maria.cookie, **headers}).status_code == 403
    assert len(server.workspace.members.list().members) == 1


def test_a_person_signs_in_by_an_invitation_and_a_password_and_never_by_a_token(serve, database):
    server = serve(database)
    maria, http = server.add("maria", "admin"), server.http
    invitation = server.workspace.members.issue(maria.member, invitation=True).invitation
    for form in ({"token": maria.token}, {"name": "maria", "password": maria.token}):
        refused = http.post("/sign-in", data=form)
        assert (refused.status_code, "an agent&#39;s" in refused.text, maria.token in refused.text) == (
            401,
            True,
            False,
        )
    assert http.post("/join", data={"invitation": maria.token, "password": PASSWORD}).status_code == 401
    assert http.get("/", headers={"cookie": f"holdtrue_workspace={maria.token}"}).status_code == 401
    assert statuses(Person(server, invitation)) == statuses(Person(server, maria.cookie.partition("=")[2])) == REFUSED

    assert http.post("/join", data={"invitation": invitation, "password": "short"}).status_code == 400
    assert http.post("/join", data={"invitation": invitation, "password": PASSWORD}).status_code == 303
    assert (http.get("/members").status_code, statuses(maria)) == (200, LET_IN)
    http.cookies.clear()
    assert http.post("/join", data={"invitation": invitation, "password": "another password"}).status_code == 401
    assert http.post("/sign-in", data={"name": "maria", "password": "another password"}).status_code == 401
    for next, leads_to in (("/inbox?at=2", "/inbox?at=2"), ("//elsewhere.test", "/"), ("/\\elsewhere.test", "/")):
        signed_in = http.post("/sign-in", data={"name": " Maria", "password": PASSWORD, "next": next})
        assert signed_in.headers["location"] == leads_to


def test_guesses_at_a_password_are_limited(server, monkeypatch):
    monkeypatch.setattr(server.workspace.members, "with_password", lambda *_: None)
    answers = [server.http.post("/sign-in", data={"name": "maria", "password": str(n)}).status_code for n in range(15)]
    assert (answers[0], 429 in answers) == (401, True)


def test_an_admin_who_resets_a_member_gets_none_of_their_notes_and_the_operator_gives_them_back(serve, database):
    server = serve(database)
    ada, maria = server.add("ada", "admin"), server.add("maria")
    note, shared = maria.saves("My locker is number 12."), maria.saves("Logs go to Loki.")
    page = ada.page("/members", {"action": "reset", "name": "maria", "way": "token"}).text
    taken = Person(server, re.search(r"htw_\w{64}", page)[0])
    assert (statuses(maria), taken.finds("logs"), taken.finds("locker")) == (REFUSED, [shared], [])
    assert "set aside" in taken.page("/connect").text
    since = taken.saves("My desk is by the window.")

    back = Person(server, operator.let_in(server.workspace, taken.member, token=True).token)
    assert (statuses(taken), back.finds("locker"), back.finds("desk")) == (REFUSED, [note], [since])
    assert "Revision 1" in back.page(f"/memory/{note}").text


def test_a_member_makes_limits_and_revokes_their_agents_tokens(server):
    maria, omar = server.add("maria"), server.add("omar")
    hidden, own = maria.saves("Payroll runs monthly.", project="payroll"), maria.saves("My locker is number 12.")

    def made(**form):
        return Person(server, re.search(r"htw_\w{64}", maria.page("/connect", form).text)[0])

    reading, in_shop = made(name="<b>CI</b>", scope="read"), made(name="Shop", scope="write", limit="shop")
    assert (reading.finds("locker"), reading.finds("payroll"), in_shop.finds("payroll")) == ([own], [hidden], [])
    assert "may only read" in reading("remember", text="Logs go to Loki.")["error"]["cause"]
    assert in_shop.saves("Logs go to Loki.")
    for form in ({"name": " "}, {"name": "Old", "expires_at": "2020-01-01"}):
        assert maria.page("/connect", form).status_code == 400

    listed = maria.page("/connect").text
    assert (f"{server.url}/mcp" in listed, "htw_" in listed, "<b>CI" in listed) == (True, False, False)
    assert "Shop" not in omar.page("/connect").text
    id = server.workspace.members.credentials.find(reading.token, "token").id
    omar.page("/connect", {"revoke": id})
    assert statuses(reading) == LET_IN
    maria.page("/connect", {"revoke": id})
    assert (statuses(reading), statuses(in_shop)) == (REFUSED, LET_IN)
    server.workspace.members.change("maria", projects="payroll")
    assert statuses(in_shop) == REFUSED


def test_a_bearer_token_opens_no_page_and_a_cookie_no_tool(server):
    maria = server.add("maria")
    assert server.http.get("/inbox", headers=maria.headers).status_code == 401
    assert server.http.post("/mcp", json={}, headers={"cookie": maria.cookie}).status_code == 401


def test_health_and_metrics_need_no_token_and_name_nobody(server):
    maria = server.add("maria")
    id = maria.saves("Logs go to Loki.")
    maria.page(f"/memory/{id}"), maria("recall", id="nothing")
    assert server.http.get("/healthz").json()["ready"]
    text = server.http.get("/metrics").text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["holdtrue_requests_total", "mcp", "200"] == 2
    assert samples["holdtrue_tool_calls_total", "error", "recall"] == 1
    assert not any(word in text for word in ("maria", id, maria.token))


class Issuer(HTTPServer):
    """A provider that signs whatever it is told to. tests/e2e has a real one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url, self.keys = f"http://127.0.0.1:{self.server_port}", {}
        self.described_at = "/.well-known/openid-configuration"

    def add_key(self, id):
        self.keys[id] = rsa.generate_private_key(65537, 2048)

    def token(self, audience, key_id="one", key=None, **claims):
        claims = {"iss": self.url, "aud": audience, "sub": "u-17", "exp": time.time() + 600, **claims}
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, key or self.keys[key_id], "RS256", {"kid": key_id})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            to_jwk, keys = jwt.algorithms.RSAAlgorithm.to_jwk, self.server.keys
            pages = {
                self.server.described_at: {"issuer": self.server.url, "jwks_uri": f"{self.server.url}/keys"},
                "/keys": {"keys": [{**to_jwk(key.public_key(), as_dict=True), "kid": id} for id, key in keys.items()]},
            }
            self.send_response(200 if self.path in pages else 404)
            self.end_headers()
            self.wfile.write(json.dumps(pages.get(self.path)).encode())

        def log_message(self, *_):
            pass


@pytest.fixture
def issuer():
    with Issuer() as running:
        running.add_key("one")
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def test_a_client_is_told_where_to_get_a_token(serve, issuer):
    server = serve(issuer=issuer.url, public_url="https://memory.example.test/")
    metadata = "/.well-known/oauth-protected-resource/mcp"
    challenge = server.http.post("/mcp").headers["www-authenticate"]
    assert f'resource_metadata="https://memory.example.test{metadata}"' in challenge
    described = server.http.get(metadata).json()
    assert described["resource"] == "https://memory.example.test/mcp"
    assert described["authorization_servers"] == [issuer.url]


def test_the_issuers_token_is_taken_only_if_it_is_sound_and_names_a_member(serve, issuer, monkeypatch):
    monkeypatch.setattr(oidc, "_ASKED_AT_MOST_EVERY", 0)
    server = serve(issuer=issuer.url)
    own_token, here = server.add("maria", "reader", subject="u-17"), f"{server.url}/mcp"
    server.add("omar@example.test")
    maria = Person(server, issuer.token(here))
    assert statuses(maria) == statuses(own_token) == LET_IN
    note = own_token.saves("My locker is number 12.", visibility="private")
    assert maria.finds("locker") == [note]
    assert maria("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"
    by_email = {"sub": "u-18", "email": "Omar@example.test"}
    assert statuses(Person(server, issuer.token(here, **by_email, email_verified=True))) == LET_IN

    claims = jwt.decode(maria.token, options={"verify_signature": False})
    for token in (
        issuer.token("https://another.example.test/mcp"),
        issuer.token(None),
        issuer.token(here, iss="https://another.example.test"),
        issuer.token(here, exp=time.time() - 5),
        issuer.token(here, exp=None),
        issuer.token(here, sub="a stranger"),
        issuer.token(here, sub="maria"),  # she was given a subject, so her name no longer stands for her
        issuer.token(here, **by_email),
        issuer.token(here, key=rsa.generate_private_key(65537, 2048)),
        jwt.encode(claims, None, "none", {"kid": "one"}),
        jwt.encode(claims, "a shared secret of thirty-two bytes", "HS256", {"kid": "one"}),
    ):
        assert statuses(Person(server, token)) == REFUSED

    issuer.add_key("two")
    assert statuses(Person(server, issuer.token(here, "two"))) == LET_IN
    server.workspace.members.remove("maria")
    assert statuses(maria) == REFUSED


def test_an_issuer_is_found_by_oauths_metadata_and_a_new_key_refuses_nobody(serve, issuer, monkeypatch):
    monkeypatch.setattr(oidc, "_ASKED_AT_MOST_EVERY", 0.2)
    issuer.described_at = "/.well-known/oauth-authorization-server"
    server = serve(issuer=issuer.url)
    server.add("maria", subject="u-17")
    for key in ("one", "two"):
        issuer.add_key(key)
        with ThreadPoolExecutor(12) as pool:
            same = [Person(server, issuer.token(f"{server.url}/mcp", key))] * 12
            assert set(pool.map(lambda person: person.post("status").status_code, same)) == LET_IN


def test_what_an_admin_handed_out_stops_once_the_provider_vouches_for_the_member(serve, issuer):
    server = serve(issuer=issuer.url)
    form = {"action": "add", "name": "maria", "role": "writer", "subject": "u-17", "way": "token"}
    kept = Person(server, re.search(r"htw_\w{64}", server.add("ada", "admin").page("/members", form).text)[0])
    assert statuses(kept) == statuses(Person(server, issuer.token(f"{server.url}/mcp"))) == LET_IN
    assert statuses(kept) == REFUSED


def test_an_issuer_that_is_away_is_said_so_and_members_own_tokens_still_work(serve, issuer):
    server = serve(issuer=f"{issuer.url}/nothing-here")
    refused = Person(server, issuer.token(f"{server.url}/mcp")).post("status")
    assert (refused.status_code, "issuer_unavailable" in refused.text) == (503, True)
    assert statuses(server.add("maria")) == LET_IN
