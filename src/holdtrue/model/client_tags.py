"""What clients add to a person's turn. They wrap it in tags with two-part names, such as <system-reminder>."""

import re

_CLIENT_TAG = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|INSTRUCTIONS|skill)(?:\s[^<>]{0,300})?>")
_ALSO_INSIDE_A_LINE = ("system", "hook_", "ide_", "session_", "pasted")  # any other there is the person's own markup


def without_tags(text: str) -> str:
    kept, at = [], 0
    unclosed: set[str] = set()
    while tag := _CLIENT_TAG.search(text, at):
        opens_a_line = text[max(at, tag.start() - 8) : tag.start()].rpartition("\n")[2].strip() == ""
        is_the_clients = (opens_a_line or tag[1].startswith(_ALSO_INSIDE_A_LINE)) and tag[1] not in unclosed
        end = text.find(f"</{tag[1]}>", tag.end()) if is_the_clients else -1
        if end >= 0:
            kept.append(text[at : tag.start()] + "\n")
            at = end + len(tag[1]) + 3
        elif text[tag.start() - 1 : tag.start()] in ("", "\n"):  # cut short; inside a line, it is a placeholder
            return "".join(kept) + text[at : tag.start()]
        else:
            unclosed.update([tag[1]] if is_the_clients else ())
            kept.append(text[at : tag.end()])
            at = tag.end()
    return "".join(kept) + text[at:]
