"""Regular expressions for modules that every hook or command imports, and few then use."""

import re
from typing import cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, value := getattr(re.compile(*self._arguments), name))
        return value


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but it compiles on first use. Each one takes about a fifth of a millisecond."""
    return cast(re.Pattern[str], _Uncompiled(source, flags))
