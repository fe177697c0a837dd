"""How a person gets in to the viewer: by an invitation, a password, or the provider. A token never signs in."""

import secrets
import time
from collections.abc import Callable
from urllib.parse import parse_qsl, urlsplit

from anyio import to_thread
from jinja2 import Environment
from mcp.client.auth import PKCEParameters
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX
from holdtrue.surfaces.web.visit import PROJECT_COOKIE
from holdtrue.workspace.credentials import PASSWORD_CHARS
from holdtrue.workspace.members import Member
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.auth import SECONDS, Auth, Signer

COOKIE = "holdtrue_workspace"
_AT_THE_PROVIDER = "holdtrue_signing_in"  # a cookie, while the person is away there
_VISIT_SECONDS = 12 * 3600
_GUESSES_A_MINUTE = 10  # at one member's password

Values = dict[str, str]


class SignIn:
    def __init__(self, auth: Auth, signer: Signer, templates: Environment) -> None:
        self._auth, self._members, self._signer, self._templates = auth, auth.members, signer, templates
        self._provider = auth.provider if auth.options.client_id else None
        self._guesses = refusals.Rate(_GUESSES_A_MINUTE)
        self._handlers: dict[tuple[str, str], Callable[[Request, Values], Response]] = {
            ("GET", "/sign-in"): lambda request, values: self._page("sign_in.html", 200, values),
            ("POST", "/sign-in"): self._with_password,
            ("GET", "/join"): self._invitation,
            ("POST", "/join"): self._join,
            ("GET", "/sign-in/provider"): self._to_the_provider,
            ("GET", "/sign-in/callback"): self._from_the_provider,
            ("POST", "/sign-out"): self._sign_out,
        }

    async def member(self, request: Request) -> Member | None:
        def look_up() -> Member | None:
            return self._members.holder(self._members.credentials.find(request.cookies[COOKIE], "sign_in"))

        return await to_thread.run_sync(look_up) if COOKIE in request.cookies else None

    def handles(self, request: Request) -> bool:
        return (request.method, request.url.path) in self._handlers

    async def answer(self, request: Request) -> Response:
        """One of the pages here, or the sign-in form in the place of any other."""
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        values = form if request.method == "POST" else dict(request.query_params)
        if request.method == "POST" and request.url.path == "/sign-in":
            self._guesses.count(values.get("name", "").strip().lower()[:100])
        handler = self._handlers.get((request.method, request.url.path), self._instead)
        return await to_thread.run_sync(handler, request, values)

    def refusal(self, error: HoldtrueError) -> Response:
        return self._page("signed_out.html", refusals.STATUSES.get(error.code, 400), {}, error)

    def _instead(self, request: Request, values: Values) -> Response:
        """It leads back to the page that was asked for, or to the form that was sent."""
        if request.method != "POST":
            return self._page("sign_in.html", 401, {"next": _path_of(str(request.url))})
        error = HoldtrueError("signed_out", "Your sign-in has ended, so nothing was saved.", "Sign in again.")
        typed = {"next": _path_of(request.headers.get("referer", "")), "text": values.get("text", "")}
        return self._page("sign_in.html", 401, typed, error)

    def _with_password(self, request: Request, values: Values) -> Response:
        if any(value.strip().startswith(TOKEN_PREFIX) for value in values.values()):
            step = "Ask for an invitation, with which you choose a password."
            error = HoldtrueError("agents_token", "A token is an agent's, and can't sign in.", step)
            return self._page("sign_in.html", 401, {"next": values.get("next", "")}, error)
        if member := self._members.with_password(values.get("name", ""), values.get("password", "")):
            return self._signed_in(request, member, values.get("next", ""))
        step = "Try again. If you have forgotten it, ask for a new invitation."
        return self._page("sign_in.html", 401, values, HoldtrueError("bad_password", "Wrong name or password.", step))

    def _invitation(self, request: Request, values: Values, error: HoldtrueError | None = None) -> Response:
        if member := self._members.invited(values.get("invitation", "")):
            return self._page("join.html", 400 if error else 200, {**values, "name": member.name}, error)
        cause = "That invitation is wrong, was used already, or is over a week old."
        error = HoldtrueError("bad_invitation", cause, "Sign in with your password, or ask for a new one.")
        return self._page("sign_in.html", 401, {}, error)

    def _join(self, request: Request, values: Values) -> Response:
        try:
            member = self._members.accept(values.get("invitation", ""), values.get("password", ""))
        except HoldtrueError as error:
            return self._invitation(request, values, error)
        return self._signed_in(request, member, "/")

    def _to_the_provider(self, request: Request, values: Values) -> Response:
        if not self._provider:
            return RedirectResponse("/sign-in", 303)
        state, pkce = secrets.token_urlsafe(24), PKCEParameters.generate()
        response = RedirectResponse(self._provider.sign_in_address(state, pkce.code_challenge), 303)
        away = {"state": state, "verifier": pkce.code_verifier, "next": values.get("next", "")}
        self._set_cookie(request, response, _AT_THE_PROVIDER, self._signer.sign("sign-in", away), SECONDS)
        return response

    def _from_the_provider(self, request: Request, values: Values) -> Response:
        away = self._signer.read("sign-in", request.cookies.get(_AT_THE_PROVIDER, ""))
        identity = None
        if self._provider and away and away["state"] == values.get("state"):
            identity = self._provider.signed_in(values.get("code", ""), away["state"], away["verifier"])
        if not (away and identity):
            step = "Try again. If it goes on, the operator should check --client-id and its secret."
            return self._page(
                "sign_in.html", 401, {}, HoldtrueError("not_vouched", "The provider did not sign you in.", step)
            )
        if member := self._members.with_identity(identity.subject, identity.email):
            return self._signed_in(request, member, away["next"])
        cause = f"The provider knows you as {identity.email or identity.subject}, who is no member here."
        return self._page("sign_in.html", 403, {}, HoldtrueError("not_a_member", cause, "Ask an admin to add you."))

    def _signed_in(self, request: Request, member: Member, next: str) -> Response:
        secret = self._members.credentials.issue(member.id, "sign_in", ends=int(time.time()) + _VISIT_SECONDS)
        is_ours = next.startswith("/") and next[1:2] not in ("/", "\\") and next.isprintable()
        response = RedirectResponse(next if is_ours else "/", 303)
        self._set_cookie(request, response, COOKIE, secret, _VISIT_SECONDS)
        return response

    def _sign_out(self, request: Request, values: Values) -> Response:
        if credential := self._members.credentials.find(request.cookies.get(COOKIE, ""), "sign_in"):
            self._members.credentials.revoke(credential)
        response = RedirectResponse("/sign-in", 303)
        response.delete_cookie(COOKIE)
        response.delete_cookie(PROJECT_COOKIE)  # it may name a project that only they know of
        return response

    def _set_cookie(self, request: Request, response: Response, name: str, value: str, seconds: int) -> None:
        origin = request.headers.get("origin", self._auth.options.public_url)  # a proxy hides the scheme, but not this
        response.set_cookie(name, value, seconds, secure=origin.startswith("https:"), httponly=True, samesite="lax")

    def _page(self, template: str, status: int, values: Values, error: HoldtrueError | None = None) -> Response:
        provider = urlsplit(self._auth.options.issuer).hostname if self._provider else ""
        html = self._templates.get_template(template).render(
            site="Holdtrue", root="", error=error, values=values, provider=provider, shortest=PASSWORD_CHARS
        )
        # A chat client may have opened this in a window that must later tell its opener.
        headers = {"cross-origin-opener-policy": "unsafe-none", **(refusals.headers_for(error) if error else {})}
        return HTMLResponse(html.encode(errors="replace"), status, headers)


def _path_of(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
