"""Which checkouts are one project: templates, forks, renamed remotes, submodules and folders without git."""

import json
import random
import shutil

import pytest

from benchmarks.inside import Inside
from holdtrue import HoldtrueError

VAT = "Invoices round VAT to whole cents"
DRAFTS = "Drafts are published every Monday"


def at(folder, operation, *arguments, home=None, **options):
    with Inside(home, project=folder) as store:
        return getattr(store, operation)(*arguments, **options)


def brief(folder, home=None):
    return at(folder, "brief", home=home).brief


def identity(folder):
    return at(folder, "status").project.id


@pytest.fixture
def template(make_repo):
    return make_repo("template")


@pytest.fixture
def clone(tmp_path, template, git):
    def make(name, remote=None, *options):
        git(tmp_path, "clone", "-q", *options, template.as_uri(), name)
        if remote:
            repoint(tmp_path / name, remote)
        return tmp_path / name

    def repoint(root, remote):
        git(root, "remote", "set-url", "origin", f"git@git.example.test:acme/{remote}.git")
        git(root, "commit", "-q", "--allow-empty", "-m", root.name)

    make.repoint = repoint
    return make


@pytest.mark.parametrize("seen_early", [False, True])
@pytest.mark.parametrize("init", [False, True])
def test_two_copies_of_a_template_are_two_projects(clone, template, seen_early, init):
    shop, blog = clone("shop"), clone("blog")
    if seen_early:
        assert identity(shop) == identity(blog) == identity(template)
    for root, text in ((shop, VAT), (blog, DRAFTS)):
        clone.repoint(root, root.name)
        if init:
            at(root, "init")
        at(root, "remember", text)
    assert [(VAT in brief(root), DRAFTS in brief(root)) for root in (shop, blog, template)] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert at(blog, "status").project.name == "blog"


def test_copies_that_drop_the_remote_are_two_projects(clone, git):
    roots = [clone("shop"), clone("blog")]
    for root in roots:
        identity(root)
        git(root, "remote", "remove", "origin")
    assert identity(roots[0]) != identity(roots[1])


def test_a_renamed_remote_is_the_same_project_in_every_clone(clone):
    one, two = clone("one", "old"), clone("two", "old")
    at(one, "init")
    at(one, "remember", VAT)
    at(two, "remember", DRAFTS)
    clone.repoint(one, "new")
    assert VAT in brief(one)
    at(one, "remember", "The queue is NATS", visibility="private")
    clone.repoint(two, "new")
    assert identity(two) == identity(one) == identity(clone("three", "new"))
    assert all(text in brief(one) for text in (VAT, DRAFTS))
    assert all(text in brief(two) for text in (DRAFTS, "NATS"))
    assert not at(one, "inbox").items


def test_a_fork_is_the_same_project_when_the_user_says_so(clone, cli, git, decide):
    shop, fork = clone("shop", "shop"), clone("fork", "fork")
    at(shop, "init")
    at(shop, "remember", VAT, enforce="deny command: make deploy")
    at(fork, "remember", DRAFTS)
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Remember")
    git(fork, "pull", "-q", "--no-rebase", "--no-edit", shop, "main")
    assert decide("make deploy", cwd=fork) is None
    assert cli("init", "--same-as", "../shop", "--json", cwd=fork).json["same_as"] == str(shop)
    assert identity(fork) == identity(shop) == identity(clone("fork-again", "fork"))
    assert all(text in brief(root) for root in (shop, fork) for text in (VAT, DRAFTS))
    assert decide("make deploy", cwd=fork) == "deny"
    with pytest.raises(HoldtrueError, match="no project at"):
        at(fork, "init", same_as=shop.parent / "nowhere")


