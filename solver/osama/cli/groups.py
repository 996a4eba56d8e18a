"""Groups of options that several commands take, declared once.

A parameter whose type is a named tuple, or is `Annotated[T, function]`, stands for the options that make one.
Options with one name are one option, so a command and its groups may all ask for the seed.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any

from typer.core import TyperCommand


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer should see it, with its groups spelled out."""
    options: dict[str, inspect.Parameter] = {}
    for option in _options(command):
        options.setdefault(option.name, option.replace(kind=option.KEYWORD_ONLY))

    @wraps(command)
    def run(**given: Any) -> None:
        _call(command, given)

    run.__signature__ = inspect.Signature(list(options.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: option.annotation for name, option in options.items()}
    return run


def in_sections(sections: Mapping[str, str]) -> type[TyperCommand]:
    """A kind of command whose help lists its options under these headings."""

    class Command(TyperCommand):
        def format_options(self, ctx: Any, formatter: Any) -> None:
            records = {max(each.opts, key=len): each.get_help_record(ctx) for each in self.get_params(ctx)}
            parts = {title: [records.pop(f"--{name}") for name in names.split()] for title, names in sections.items()}
            for title, part in {"Arguments": [*records.values()], **parts}.items():
                with formatter.section(title):
                    formatter.write_dl(part)

    return Command


def _parameters(function: Callable[..., Any]) -> Iterator[tuple[inspect.Parameter, Any]]:
    for each in inspect.signature(function).parameters.values():
        kinds = each.annotation, *getattr(each.annotation, "__metadata__", ())
        yield each, next((kind for kind in kinds if inspect.isfunction(kind) or hasattr(kind, "_fields")), None)


def _options(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for each, group in _parameters(function):
        yield from _options(group) if group else [each]


def _call(function: Callable[..., Any], given: dict[str, Any]) -> Any:
    values = {each.name: _call(group, given) if group else given[each.name] for each, group in _parameters(function)}
    return function(**values)
