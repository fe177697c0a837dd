"""A workspace's server in this process, and its members as they reach it over HTTP."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property

import httpx2

from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server.app import Listening
from holdtrue.workspace.server.options import ServerOptions
from holdtrue.workspace.server.sign_in import COOKIE
from tests.workspace.watching import Watch

TABLES = ("members", "credentials", "commits", "entries", "revoked", "uses")
PASSWORD = "four unrelated plain words"


class Running:
    def __init__(self, database, home, **options):
        self.database, self.home = database, home
        self.workspace = Workspace(database, home)
        self._server = Listening(self.workspace, ServerOptions(port=0, **{"rate_limit": 0, **options}))
        self.watch, config = Watch(home), self._server._server.config
        config.app = self.watch.around(config.app)
        self.url = self._server.url
        self.http = httpx2.Client(base_url=self.url, timeout=120)
        self._thread = threading.Thread(target=self._server.run)
        self._thread.start()

    def stop(self):
        if self._thread.is_alive():
            self.http.close()
            self._server.stop()
            self._thread.join()
            self.workspace.__exit__()

    def back_up(self):
        """Gives a function that puts every table back as it is now, as a restore would."""
        database = self.workspace.database
        tables = {name: database.run(f"SELECT * FROM holdtrue_{name}") for name in TABLES}

        def restore():
            with database.exclusive(), database.transaction():
                for name, rows in tables.items():
                    database.run(f"DELETE FROM holdtrue_{name}")
                    for row in rows:
                        database.run(f"INSERT INTO holdtrue_{name} VALUES ({', '.join('?' * len(row))})", *row)

        return restore

    def add(self, name, role="writer", **details):
        members = self.workspace.members
        return Person(self, members.issue(members.add(name, role, **details), token=True).token)


@dataclass
class Person:
    server: Running
    token: str

    def at(self, server):
        return Person(server, self.token)

    @property
    def headers(self):
        return {"authorization": f"Bearer {self.token}", "accept": "application/json, text/event-stream"}

    def post(self, tool, /, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        return self.server.http.post("/mcp", json=call, headers=self.headers)

    def __call__(self, tool, /, **arguments):
        """A tool's reply, or {"error": ...}."""
        result = self.post(tool, **arguments).raise_for_status().json()["result"]
        reply = json.loads(result["content"][0]["text"])
        assert bool(result.get("isError")) == ("error" in reply)
        assert reply.get("error", {}).get("code") != "internal", reply
        assert str(self.server.home) not in json.dumps(reply)
        return reply

    def saves(self, text, **arguments):
        reply = self("remember", text=text, **arguments)
        assert reply.get("action") in ("created", "updated", "proposed"), reply
        return reply["id"]

    def finds(self, query, **arguments):
        return [item["id"] for item in self("recall", query=query, **arguments).get("memory", {}).get("items", [])]

    @cached_property
    def cookie(self):
        """As if they had signed in, which is slow on purpose."""
        return f"{COOKIE}={self.server.workspace.members.credentials.issue(self.member.id, 'sign_in')}"

    @property
    def member(self):
        members = self.server.workspace.members
        return members.holder(members.credentials.find(self.token, "token"))

    def page(self, path, form=None):
        """A page of the viewer, signed in; with `form`, as its own pages would post it."""
        headers = {"cookie": self.cookie, "origin": self.server.url}
        response = self.server.http.request("GET" if form is None else "POST", path, data=form, headers=headers)
        self.server.http.cookies.clear()
        assert response.status_code < 500, response.text
        assert str(self.server.home) not in response.text
        return response

    def version_of(self, id):
        return self.page(f"/memory/{id}/edit").text.split('name="version" value="')[1].partition('"')[0]

    def decides(self, id, decision="approve"):
        """Press a button on an item of the viewer's inbox."""
        forms = self.page(f"/inbox?id={id}").text.split("<form")
        form = next(form for form in forms if f'name="id" value="{id}"' in form)
        version = form.split('name="version" value="')[1].partition('"')[0]
        return self.page("/inbox", {"id": id, "version": version, decision: "1"})


def found(store, query):
    return [item["id"] for item in store.recall(query).to_json().get("memory", {}).get("items", [])]


def file_of(home, id):
    """A laptop's copy of a memory of the team's."""
    return next(home.glob(f"teams/*/memories/*{id}.md"))
