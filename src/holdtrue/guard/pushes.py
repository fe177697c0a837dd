"""What a `git push` leaves unsaid: the remote and the branch that git would fill in."""

from __future__ import annotations

import os
import re

from holdtrue.guard.call import Call
from holdtrue.model.checkout import Checkout

_CURRENT_BRANCH = re.compile(r"HEAD|@|(?:\$\(|`)git (?:branch --show-current|(?:rev-parse|symbolic-ref) .*HEAD).")
_EVERY_BRANCH = frozenset(["--all", "--branches", "--mirror"])
_SECTION = re.compile(r'\[(\w+)(?: "(.*)")?\]')


def spelt_out(push: Call, before: list[Call], checkout: Checkout, pattern: Call) -> Call:
    """The push, naming its remote and its branches. `before` is what the same script runs first."""
    branch, settings = _branch_after(before, checkout), _settings(checkout)
    remote, *refs = push.operands[1:] or [""]
    choices = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    remote = remote or next((settings[name] for name in choices if name in settings), "origin")
    is_unknown = not branch and all(map(_CURRENT_BRANCH.fullmatch, refs))
    if push.flags & _EVERY_BRANCH or is_unknown:
        refs = pattern.operands[1:]
    elif not refs and "--tags" not in push.flags:
        follows_upstream = settings.get("push.default") in ("upstream", "tracking")
        refs = [settings.get(f"branch.{branch}.merge", branch) if follows_upstream else branch]
    named = [branch if _CURRENT_BRANCH.fullmatch(ref) else ref.removeprefix("refs/heads/") for ref in refs]
    return Call(["git", "push", *push.flags - {"--repo", "-o", "--push-option"}, "--", remote, *named], push.folder)


def _branch_after(calls: list[Call], checkout: Checkout) -> str:
    branch = checkout.branch()
    for call in calls:
        if call.action in ("git checkout", "git switch") and "--" not in call.words:
            target = next(iter([*call.given("-b", "-B"), *call.operands[1:]]), branch)
            restores_a_file = call.action == "git checkout" and os.path.isfile(os.path.join(call.folder, target))
            branch = branch if restores_a_file or target == "." else target
    return branch


def _settings(checkout: Checkout) -> dict[str, str]:
    """The user's and the repository's git settings, by names such as `branch.main.remote`."""
    settings, section = {}, ""
    for path in (os.path.expanduser("~/.gitconfig"), os.path.join(checkout.common, "config")):
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                for line in map(str.strip, file):
                    if heading := _SECTION.match(line):
                        section = ".".join(filter(None, (heading[1].lower(), heading[2])))
                    elif "=" in line:
                        name, _, value = line.partition("=")
                        settings[f"{section}.{name.strip().lower()}"] = value.strip()
    return settings
