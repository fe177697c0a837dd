"""PowerShell's ways to read and change files, respelt so that the Bash reader understands them."""

import re

_COMMANDS = {
    "cat": "get-content gc type import-csv",
    "tee": "set-content add-content clear-content out-file new-item tee-object export-csv ni ac",
    "rm": "remove-item del erase rd ri",
    "cp": "copy-item copy cpi",
    "mv": "move-item rename-item move ren",
    "cd": "set-location push-location sl chdir",
    "ls": "get-childitem get-item test-path gci dir",
    "eval": "invoke-expression iex",
}
_PROGRAM_OF = {name: program for program, names in _COMMANDS.items() for name in names.split()}
_PARAMETERS = {"recurse": "--recursive", "force": "--force"}
_FIRST_WORD = r"(?m)((?:^|[;|&({=])\s*)([A-Za-z-]+)(?=\s|$)"
_PARAMETER = r"(?i)(?<=\s)-(recurse|force|(?:literal|file)?path|destination|value|encoding|itemtype)\b:?"


def has_cmdlet(script: str) -> bool:
    lower = script.lower()
    if not any("-" in name and name in lower for name in _PROGRAM_OF):  # most scripts are spared the pattern
        return False
    return any("-" in word and word in _PROGRAM_OF for _, word in re.findall(_FIRST_WORD, lower))


def as_bash(script: str) -> str:
    script = re.sub(r"`\r?\n", " ", script).replace("\\", "/")
    script = re.sub(_FIRST_WORD, lambda found: found[1] + _PROGRAM_OF.get(found[2].lower(), found[2]), script)
    return re.sub(_PARAMETER, lambda found: _PARAMETERS.get(found[1].lower(), ""), script)
