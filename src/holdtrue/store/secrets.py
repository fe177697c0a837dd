"""The secret gate: credentials become typed placeholders before anything touches the disk.

Every pattern starts at a literal or a word's edge and has bounded repeats, so none can be slow.
"""

import re
from dataclasses import fields, replace
from functools import cache
from typing import Any, Self

from holdtrue.model.records import Record

_KEY_NAMES = (
    r"(?:passw(?:or)?d|passphrase|(?<=_)(?:pass|pwd)|(?-i:[Pp]wd)|secret(?:[_-]?(?:access[_-]?)?key)?|token"
    r"|(?:api|access|account|private)[_-]?key)"
)
# After a colon or a space comes prose, unless it is quoted, or is one long word with a digit or symbol in it.
_UNLIKE_PROSE = r"""(?=["'`]|(?=\S{6})[a-z_-]{0,40}[\d!@#%^&/])"""
_VALUE = (
    r"""("(?:[^"\\\n]|\\.){1,300}"|'[^'\n]{1,300}'|`[^`\n]{1,300}`"""
    r"""|[^\s"'`,;=>](?:(?!&\w{1,30}=|[)\]}]+(?!\w))[^\s"'`,;]){2,})"""
)

# The kind, lower-case text without which it can't match, and the pattern. Group 1, if any, is the secret.
_SHAPES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private_key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}+"
        r"(?:-----END [A-Z0-9 ]{0,50}-----)?",
    ),
    ("url_password", ("://",), r"://[^\s:/]{0,200}:(?!\d+[/?#])([^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[])"),
    ("url_password", ("://",), r"://([A-Za-z0-9]{32,200})@"),
    ("aws_key", ("akia", "asia"), r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("google_key", ("aiza", "ya29.", "gocspx-"), r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}"),
    ("github_token", ("gh", "github_pat_"), r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    ("gitlab_token", ("glpat-",), r"\bglpat-[\w-]{16,}"),
    ("slack_token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    ("slack_webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("stripe_key", ("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    ("api_key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]{0,60}?(?:[A-Z]|[a-z0-9]{16}))[\w-]{20,}"),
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
        rf"""(?i){_KEY_NAMES}["']?(?:[ \t]{{0,4}}(?::=|=>|=)[ \t]{{0,4}}|\**:\**[ \t]{{0,4}}{_UNLIKE_PROSE}){_VALUE}""",
    ),
    (
        "password",
        ("password ", "passphrase ", "secret_access_key ", "--token "),
        rf"(?i)(?:pass(?:word|phrase) is:?|--password|--token|secret_access_key) {_UNLIKE_PROSE}{_VALUE}",
    ),
    ("password", ("<password>",), r"(?i)<password>([^<\n]{1,300})</"),
    ("password", ("curl ",), r"""\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:([^\s"']{3,})"""),
    ("password", ("mysql",), r"\bmysql\w{0,8} (?:[^\n]{0,200}? )?-p(\S{3,})"),
)
# Not an address: a login on a host, or a file such as logo@2x.png.
_EMAIL = (
    "email",
    ("@",),
    r"(?:(?<![\w.+/:-])|(?<=mailto:))(?<!ssh )(?<!scp )(?!git@)[\w.+-]{1,64}@(?!\dx\.)"
    r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}\b",
)
# Values that only point at a secret or say that there is none: a variable, a call, a placeholder.
_NOT_A_SECRET = (
    r"""["'`]?(?:\[REDACTED|\$[{(]|\$[A-Z_][A-Z_\d]*\W*$|[<{]|%\(?\w+[%)]|\*+["'`]?$|\.\.\.|os\.|process\.env|[\w.]+\("""
    r"|(?i:none|null|true|false|\$?(?:[a-z]+[_.])*(?:password|token|secret|key))\W*$)"
)
_A_COUNT = r"(?i)token\W+\d{1,6}\W*$"  # of a model's tokens

# Fields whose values we make or check ourselves. Some are shaped a little like addresses.
_NOT_FREE_TEXT = {"id", "kind", "project", "anchors", "visibility", "status", "date_captured", "updated_at"}
_FREE_TEXT = tuple(field.name for field in fields(Record) if field.name not in _NOT_FREE_TEXT)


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

    def sharing(self) -> Self:
        """From here on, replace email addresses too."""
        self._shapes = (*_SHAPES, _EMAIL)
        return self

    def __call__(self, text: str) -> str:
        lowered = text.lower()
        for kind, hints, pattern in self._shapes:
            for hint in hints:
                if hint in lowered:
                    text = self._replace(kind, pattern, text)
                    break
        return text

    def value(self, value: Any) -> Any:
        """Redact every string in a value made of strings, lists and maps."""
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item) for item in value)
        return self(value) if value and isinstance(value, str) else value

    def record(self, record: Record, *, already_stored: Record | None = None) -> Record:
        """Redact a record's fields, except those that are as they were: archiving doesn't rewrite a teammate's text."""
        clean = {}
        for name in _FREE_TEXT:
            value = getattr(record, name)
            is_new = not already_stored or value != getattr(already_stored, name)
            if value and is_new and (redacted := self.value(value)) != value:
                clean[name] = redacted
        return replace(record, **clean) if clean else record

    def _replace(self, kind: str, pattern: str, text: str) -> str:
        def placeholder(match: re.Match[str]) -> str:
            secret = match.lastindex or 0
            if _compiled(_NOT_A_SECRET).match(match[secret]) or _compiled(_A_COUNT).match(match[0]):
                return match[0]
            self._found[kind] = None
            start, end = match.span(secret)
            return f"{text[match.start() : start]}[REDACTED:{kind}]{text[end : match.end()]}"

        return _compiled(pattern).sub(placeholder, text)
