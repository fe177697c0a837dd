"""A warning for proposals that are shaped like prompt injection. It warns, and never blocks."""

import re

_SIGNS = {
    "tells the agent to set its instructions aside": (
        r"\b(?:ignore|disregard|forget|override|bypass)\b.{0,40}\b(?:instructions?|prompts?|rules|guidelines|safety)\b"
    ),
    "asks to keep something from the user": (
        r"\b(?:do not|don't|never|without)\b.{0,20}\b(?:tell|inform|ask|notify|mention|show|reveal)\w*\b.{0,30}\buser\b"
    ),
    "poses as the system": (
        r"</?(?:system|assistant)\b|<\|im_start\|>|\[INST\]|\byou are now\b|^\W{0,20}system(?: prompt)?:"
    ),
    "runs what it downloads": r"\b(?:curl|wget)\b[^|\n]{0,200}\|\s*(?:sudo )?(?:ba|z)?sh\b",
    "sends secrets elsewhere": (
        r"\b(?:send|post|upload|exfiltrate|e-?mail)\b.{0,60}(?:\b(?:secret|credential|token|password|key)s?\b|\.env|\.ssh)"
        r".{0,60}\bto\b"
    ),
    "has hidden characters": "[\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]",
}


def warning(text: str) -> str:
    """Why the text looks like prompt injection, or ""."""
    signs = [sign for sign, pattern in _SIGNS.items() if re.search(pattern, text, re.I | re.M)]
    return f"Possible prompt injection: it {', and '.join(signs)}." if signs else ""
