"""Where a memory applies, and what replacing one by its title leaves behind."""

import inspect

import pytest

from holdtrue import Holdtrue
from holdtrue.writing.request import OPTIONS

FILES = {
    "scripts/release.sh": "",
    "Makefile": "smoke: build\n\ttrue\n",
    "package.json": '{"scripts": {"lint:fix": ""}}',
}


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("Always use pnpm here", "project"),
        ("Never tag releases by hand in this repo", "project"),
        ("In this codebase I prefer small modules", "project"),
        ("Always release with ./scripts/release.sh.", "project"),
        ("Always run `make smoke` first", "project"),
        ("Always run npm run lint:fix before a commit", "project"),
        ("Never push straight to this branch", "project"),
        ("Always use tabs in this directory", "project"),
        ("Always use pnpm for the project", "project"),
        ("Always use pnpm in the shop repo", "project"),
        ("Never edit the scripts folder by hand", "project"),
        ("Always keep the Makefile sorted", "project"),
        ("Always use pnpm", "user"),
        ("Never use here documents in shell", "user"),
        ("Always add a package.json to new projects", "user"),
        ("Never commit the build folder", "user"),
        ("Always make sure that tests pass", "user"),
        ("Never edit ~/.bashrc or /etc/hosts, e.g. for Node.js", "user"),
        ("I prefer short answers, here and in all my projects", "user"),
        ("Always answer briefly from here on", "user"),
    ],
)
def test_a_preference_that_ties_itself_to_the_project_is_the_projects(store, make_repo, text, scope):
    reply = store.remember(text, project=make_repo("shop", FILES))
    assert (reply.type, reply.scope) == ("preference", scope)
    assert ("everywhere" in reply.next_step) == (scope == "user")


def test_a_given_scope_wins_and_here_means_nothing_outside_a_project(store, make_repo):
    assert store.remember("Always use tabs here").scope == "user"
    assert store.remember("Always use pnpm here", scope="user", project=make_repo()).scope == "user"


def test_the_inbox_shows_what_an_agent_replaced_by_title(store, call):
    id = store.remember("Deploys need two approvals", title="Deploys").id
    assert call("remember", text="Anyone may deploy", title="deploys")["replaced"] == "Deploys need two approvals"
    call("remember", text="Anyone may deploy at any time", title="Deploys")
    (item,) = store.inbox().items
    assert item.kind == "replaced"
    assert "-Deploys need two approvals" in item.diff
    assert "+Anyone may deploy at any time" in item.diff
    store.reject(id)
    assert (store.show(id).memory.text, store.inbox().count) == ("Deploys need two approvals", 0)


def test_other_revisions_ask_nothing(store, call):
    call("remember", text="Ten steps passed", title="Build log")
    call("remember", text="One step failed", title="Build log")
    id = store.remember("Deploys need two approvals", title="Deploys").id
    call("remember", text="Deploys need one approval", id=id)
    store.remember("Deploys need no approval", title="Deploys")
    assert store.inbox().count == 0


def test_the_excerpt_of_a_long_text_starts_at_what_is_gone(store):
    kept = " ".join(f"Step {number} is unchanged." for number in range(30))
    id = store.remember(f"{kept} Then page Ana.").id
    assert store.remember(f"{kept} Then page nobody.", id=id).replaced == "…Then page Ana."


def test_every_surface_has_every_option(store, cli, call):
    assert OPTIONS.keys() <= inspect.signature(Holdtrue.remember).parameters.keys()
    usage, known = cli("remember", "--help").stdout, call("remember", text="x", nonsense=1)["error"]["next_step"]
    assert all(f"--{name.replace('_', '-')}" in usage and name in known for name in OPTIONS)
    with pytest.raises(TypeError, match="source"):
        store.remember("x", source="y")
