"""A strategy's parameters, and their values as typed after its name."""

import ast
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from osama.errors import StrategyError
from osama.game.words import quoted

_EMPTY = inspect.Parameter.empty


@dataclass(frozen=True)
class Between:
    """The range of a float parameter, ends included: `Annotated[float, Between(0, 1)]`."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not -inf < self.low < self.high < inf:
            raise ValueError(f"Between needs a low end and then a high one, not {self.low} and {self.high}")

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | float) and self.low <= value <= self.high

    def at(self, place: float) -> float:
        """The value that is so far along, from 0 to 1. It has few digits, so that a tuned strategy's name is short."""
        exact = min(max(self.low * (1 - place) + self.high * place, self.low), self.high)
        short = float(f"{exact:.4g}")
        return short if short in self and abs(self.place_of(short) - place) < 0.001 else float(exact)

    def place_of(self, value: float) -> float:
        """How far along a value is. Halving keeps the widest span from overflowing."""
        return (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2)


Range = range | Between | tuple[Any, ...]


class Parameter(NamedTuple):
    """A setting that a strategy takes. `allowed` comes from an annotation like `Annotated[int, range(5)]`."""

    default: Any
    allowed: range | None


def parameters_of(source: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters of a class, or those of a function after the view."""
    spans = {name: span for name, span in ranges_of(source).items() if isinstance(span, range)}
    return {each.name: Parameter(each.default, spans.get(each.name)) for each in _declared(source)}


def ranges_of(source: Callable[..., Any]) -> dict[str, Range]:
    """The values that each parameter may take, for those that say."""
    found = {each.name: _range(each.annotation) for each in _declared(source)}
    return {name: values for name, values in found.items() if values is not None}


def settings_for(source: Callable[..., Any], typed: Mapping[str, str]) -> dict[str, Any]:
    """A value for every parameter: what was typed for it, read as its annotation says, or else its default."""
    declared = {each.name: each for each in _declared(source)}
    for name in typed.keys() - declared.keys():
        raise StrategyError(f"it has no parameter {name}; it has {', '.join(declared) or 'none'}")
    settings = {}
    for name, parameter in declared.items():
        settings[name] = value = _read(typed[name], parameter) if name in typed else parameter.default
        if value is _EMPTY:
            raise StrategyError(f"it needs a value for {name}")
        span = None if value is None and parameter.default is None else _range(parameter.annotation)
        if isinstance(span, range) and not (type(value) is int and value in span):
            raise StrategyError(f"{name} is a whole number from {span[0]} to {span[-1]}, not {value!r}")
        if isinstance(span, Between) and value is not None:
            if value not in span:
                raise StrategyError(f"{name} is a number from {span.low} to {span.high}, not {value!r}")
            settings[name] = float(value)  # even a default written as 0, or tuning would compile twice
    return settings


def literal(text: str) -> Any:
    """The Python value that some text spells, or else the text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text


def as_typed(value: Any) -> str:
    """A value as it would be typed after a strategy's name."""
    return value if isinstance(value, str) and value.isidentifier() and literal(value) == value else repr(value)


def _declared(source: Callable[..., Any]) -> list[inspect.Parameter]:
    listed = list(inspect.signature(source).parameters.values())
    if not inspect.isclass(source) and not listed:
        raise StrategyError("a strategy takes the view as its first argument")
    function = inspect.unwrap(source.__init__ if inspect.isclass(source) else getattr(source, "func", source))
    names = getattr(function, "__globals__", None) or getattr(type(source).__call__, "__globals__", {})
    return [
        each.replace(annotation=_resolved(each.annotation, names))
        for each in (listed if inspect.isclass(source) else listed[1:])
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def _resolved(annotation: Any, names: dict[str, Any]) -> Any:
    try:
        return eval(annotation, names) if isinstance(annotation, str) else annotation
    except Exception:  # an annotation that only a type checker can resolve
        return _EMPTY


def _range(annotation: Any) -> Range | None:
    if get_origin(annotation) is Annotated:
        kind, *notes = get_args(annotation)
        return next((note for note in notes if isinstance(note, range | Between)), None) or _range(kind)
    return (False, True) if annotation is bool else get_args(annotation) if get_origin(annotation) is Literal else None


def _read(text: str, parameter: inspect.Parameter) -> Any:
    """Without an annotation, the default tells a flag, a number or text from anything else."""
    kind, value = parameter.annotation, literal(text)
    if kind is _EMPTY:
        kind = {bool: bool, int: int | float, float: float | int, str: str}.get(type(parameter.default), Any)
    is_default = value is None and parameter.default is None
    if kind is Any or isinstance(_range(kind), range) or type(value) is kind or is_default:
        return value
    import pydantic

    try:
        adapter = pydantic.TypeAdapter(kind)
    except pydantic.PydanticSchemaGenerationError:  # a class of the strategy's own
        return value
    for candidate in [text] if isinstance(value, bool) and not _takes_flags(kind) else [value, text]:
        with suppress(pydantic.ValidationError):
            return adapter.validate_python(candidate)
    raise StrategyError(f"{parameter.name} must be {_in_words(kind)}, not {quoted(text)}")


def _takes_flags(kind: Any) -> bool:
    return kind is bool or isinstance(kind, bool) or any(map(_takes_flags, get_args(kind)))


def _in_words(kind: Any) -> str:
    kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    known = {bool: "true or false", int: "a whole number", float: "a number", int | float: "a number"}
    return known.get(kind) or inspect.formatannotation(kind)
