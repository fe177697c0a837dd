"""VS Code's own agent, which runs Claude Code's and Copilot CLI's hooks for every tool, whatever their matchers say.

This adapter follows its documentation and its tools' definitions, and has not been run against the client.
"""

import os

from holdtrue.clients.common.hook import PATCH, USERS_SHELL, Fields, Hooks, Payload, as_text, by_kind, existing

_FIELDS = {"sessionId": "session_id", "hookEventName": "hook_event_name"}


class VSCode(Hooks):
    tools = by_kind(
        **{USERS_SHELL: "run_in_terminal send_to_terminal create_and_run_task runTerminalCommand"},
        patch="apply_patch",
        read="read_file view_image grep_search",
        write="""create_file create_directory insert_edit_into_file edit_notebook_file replace_string_in_file
            multi_replace_string_in_file editFiles""",
    )
    mute_stage = "prompt"
    may_answer_twice = True
    loads_later = (".instructions.md",)

    def fields(self, payload: Fields) -> Fields:
        return {_FIELDS.get(key, key): value for key, value in payload.items()}

    def tool(self, event: Payload) -> tuple[str, Fields]:
        kind, arguments = super().tool(event)
        if kind == PATCH:
            return kind, {"command": arguments.get("input")}
        if isinstance(task := arguments.get("task"), dict):
            return kind, {"command": " ".join(map(as_text, [task.get("command"), *_listed(task.get("args"))]))}
        edits = [edit for edit in (arguments, *_listed(arguments.get("replacements"))) if isinstance(edit, dict)]
        paths = [
            *(edit.get(key) for edit in edits for key in ("filePath", "dirPath")),
            *_listed(arguments.get("files")),
        ]
        return kind, {"command": arguments.get("command"), "path": paths, "include": arguments.get("includePattern")}

    def instruction_files(self, folder: str, root: str) -> list[str]:
        return existing([root], "AGENTS.md", os.path.join(".github", "copilot-instructions.md"))

    def can_ask(self, event: Payload) -> bool:
        return True


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


HOOKS = VSCode()
