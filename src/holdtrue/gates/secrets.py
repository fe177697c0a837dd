"""The secret gate: credentials become typed placeholders before anything touches the disk.

Every pattern starts at a literal or a word's edge and has bounded repeats, so none can be slow.
"""

import re
from dataclasses import fields, replace
from functools import cache
from typing import Any

from holdtrue.model.records import Record

_KEY_NAMES = (
    r"passw(?:or)?d|passphrase|pwd|secret(?:[_-]?(?:access[_-]?)?key)?|token"
    r"|(?:api|access|account|private)[_-]?key"
)

# The kind, lower-case text without which it can't match, and the pattern. Group 1, if any, is the secret.
_SHAPES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private_key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}+"
        r"(?:-----END [A-Z0-9 ]{0,50}-----)?",
    ),
    ("url_password", ("://",), r"://[^\s:/@]{0,200}:(?!\d+/)([^\s/]{1,300})@(?=[\w\[])"),
    ("aws_key", ("akia", "asia"), r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("google_key", ("aiza", "ya29.", "gocspx-"), r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}"),
    ("github_token", ("gh", "github_pat_"), r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    ("gitlab_token", ("glpat-",), r"\bglpat-[\w-]{16,}"),
    ("slack_token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    ("slack_webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("stripe_key", ("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    ("api_key", ("sk-",), r"(?<![\w-])sk-(?=[a-z_-]{0,40}[A-Z0-9]|[a-z]{20})[\w-]{20,}"),
    (
        "api_token",
        ("npm_", "pypi-", "hf_", "sg.", "dop_v1_", "shpat_", "hvs."),
        r"\b(?:(?:npm|hf|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|hvs\.[\w-]{24,}|SG\.[\w-]{16,64}\.[\w-]{16,})",
    ),
    ("jwt", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    (
        "bearer_token",
        ("bearer ", "authorization"),
        r"(?i:\bbearer (?=[a-z._~+/-]{0,40}\d)|authorization: ?(?:basic|token|bearer) )([\w.~+/=-]{16,})",
    ),
    (
        "password",
        ("pass", "pwd", "secret", "token", "key"),
        rf"""(?i)(?:{_KEY_NAMES})["']?(?:[ \t]{{0,4}}=[ \t]{{0,4}}|:[ \t]{{0,4}}(?=["']|[a-z_-]{{0,40}}[\d!@#%^&*]))"""
        r"""("[^"\n]{1,300}"|'[^'\n]{1,300}'|[^\s"'`,;=][^\s"'`,;]{2,})""",
    ),
    (
        "password",
        ("password is", "passphrase is"),
        r"(?i)pass(?:word|phrase) is:? (?=[a-z]{0,40}[\d!@#%^&*])(\S{6,})",
    ),
)
_EMAIL = (
    "email",
    ("@",),
    r"(?<![\w.+/:-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}\b",
)
# Values that only point at a secret, or say that there is none.
_NOT_A_SECRET = (
    r"""(?i)["']?(?:\[redacted|[$<{%]|\*+["']?$|\.\.\."""
    r"""|(?:none|null|true|false)\W*$|os\.|process\.env|[\w.]+\()"""
)

# Fields whose values we make or check ourselves. Some are shaped a little like addresses.
_NOT_FREE_TEXT = {"id", "kind", "project", "anchors", "visibility", "status", "date_captured", "updated_at"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


class Redactor:
    """Redacts any number of texts, and remembers the `kinds` that it removed."""

    def __init__(self, *, shared: bool = False) -> None:
        self._shapes = (*_SHAPES, _EMAIL) if shared else _SHAPES
        self._found: dict[str, None] = {}

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(self._found)

    def __call__(self, text: str) -> str:
        lowered = text.lower()
        for kind, hints, pattern in self._shapes:
            if any(hint in lowered for hint in hints):
                text = self._replace(kind, pattern, text)
        return text

    def value(self, value: Any) -> Any:
        """Redact every string in a value made of strings, lists and maps."""
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item) for item in value)
        return self(value) if value and isinstance(value, str) else value

    def record(self, record: Record) -> Record:
        names = (field.name for field in fields(record) if field.name not in _NOT_FREE_TEXT)
        return replace(record, **{name: self.value(getattr(record, name)) for name in names})

    def _replace(self, kind: str, pattern: str, text: str) -> str:
        def placeholder(match: re.Match[str]) -> str:
            secret = match.lastindex or 0
            if _compiled(_NOT_A_SECRET).match(match[secret]):
                return match[0]
            self._found[kind] = None
            start, end = match.span(secret)
            return f"{text[match.start() : start]}[REDACTED:{kind}]{text[end : match.end()]}"

        return _compiled(pattern).sub(placeholder, text)
