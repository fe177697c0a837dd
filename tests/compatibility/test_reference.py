"""The reference shows every command, tool, method and setting as it is."""

from scripts import reference


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make docs`."
