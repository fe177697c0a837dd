"""What clients add to a person's turn. They wrap it in tags with two-part names, such as <system-reminder>."""

import re

_CLIENT_TAG = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|INSTRUCTIONS|skill)(?:\s[^<>]{0,300})?>")


def without_tags(text: str) -> str:
    kept, at = [], 0
    unclosed: set[str] = set()
    while tag := _CLIENT_TAG.search(text, at):
        end = -1 if tag[1] in unclosed else text.find(f"</{tag[1]}>", tag.end())
        if end >= 0:
            kept.append(text[at : tag.start()] + "\n")
            at = end + len(tag[1]) + 3
        elif text[tag.start() - 1 : tag.start()] in ("", "\n"):  # cut short; inside a line, it is a placeholder
            return "".join(kept) + text[at : tag.start()]
        else:
            unclosed.add(tag[1])
            kept.append(text[at : tag.end()])
            at = tag.end()
    return "".join(kept) + text[at:]
