"""Whatever is typed into config.toml, each setting has a value that it may have."""

from hypothesis import given
from hypothesis import strategies as st

from holdtrue.core.store.settings import SETTINGS

KEYS = st.sampled_from([*SETTINGS, "auto", "[lines]\npath", "unknown", ""])
VALUES = st.sampled_from(
    ['"ask"', '"OFF"', "true", "0", "12", "1e99", "[1]", "{a = 1}", "2026-03-01", '"../a"', '"', ""]
)
LINES = st.lists(st.tuples(KEYS, st.sampled_from([" = ", "=", ": "]), VALUES).map("".join), max_size=3)


@given(LINES, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_settings_file_gives_valid_values_however_it_is_saved(store, home, lines, line_end, encoding):
    (home / "config.toml").write_text("\n".join(lines))
    plain = store.settings
    (home / "config.toml").write_bytes(line_end.join(lines).encode(encoding))
    assert (store.settings.values, store.settings.problems) == (plain.values, plain.problems)
    assert all(setting.read(plain[key]) == plain[key] for key, setting in SETTINGS.items())
    assert bool(plain.values or plain.problems) == bool(lines)
