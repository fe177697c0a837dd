import pytest

from scripts import plugins


@pytest.mark.parametrize(("path", "text"), plugins.files().items(), ids=plugins.files())
def test_the_plugin_and_the_extension_are_what_connect_registers(path, text):
    assert (plugins.ROOT / path).read_text(encoding="utf-8") == text, "Run `make docs`."
