"""The options of `remember`, declared once. Python, MCP and the command line all read them from here.

To add one, declare it in `Options`, and give it a field and a meaning in request.py.
"""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, TypedDict, TypeVar, get_args

from holdtrue.model.text import Strings

F = TypeVar("F", bound=Callable[..., Any])
Text = str | None


class Options(TypedDict, total=False):
    """Each option's type, its help and, where the name doesn't say it, what its value is called."""

    id: Annotated[Text, "Revise this memory."]
    title: Annotated[Text, "An existing title revises that memory."]
    type: Annotated[Text, "preference, decision, fact, procedure, project or note."]
    scope: Annotated[Text, "user or project."]
    visibility: Annotated[Text, "private, project or team."]
    tags: Annotated[Strings, "Comma-separated, or repeated."]
    aliases: Annotated[Strings, "Other names that should find it."]
    links: Annotated[Strings, "Ids or titles of related memories."]
    supersedes: Annotated[Strings, "Archive these memories in its favour."]
    crystallizes: Annotated[Strings, "The memories that this principle sums up."]
    review_after: Annotated[Text, "Ask for a review from this day on; `none` clears it.", "DATE"]
    expires_at: Annotated[Text, "The last day on which it holds; `none` clears it.", "DATE"]
    enforce: Annotated[Strings, 'Such as "deny write: db/**". "" clears the rules.', "RULE"]
    when: Annotated[
        Strings,
        'One cue: a phrase, "command: ...", "error: ...", "path: ..." or "never". Repeatable; `none` clears them.',
        "CUE",
    ]
    evidence: Annotated[Strings, "Lines that make it true, such as src/net.py:14-30. `none` clears them.", "PLACE"]
    learned: Annotated[bool, "An agent found this out by itself."]
    force: Annotated[bool, "Save it despite a duplicate or a conflict. With --id: it and what it disputes both hold."]


class Option(NamedTuple):
    name: str
    type: Any
    help: str
    metavar: str | None = None

    @property
    def is_list(self) -> bool:
        return bool(self.type == Strings)

    @property
    def is_flag(self) -> bool:
        return self.type is bool


OPTIONS = {name: Option(name, *get_args(declared)) for name, declared in Options.__annotations__.items()}


def spelt_out(text: tuple[Any, Any] = (Text, None), words: Any = Strings) -> Callable[[F], F]:
    """Show each option in place of `**options` to whatever reads the function's signature, such as `help`.

    A surface may give its own type and default for text, and its own type for lists.
    """

    def parameter(option: Option) -> Parameter:
        annotation, default = (bool, False) if option.is_flag else (words, None) if option.is_list else text
        return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    def decorate(function: F) -> F:
        *own, _ = signature(function).parameters.values()
        leading = [each for each in own if each.kind is not Parameter.KEYWORD_ONLY]
        parameters = [*leading, *map(parameter, OPTIONS.values()), *own[len(leading) :]]
        function.__dict__["__signature__"] = signature(function).replace(parameters=parameters)
        return function

    return decorate
