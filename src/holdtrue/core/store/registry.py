"""Sorting the checkouts that this machine has seen into projects.

Checkouts are one project when they have one remote, when one was cloned from the other, or when the user says so.
A shared first commit is not enough, since every copy of a template has it. Remotes change, so projects can part and
join. When one parts, nothing says in which checkout each memory was saved, so every part goes on seeing them all.

The registry is JSON that the hooks read too. `projects` has, by id:

    name, root   of the checkout that was seen last
    commits, remotes   the keys that are this project's alone
    key          what new records are filed under, if not the first of those
    labels       what they were filed under before
    inherited    keys from before it parted from, or was joined by, another project
    elsewhere    its keys on other machines
    tree         that of the checkout at `root`

and `checkouts`, by fingerprint:

    project, root, stamp, unborn, first_commit, remote
    source       the checkout that it was cloned from, or whose history it has; forgotten when its remote changes
    same_as      the checkout that the user named
    mark         for a folder without git, what stays the same when it is renamed
    tree         once it has changed projects, the id and the first key that its `.holdtrue/` is still known by
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdtrue.core.store import git
from holdtrue.core.store.origins import RepositoryOrigin, key_from
from holdtrue.model.checkout import Checkout, keys_of, locate
from holdtrue.model.text import slug

Seen = dict[str, Any]
"""What is known of one checkout."""


class Registry:
    def __init__(self, data: dict[str, Any], home: str) -> None:
        self._checkouts: dict[str, Seen] = data["checkouts"]
        self._projects: dict[str, dict[str, Any]] = data["projects"]
        self._home = home
        self._origins: dict[str, RepositoryOrigin] = {}  # of the checkouts that were looked at just now, by fingerprint

    def register(self, checkout: Checkout, same_as: str = "") -> None:
        """Note what git now says of a checkout and its relatives. `same_as` is the id of a project to join."""
        seen = self._look_at(checkout)
        if same_as and seen.get("project") != same_as:
            seen["same_as"] = next(mark for mark, other in self._checkouts.items() if other.get("project") == same_as)
        groups = self._groups()
        for id in list(self._projects):
            parts = [part for group in groups if (part := [m for m in group if self._project_of(m) == id])]
            if len(parts) > 1:
                self._part(id, parts)
        for group in groups:
            if self._origins.keys() & group:
                self._join(group, same_as)
        self._projects[seen["project"]].update(root=seen["root"], tree=seen.get("tree"))

    # Looking at checkouts

    def _look_at(self, checkout: Checkout) -> Seen:
        fingerprint = checkout.fingerprint()
        if fingerprint in self._origins:
            return self._checkouts[fingerprint]
        origin = self._origins[fingerprint] = RepositoryOrigin.of(checkout)
        seen = self._checkouts[fingerprint] = self._checkouts.get(fingerprint) or self._formerly(checkout)
        moved_on = seen.get("remote") != origin.remote
        seen.update(root=_main_root(checkout), remote=origin.remote, first_commit=origin.first_commit)
        seen.update(unborn=not origin.first_commit, stamp=checkout.stamp(not origin.first_commit), mark=checkout.mark())
        for relative in list(self._changed_relatives(seen)):
            self._look_at(relative)
        if moved_on:
            seen["source"] = self._source(fingerprint, origin)
        return seen

    def _formerly(self, checkout: Checkout) -> Seen:
        """What was known of a checkout as a folder without git: before `git init`, or under another name."""
        before, mark = Checkout(checkout.root).fingerprint(), checkout.mark()
        for fingerprint, seen in self._checkouts.items():
            if fingerprint == before or (mark and seen.get("mark") == mark):
                for other in self._checkouts.values():
                    if other.get("same_as") == fingerprint:
                        other["same_as"] = checkout.fingerprint()
                return self._checkouts.pop(fingerprint)
        return {}

    def _changed_relatives(self, seen: Seen) -> Iterator[Checkout]:
        """Checkouts that may be of the same project, and whose remote may not be the one that was noted."""
        for fingerprint, other in self._checkouts.items():
            related = any(seen.get(fact) and seen[fact] == other.get(fact) for fact in ("project", "remote"))
            keys = keys_of("", self._projects.get(other.get("project", ""), {}))
            if related or seen["first_commit"] in keys or seen["remote"] in keys:
                checkout = self._on_disk(fingerprint)
                if checkout and not checkout.is_as_noted(other):
                    yield checkout

    def _on_disk(self, fingerprint: str) -> Checkout | None:
        """The checkout, unless it was deleted or moved."""
        seen = self._checkouts[fingerprint]
        root = seen.get("root") or os.path.dirname(seen["stamp"].rpartition(":[")[0])  # an older registry has no root
        checkout = locate(root, self._home) if os.path.isdir(root) else None
        return checkout if checkout and checkout.fingerprint() == fingerprint else None

    def _source(self, fingerprint: str, origin: RepositoryOrigin) -> str:
        """The fingerprint of a checkout that this one belongs with, although their remotes differ."""
        cloned = locate(origin.local, self._home) if origin.local else None
        if cloned and cloned.root == origin.local:
            self._look_at(cloned)
            return cloned.fingerprint()
        for other, seen in self._checkouts.items():
            project = self._projects.get(seen.get("project", ""))
            if project and other != fingerprint and self._continues(origin, other, project):
                return other
        return ""

    def _continues(self, origin: RepositoryOrigin, fingerprint: str, project: dict[str, Any]) -> bool:
        """Whether a repository is a known one that never had a remote, or whose remote was not noted."""
        seen, checkout = self._checkouts[fingerprint], self._on_disk(fingerprint)
        if "remote" not in seen and origin.remote in project["remotes"]:
            seen["remote"] = origin.remote  # an older registry's checkout that is gone: this is its new clone
            return True
        if seen.get("remote", project["remotes"]):
            return False
        if not checkout:  # moved to another disk, or deleted and cloned again
            return origin.first_commit in project["commits"] and not (origin.repointed and origin.remote)
        # Scripts make identical first commits in unrelated repositories, so only a clone counts.
        is_plain_clone = origin.fetched and origin.head and not origin.repointed
        may_share_history = origin.first_commit in ("", seen.get("first_commit"))
        return (
            bool(is_plain_clone and may_share_history)
            and git.ask(checkout.root, "cat-file", "-e", origin.head) is not None
        )

    # Sorting them into projects

    def _groups(self) -> list[list[str]]:
        """The fingerprints that belong together, those seen first coming first."""
        leaders: dict[str, str] = {}

        def leader(name: str) -> str:
            while name in leaders:
                name = leaders[name]
            return name

        noted = {fingerprint: seen for fingerprint, seen in self._checkouts.items() if "remote" in seen}
        for fingerprint, seen in noted.items():
            for tie in filter(None, (seen["remote"], seen.get("source"), seen.get("same_as"))):
                if leader(tie) != leader(fingerprint):
                    leaders[leader(fingerprint)] = leader(tie)
        groups: dict[str, list[str]] = {}
        for fingerprint in noted:
            groups.setdefault(leader(fingerprint), []).append(fingerprint)
        return list(groups.values())

    def _part(self, id: str, parts: list[list[str]]) -> None:
        """Make a project of each part. The first keeps the id."""
        whole = self._projects[id]
        in_use = [[self._checkouts[m]["remote"] for m in part] for part in parts]
        remotes = [[key for key in dict.fromkeys(keys) if key and not self._is_taken(key, id)] for keys in in_use]
        # A part's remote becomes its key, unless records that all of them see may be filed under it.
        labels = {whole.get("key") or keys_of(id, whole)[0], *whole.get("labels", ()), *whole.get("inherited", ())}
        free = {key for keys in remotes for key in keys} - labels
        inherited = [key for key in keys_of(id, whole) if key not in free]
        for number, (part, own) in enumerate(zip(parts, remotes, strict=True)):
            fresh = key_from(f"{part[0]} {inherited}")
            first = self._checkouts[part[0]]
            for fingerprint in part:
                self._move(fingerprint, fresh if number else id, keys_of(id, whole)[0])
            self._projects[first["project"]] = {
                "name": _name(first) if number else whole["name"],
                "root": first.get("root", whole["root"]),
                "tree": first["tree"],
                "commits": [] if number else whole["commits"],
                "remotes": own,
                "key": next((key for key in own if key in free), fresh),
                "inherited": inherited,
            }

    def _join(self, group: list[str], chosen: str) -> None:
        """Put a group's checkouts in one project: the chosen one if it is among theirs, or else the oldest."""
        known = [id for id in self._projects if any(self._project_of(m) == id for m in group)]
        id = chosen if chosen in known else next(iter(known), "") or self._found(group)
        project = self._projects[id]
        for other in (other for other in known if other != id):
            joining = self._projects.pop(other)
            for fingerprint in [m for m in self._checkouts if self._project_of(m) == other]:
                self._move(fingerprint, id, keys_of(other, joining)[0])
            for fingerprint in (m for m in group if self._project_of(m) == id):  # a joining key may come first
                self._move(fingerprint, id, keys_of(id, project)[0])
            project.setdefault("key", keys_of(id, project)[0])
            project["inherited"] = list(dict.fromkeys([*project.get("inherited", ()), *keys_of(other, joining)]))
        for fingerprint in group:
            seen = self._checkouts[fingerprint]
            if "project" not in seen and project.get("tree"):
                seen["tree"] = project["tree"]
            seen["project"] = id
            self._add_keys(id, seen, [self._checkouts[m]["remote"] for m in group])

    def _found(self, group: list[str]) -> str:
        """A new project. Its records are filed under its remote, which no other copy of a template has."""
        id = key_from(group[0])
        while id in self._projects:
            id = key_from(id)
        source = next((self._checkouts[m] for m in group if not self._checkouts[m].get("source")), None)
        first = source or self._checkouts[group[0]]
        self._projects[id] = {"name": _name(first), "root": first["root"], "commits": [], "remotes": []}
        if first["remote"]:
            self._projects[id]["key"] = id if self._is_taken(first["remote"], id) else first["remote"]
        return id

    def _add_keys(self, id: str, seen: Seen, remotes_in_use: list[str]) -> None:
        project = self._projects[id]
        for field, key in (("commits", seen.get("first_commit")), ("remotes", seen["remote"])):
            if key and key not in project[field] and not self._is_taken(key, id):
                project[field].append(key)
        was_renamed = "key" in project and project["key"] not in remotes_in_use and not project.get("inherited")
        if was_renamed and seen["remote"] in project["remotes"]:
            project["labels"] = [*project.get("labels", ()), project["key"]]
            project["key"] = seen["remote"]

    def _is_taken(self, key: str, id: str) -> bool:
        """Whether a key means another project than this one."""
        others = ({**entry, "elsewhere": ()} for other, entry in self._projects.items() if other != id)
        return any(key in keys_of("", entry) for entry in others)

    def _move(self, fingerprint: str, id: str, first_key: str) -> None:
        """Approvals, history and the ids of notes that have none are bound to a tree, so it stays as it was."""
        seen = self._checkouts[fingerprint]
        seen.setdefault("tree", [seen["project"], first_key])
        seen["project"] = id

    def _project_of(self, fingerprint: str) -> str:
        return str(self._checkouts[fingerprint].get("project", ""))


def _main_root(checkout: Checkout) -> str:
    """The main working tree, for a linked one may be removed at any time."""
    main = Path(checkout.common).parent
    return str(main) if checkout.common.endswith(".git") and (main / ".git").exists() else checkout.root


def _name(seen: Seen) -> str:
    return slug(os.path.basename(seen.get("root", ""))) or "project"
