from pathlib import Path


def test_each_chore_answers(store, call, home):
    first = store.remember("The queue is Redis; see [[Workers]]", title="Queue").id
    second = store.remember("Four of them run at night", title="Workers").id
    assert Path(call("admin", action="backup")["path"]).parent == home / "backups"
    assert call("admin", action="migrate") == {"format": 1, "migrated": []}
    assert call("admin", action="validate")["checked"] == call("admin", action="rebuild")["records"] == 2
    assert call("admin", action="graph")["edges"] == 1
    assert [link["id"] for link in call("admin", action="graph", id=first)["links"]] == [second]

    proposed = call("admin", action="propose_memories", text="From now on, run the linter before you commit.")
    assert [item.id for item in store.inbox().items] == [proposal["id"] for proposal in proposed["proposals"]] != []
    assert len(call("admin", action="captures")["captures"]) == 1


def test_lines(call):
    def listed(**arguments):
        return [entry["text"] for entry in call("admin", action="lines", no_touch=True, **arguments)["entries"]]

    printer = call("admin", action="lines", op="add", text="The printer is on floor two")["handle"]
    call("admin", action="lines", op="add", text="The kettle is on floor one")
    assert listed(op="search", text="PRINTER") == ["The printer is on floor two"]
    call("admin", action="lines", op="touch", id=printer)
    assert listed(limit=1) == ["The printer is on floor two"]
    assert call("admin", action="lines", op="remove", id=printer)["error"]["code"] == "not_confirmed"
    call("admin", action="lines", op="supersede", id=printer, text="The printer is gone", confirm=True)
    assert listed() == ["The printer is gone", "The kettle is on floor one"]


def test_bad_input_is_a_tool_error_with_a_next_step(call):
    attempts = [{"action": "purge"}, {"action": "set_visibility"}, {"action": "propose_memories"}]
    attempts += [{"action": "lines", "text": "Fact or query?"}, {"action": "graph", "limit": -1}]
    assert all(call("admin", **arguments)["error"]["next_step"] for arguments in attempts)
