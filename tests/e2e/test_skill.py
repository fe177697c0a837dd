"""The skill file is installed where each real client looks for it."""

import json


def test_the_model_is_offered_the_skill(machine):
    machine.commit({"README.md": "shop"})
    machine.holdtrue("connect", machine.agent, "--skill", "--write")
    (request,) = machine.converse("Hello.", [])["requests"]
    listed = "holdtrue/SKILL.md" if machine.agent == "codex" else "Holdtrue memory. Applies at the start of a task"
    assert listed in json.dumps(request)  # Codex gives the model only a skill's name and path
