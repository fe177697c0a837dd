"""A program written against a release keeps working."""

from scripts import names, reference


def test_no_public_name_is_gone():
    assert sorted(names.pinned() - names.current()) == []


def test_every_public_name_is_pinned():
    assert sorted(names.current() - names.pinned()) == [], "Run `make docs`."


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make docs`."
