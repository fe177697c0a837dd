"""Rules hold however a command is spelt, and let through what does no harm."""

import pytest

RULES = {
    "command: pip install": (
        ["uv pip install x", "uv -q --directory api pip install x", "py -m pip install x", "pip install -- --help"],
        ["pip install --help", "uv pip install -h", "python -m pip install --help", "uv pip list", "uv add pip"],
    ),
    "command: uv pip install": (["uv pip install x"], ["pip install x"]),
    "command: docker compose down -v": (
        ["docker-compose down -v", "docker-compose -f a.yml down --volumes", "sudo podman-compose down -v"],
        ["docker-compose down", "docker compose down -v --help"],
    ),
    "command: docker-compose down -v": (["docker compose down -v", "docker-compose down -v"], ["docker compose up"]),
    "command: docker-compose": (["docker-compose up"], ["docker compose up"]),
    "command: docker image rm": (["docker image rm a"], ["docker image ls"]),
    "command: docker run": (["docker container run a", "docker run a tool --help"], ["docker run --help"]),
    "command: rm -rf": (["rm -rf a --help"], ["rm -rf --help"]),
    "command: sudo": (["sudo ls --help"], ["sudo --help"]),
    "command: deploy.sh": (["./deploy.sh --help"], []),
    "command: psql": (["psql -h db"], ["psql --help"]),
    "command: terraform destroy": (
        ["terraform destroy", "terraform apply -destroy", "terraform -chdir=prod apply -auto-approve --destroy"],
        ["terraform destroy -help", "terraform apply", "terraform plan -destroy", "terraform apply -destroy=false"],
    ),
    "command: tofu apply -destroy": (["tofu destroy", "tofu apply -destroy"], ["tofu apply"]),
    "command: pulumi destroy": (["pulumi down -y"], ["pulumi up"]),
    "command: helm install": (["helm upgrade -i api chart"], ["helm upgrade api chart"]),
    "command: git push origin main": (
        [
            "git push",
            "git push -f",
            "git push origin",
            "git push -u origin HEAD",
            "git push origin +@",
            "git push origin refs/heads/main",
            'git push origin "$(git branch --show-current)"',
            "git checkout .env && git push",
            "git switch topic && git push --all",
            "git switch topic; git checkout main; git push",
        ],
        ["git push origin topic", "git push fork", "git push --tags", "git checkout -b fix && git push", "git push -h"],
    ),
    "read: .env": (
        [
            "rsync -a . out",
            "rsync --exclude /.env . out",
            "rsync --exclude .env/ . out",
            "rsync --include .env --exclude '*' . out",
            "rsync --exclude .git .env out",
            "zip -r a.zip . -x '*.log'",
            "lint --exclude .env .env",
        ],
        [
            "rsync --exclude .env . out",
            "rsync -a --exclude={.git,.env} ./ out/",
            "rsync -a --filter='- .env*' . out",
            "rsync -a --exclude-from .gitignore . out",
            "tar czf a.tgz --exclude=./.env --exclude api/.env .",
            "zip -r a.zip . -x .env",
            "find . -type f ! -name .env -exec cat {} +",
            "aws s3 sync . s3://bucket --exclude .env",
        ],
    ),
}


@pytest.fixture
def project(make_repo, monkeypatch):
    root = make_repo(files={".env": "A=1", "api/.env": "B=2", "secrets/a.txt": "c", ".gitignore": "# none\n.env\n"})
    monkeypatch.chdir(root)
    return root


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_holds_under_other_spellings(project, store, decide, rule):
    store.remember("A rule", enforce=[f"deny {rule}"])
    denied, allowed = RULES[rule]
    assert [command for command in (*denied, *allowed) if decide(command) == "deny"] == denied


def test_a_push_goes_where_the_worktree_and_its_settings_say(project, store, decide, git, tmp_path):
    store.remember("A rule", enforce=["deny command: git push origin main"])
    git(project, "worktree", "add", "-b", "topic", tmp_path / "topic")
    assert decide("git push", cwd=tmp_path / "topic") is None
    assert decide(f"git -C {project} push", cwd=tmp_path / "topic") == "deny"
    git(project, "config", "push.default", "upstream")
    git(project, "config", "branch.topic.merge", "refs/heads/main")
    assert decide("git push", cwd=tmp_path / "topic") == "deny"
    git(project, "config", "remote.pushDefault", "fork")
    assert decide("git push") is None


@pytest.mark.parametrize(
    ("pattern", "command", "option"),
    [
        (".env", "grep -r TODO .", "--exclude=.env"),
        ("secrets/**", "grep -r TODO .", "--exclude-dir=secrets"),
        (".env", "zip -r a.zip .", "-x .env"),
    ],
)
def test_a_refusal_says_how_to_leave_the_file_out(project, store, hook, decide, pattern, command, option):
    store.remember("It holds keys", enforce=[f"deny read: {pattern}"])
    reply = hook("claude-code", "pre-tool", tool_name="Bash", tool_input={"command": command})
    reason = reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert f"`{option}`" in reason
    assert "another way" not in reason
    assert decide(f"{command} {option}") is None


def test_what_only_the_user_may_do_is_asked_about(project, store, decide):
    id = store.remember("Shared history is never rewritten", enforce="deny command: git push -f").id
    asked = [
        "holdtrue trust",
        "python -m holdtrue --json trust --revoke",
        "uvx holdtrue learn --keep",
        "holdtrue compile",
        "holdtrue init --same-as=../shop",
        "holdtrue workspace member add ana --role admin",
        "holdtrue import --undo",
        "holdtrue rules preview 'deny command: ls'",
        "holdtrue stale --fix",
        "holdtrue stale --fix --yes AGENTS.md",
        "holdtrue stale AGENTS.md --fix",
        "holdtrue consolidate -y",
        "holdtrue setup --yes",
        "holdtrue sync git@example.test:someone/else.git",
        "holdtrue ingest notes.md --visibility team",
        "HOLDTRUE_TRUST=main holdtrue recall",
        "export HOLDTRUE_TRUST=origin/main",
        "env HOLDTRUE_TRUST=main make test",
        "bash -c 'HOLDTRUE_TRUST=HEAD holdtrue status'",
        "echo 'export HOLDTRUE_TRUST=main' >> ~/.bashrc",
        "$env:HOLDTRUE_TRUST = 'main'",
        f"holdtrue forget {id[:5]}",
        "holdtrue forget 'shared history is…'",
    ]
    free = [
        "holdtrue init",
        "holdtrue stale AGENTS.md",
        "holdtrue compile --check",
        "holdtrue recall trust",
        "holdtrue trust --help",
        "grep -r HOLDTRUE_TRUST= docs",
        "echo $HOLDTRUE_TRUST",
        "HOLDTRUE_TRUST= holdtrue status",
    ]
    assert [command for command in (*asked, *free) if decide(command) == "ask"] == asked
