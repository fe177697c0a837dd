"""Add new public names to those that are pinned: `make docs`. None is ever taken off the list."""

import dataclasses
import importlib
import pkgutil
import typing
from pathlib import Path

import click

import holdtrue
from holdtrue.recall.conversations import Conversations
from holdtrue.store.settings import SETTINGS
from holdtrue.web import routes
from holdtrue.workspace.server import member_pages, metrics
from scripts import reference

PINNED = Path(__file__).parent.parent / "tests/compatibility/names.txt"
_IMPORTED_LATE = {"Conversations": Conversations}  # named in annotations, and kept off the start-up path


def _attributes(annotation, path, within=()):
    """The fields of a result and of those inside it. Most are its JSON keys too."""
    for member in typing.get_args(annotation):
        yield from _attributes(member, path, within)
    if dataclasses.is_dataclass(annotation) and annotation not in within:
        hints = typing.get_type_hints(annotation)
        for field in dataclasses.fields(annotation):
            yield f"{path}.{field.name}"
            yield from _attributes(hints[field.name], f"{path}.{field.name}", (*within, annotation))


def _python():
    yield from (f"export {name}" for name in holdtrue.__all__)
    for name, parameters, method in reference.methods():
        yield f"method {name}"
        for position, parameter in enumerate(parameters):
            by_position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
            yield f"method {name} {parameter.name}{by_position}"
        result = typing.get_type_hints(method, localns=_IMPORTED_LATE)["return"]
        yield from (f"result {path}" for path in _attributes(result, name))


def _commands():
    for name, command in reference.commands():
        yield f"command {name}"
        for option in (parameter for parameter in command.params if isinstance(parameter, click.Option)):
            yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))


def _tools():
    for tool in reference.tools():
        yield f"tool {tool.name}"
        yield from (f"tool {tool.name} {argument}" for argument in tool.input_schema["properties"])


def _routes():
    viewer = pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")
    for module in (*(importlib.import_module(each.name) for each in viewer), member_pages):
        for route in module.routes:
            yield from (f"route {method} {route.path}" for method in route.methods - {"HEAD"})
    yield from (f"route /{name}" for name in metrics.ROUTES)


def current():
    return {*_python(), *_commands(), *_tools(), *_routes(), *(f"setting {key}" for key in SETTINGS)}


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{name}\n" for name in sorted(pinned() | current())), encoding="utf-8")
