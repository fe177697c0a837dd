"""How much input is accepted. More is refused at once, and never cut short."""

from holdtrue.model.errors import HoldtrueError

TEXT_BYTES = 65_536
TITLE_CHARS = 300
RAW_FILE_BYTES = 50_000_000
NOTE_FILE_BYTES = 1_000_000  # room for the longest text in UTF-16, its front matter, and long wiki pages
LIST_ITEMS = 1_000
YAML_DEPTH = 20
YAML_NODES = 10_000
SHORTEST_ID_PREFIX = 4


def check_text(name: str, text: str) -> str:
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        raise HoldtrueError(
            "bad_text", f"The {name} has a broken character at position {error.start}.", "Send it as UTF-8."
        ) from None
    if size > TEXT_BYTES:
        raise HoldtrueError(
            "too_large",
            f"The {name} is {size:,} bytes; the limit is {TEXT_BYTES:,}.",
            "Shorten or split it. Long documents belong in raw/.",
        )
    return text


def check_title(title: str) -> str:
    if len(title) > TITLE_CHARS:
        raise HoldtrueError(
            "too_large",
            f"The title is {len(title):,} characters; the limit is {TITLE_CHARS}.",
            "Shorten it, and put the rest in the text.",
        )
    return check_text("title", title)


def check_list(name: str, items: tuple[str, ...]) -> tuple[str, ...]:
    if len(items) > LIST_ITEMS:
        raise HoldtrueError(
            "too_large", f"There are {len(items):,} {name}; the limit is {LIST_ITEMS:,}.", "Give fewer."
        )
    check_text(f"list of {name}", "".join(items))
    return items