def test_copies_that_an_older_release_took_for_one_keep_their_memories(clone, home, git, decide):
    shop, blog = clone("shop", "shop"), clone("blog", "blog")
    first = git(shop, "rev-list", "--max-parents=0", "HEAD")[:12]
    id, _ = identity(shop), identity(blog)
    path = home / "state" / "projects.json"
    checkouts = json.loads(path.read_text())["checkouts"].items()
    older = {
        "checkouts": {mark: {"project": id, "stamp": seen["stamp"], "unborn": False} for mark, seen in checkouts},
        "projects": {
            id: {"name": "shop", "root": str(blog), "commits": [first], "remotes": [s["remote"] for _, s in checkouts]}
        },
    }
    path.write_text(json.dumps(older))
    (home / "memories" / "old.md").write_text(f"---\nid: old\nproject: shop@{first}\n---\nThe queue is NATS")
    at(blog, "remember", DRAFTS, enforce="deny command: make publish")
    at(shop, "remember", VAT)
    assert [[text in brief(root) for text in ("NATS", VAT, DRAFTS)] for root in (shop, blog)] == [
        [True, True, False],
        [True, False, True],
    ]
    assert (decide("make publish", cwd=blog), decide("make publish", cwd=shop)) == ("deny", None)
    at(blog, "remember", "The queue is NATS", id="old", scope="project")
    assert ["NATS" in brief(root) for root in (shop, blog)] == [False, True]


def test_copies_stay_apart_on_a_second_machine(clone, tmp_path, git):
    shop, blog, laptop = clone("shop", "shop"), clone("blog", "blog"), tmp_path / "laptop"
    git(tmp_path, "init", "-q", "--bare", "home.git")
    at(shop, "remember", VAT)
    at(shop, "sync", str(tmp_path / "home.git"))
    at(blog, "sync", str(tmp_path / "home.git"), home=laptop)
    assert VAT not in brief(blog, laptop)
    assert VAT in brief(shop, laptop)


@pytest.mark.parametrize("init", [False, True])
def test_a_submodule_sees_its_parents_memories_and_rules(make_repo, git, decide, init):
    parent, library = make_repo("parent"), make_repo("library")
    git(parent, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor/the library")
    inner, stranger = parent / "vendor/the library", make_repo("parent/scratch")
    if init:
        at(parent, "init")
    at(parent, "remember", VAT, enforce="deny command: make deploy")
    at(inner, "remember", DRAFTS)
    assert [(VAT in brief(root), DRAFTS in brief(root)) for root in (inner, parent, library, stranger)] == [
        (True, True),
        (True, False),
        (False, True),
        (False, False),
    ]
    assert (decide("make deploy", cwd=inner), decide("make deploy", cwd=stranger)) == ("deny", None)


def test_a_folder_without_git_becomes_a_project_by_init(tmp_path, cli, git):
    root = tmp_path / "notes"
    (root / "sub").mkdir(parents=True)
    assert cli("init", cwd=root).returncode == 0
    root = root.rename(tmp_path / "renamed")
    assert cli("remember", VAT, "--json", cwd=root).json["visibility"] == "project"
    at(root, "remember", DRAFTS, visibility="private")
    root = root.rename(tmp_path / "again")
    assert all(text in brief(root / "sub") for text in (VAT, DRAFTS))
    git(root, "init", "-q")
    assert all(text in brief(root / "sub") for text in (VAT, DRAFTS))
    assert cli("init", "--json", cwd=tmp_path / "user").json["error"]["code"] == "no_project"


@pytest.mark.parametrize("seed", range(4))
def test_whatever_happens_to_remotes_a_checkout_keeps_its_memories(clone, store, seed):
    chance, saved, remotes = random.Random(seed), {}, {}
    for step in range(14):
        action = chance.choice(["clone", "repoint", "repoint", "move", "delete"]) if len(saved) > 1 else "clone"
        root, remote = chance.choice([*saved, None][: len(saved) or 1]), chance.choice("abc")
        if action == "clone":
            saved[root := clone(f"copy{step}", remote)], remotes[root] = [], remote
        elif action == "repoint":
            clone.repoint(root, remote)
            remotes[root] = remote
        elif action == "move":
            moved = root.rename(root.with_name(f"moved{step}"))
            saved[moved], remotes[moved], root = saved.pop(root), remotes.pop(root), moved
        else:
            shutil.rmtree(root)
            del saved[root], remotes[root]
            continue
        saved[root].append(store.projects.given(root).label)
        projects = {root: store.projects.given(root) for root in saved}
        assert all(projects[root].owns(label) for root, labels in saved.items() for label in labels)
        assert {other for other in saved if projects[other].owns(saved[root][-1])} == {
            other for other in saved if remotes[other] == remotes[root]
        }
