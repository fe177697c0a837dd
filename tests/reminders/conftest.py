import pytest


def context(reply):
    return reply["hookSpecificOutput"].get("additionalContext", "") if reply else ""


@pytest.fixture
def project(make_repo, monkeypatch):
    root = make_repo("shop", {"src/pay.py": "def charge_card():\n    return 1\n", "src/other.py": "", "db/1.sql": ""})
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "20000")
    return root


@pytest.fixture
def told(hook):
    """told(agent, event, **payload) is the context that a hook adds."""
    return lambda agent, event, **payload: context(hook(agent, event, **payload))


@pytest.fixture
def say(told):
    return lambda prompt, agent="claude-code", **payload: told(agent, "prompt", prompt=prompt, **payload)


@pytest.fixture
def read(told):
    return lambda path, **more: told(
        "claude-code", "post-tool", tool_name="Read", tool_input={"file_path": path}, **more
    )


@pytest.fixture
def edit(told):
    return lambda path, **more: told(
        "claude-code", "pre-tool", tool_name="Edit", tool_input={"file_path": path}, **more
    )


@pytest.fixture
def run(told):
    def before(command, agent="claude-code", **payload):
        return told(agent, "pre-tool", tool_name="Bash", tool_input={"command": command}, **payload)

    return before


@pytest.fixture
def fail(told):
    def after(output, command="pytest", **payload):
        payload |= {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{output}"}
        return told("claude-code", "post-tool", tool_name="Bash", tool_input={"command": command}, **payload)

    return after
