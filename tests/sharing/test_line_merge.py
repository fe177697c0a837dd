"""Line files that two devices changed between syncs."""

import pytest


@pytest.fixture
def devices(person, bare):
    remote, a, b = bare(), person("a"), person("b")
    for text in ("The first fact", "The door code is hunter"):
        a.lines_add(text)
    a.sync(remote)
    b.sync(remote)
    return a, b


def facts(store):
    return sorted(line.text for line in store.lines_list(touch=False).entries)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("how", ["purge", "remove", "by hand"])
def test_a_line_that_one_device_took_out_stays_gone(devices, how, first):
    a, b = devices
    handle = a.lines_list(touch=False).entries[0].handle
    if how == "by hand":
        (a.home / "lines.txt").write_text("The first fact\n")
    else:
        a.purge(handle) if how == "purge" else a.lines_remove(handle, confirm=True)
    b.lines_add("A newer fact")
    b.lines_touch(handle)
    for store in (devices[first], devices[1 - first], devices[first]):
        store.sync()
    assert facts(a) == facts(b) == ["A newer fact", "The first fact"]
    assert "hunter" not in (b.home / "lines.json").read_text()


def test_a_restored_line_stays_and_one_removed_after_the_restore_goes(devices):
    a, b = devices
    backup = a.backup().path
    a.lines_remove("The first fact", confirm=True)
    a.sync()
    a.restore_backup(backup)
    a.lines_remove("The door code is hunter", confirm=True)
    a.sync()
    b.sync()
    assert facts(a) == facts(b) == ["The first fact"]
