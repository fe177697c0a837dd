"""A project in a workspace is its repository."""

import shutil

import pytest

from holdtrue import Holdtrue

REMOTES = ("git@example.test:shop/api.git", "https://example.test/payroll/api")


@pytest.fixture
def two_apis(server, make_repo, git, join, tmp_path):
    """Maria, and the ids of the memory "Deploy" from each of two repositories in folders named api."""
    maria, ids = server.add("maria"), []
    for number, remote in enumerate(REMOTES):
        git(repo := make_repo(f"{number}/api"), "remote", "add", "origin", remote)
        with Holdtrue(tmp_path / "home", project=repo) as store:
            join(maria, store)
            ids.append(store.remember(f"Deploys use pipeline {number}.", title="Deploy", visibility="team").id)
            assert join(maria, store).ready
    return maria, *ids


def test_two_repositories_with_one_folder_name_are_two_projects(two_apis, store, tmp_path):
    maria, shop, payroll = two_apis
    for remote, own, other in (("https://example.test/shop/api", shop, payroll), (REMOTES[1], payroll, shop)):
        brief = maria("recall", project=remote)["brief"]
        assert (own in brief, other in brief) == (True, False)
        assert maria("remember", text="Deploys are by hand.", title="Deploy", project=remote)["id"] == own
    assert payroll not in store.recall(project=tmp_path / "0/api").brief
    unclear = maria("recall", project="api")["error"]
    assert (unclear["code"], unclear["cause"].count("api@")) == ("which_project", 2)
    assert maria.page("/projects").text.count("<code>api@") == 2


def test_a_limit_by_name_means_the_first_repository_and_one_by_remote_is_exact(two_apis, server):
    _, shop, payroll = two_apis
    by_name, by_remote = server.add("one", projects="api"), server.add("two", projects=REMOTES[1])
    assert (by_name.finds("deploys"), by_remote.finds("deploys")) == ([shop], [payroll])
    assert by_name("recall", project=REMOTES[1])["error"]["code"] == "project_not_allowed"
    assert by_remote.saves("Payslips are made on the 25th.") not in by_name.finds("payslips")


def test_what_was_filed_under_a_name_applies_in_the_repository_of_that_name(server, store, repo, join):
    maria = server.add("maria")
    named = maria.saves("Releases ship on Tuesdays.", title="Release day", project=repo.name)
    maria("admin", action="lines", op="add", text="The linter is ruff", project=repo.name)
    join(maria)
    own = store.remember("The cart keeps prices in cents.", visibility="team").id
    join(maria)
    for brief in (store.recall().brief, maria("recall", project=repo.name)["brief"]):
        assert (named in brief, own in brief) == (True, True)
    assert maria.saves("Releases ship on Fridays.", title="Release day", project=repo.name) == named
    assert maria("admin", action="lines", project=repo.name)["total"] == 1
    assert "2 memories" in maria.page("/projects").text


def test_a_clone_with_another_key_is_the_same_project(server, store, repo, join, git, tmp_path):
    maria, omar = server.add("maria"), server.add("omar")
    git(tmp_path, "clone", "-q", f"file://{repo}", "clone")
    git(tmp_path / "clone", "remote", "set-url", "origin", REMOTES[0])
    with Holdtrue(tmp_path / "omars", project=tmp_path / "clone") as omars:
        join(omar, omars)
        id = omars.remember("The cart keeps prices in cents.", visibility="team").id
        join(omar, omars)
    store.status(), join(maria)
    assert id in store.recall().brief


def test_copies_of_a_template_stay_apart(server, make_repo, git, join, tmp_path):
    maria, template, ids = server.add("maria"), make_repo("template"), []
    for number, remote in enumerate(("", *REMOTES)):
        repo = shutil.copytree(template, tmp_path / f"copy-{number}")
        if remote:
            git(repo, "remote", "add", "origin", remote)
        with Holdtrue(tmp_path / f"home-{number}", project=repo) as store:
            join(maria, store)
            ids.append(store.remember(f"Copy {number} is special.", visibility="team", force=True).id)
            join(maria, store)
    briefs = [maria("recall", project=remote)["brief"] for remote in REMOTES]
    assert [[id in brief for id in ids[1:]] for brief in briefs] == [[True, False], [False, True]]
