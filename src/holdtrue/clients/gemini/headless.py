"""Gemini CLI always saves its conversation, so it runs in a scratch home with the user's login."""

import json
import re
from pathlib import Path

from holdtrue.clients.common.headless import SYSTEM_PROMPT, Headless, Invocation, lend
from holdtrue.clients.common.jsonl import table
from holdtrue.clients.gemini.hook import own

_LOGIN = ("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", ".env")
_ONLY_ANSWER = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False},
    # A name that no file has, since it also looks for its instruction file in the folders above.
    "context": {"fileName": "no-instructions", "includeDirectoryTree": False},
}
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)


def _prepare(program: str, scratch: Path, model: str) -> Invocation:
    file = Path(own(), "settings.json")
    settings = json.loads(_COMMENT.sub(r"\1", file.read_text(encoding="utf-8-sig"))) if file.is_file() else {}
    kept = {key: table(settings, key) for key in ("model", "privacy")}
    (folder := scratch / ".gemini").mkdir()
    lend(_LOGIN, file.parent, folder)
    login = {"security": {"auth": table(settings, "security", "auth")}}
    (folder / "settings.json").write_text(json.dumps(kept | login | _ONLY_ANSWER))
    (prompt := scratch / "system.md").write_text(SYSTEM_PROMPT)
    environment = {"GEMINI_CLI_HOME": str(scratch), "GEMINI_SYSTEM_MD": str(prompt)}
    return Invocation([program, "--skip-trust", *(["--model", model] if model else ())], environment)


HEADLESS = Headless("Gemini CLI (Google)", "gemini", _prepare)
