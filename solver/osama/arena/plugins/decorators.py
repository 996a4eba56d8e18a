"""What a strategy can say about itself: how many cards it sees, and that it is to be compiled or batched."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from inspect import signature
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])

WHOLE_STOCK = 54
"""For `sees`: every card of the stock."""


def sees(cards: int | str) -> Callable[[F], F]:
    """Declare how many next cards `view.upcoming` should hold: a number, or the name of a parameter."""

    def declare(strategy: F) -> F:
        strategy.sees = cards  # type: ignore[attr-defined]
        return strategy

    return declare


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, cache: bool) -> Callable[[F], F]: ...
def compiled(function: F | None = None, /, *, cache: bool = False) -> F | Callable[[F], F]:
    """Let the arena compile a strategy, or a function that it calls. Called from Python, it runs as written.

    With `cache`, a strategy's machine code is kept until it, or any function or global that it uses, changes.
    """
    if function is None:
        return cast(Callable[[F], F], partial(Compiled, cache=cache))
    return cast(F, Compiled(function, cache))


class Compiled:
    """A function that is plain to Python, and to Numba is its compiled twin."""

    def __init__(self, function: Callable[..., Any], cache: bool) -> None:
        update_wrapper(self, function)
        self.function, self.cache = function, cache

    def __call__(self, *args: Any, **parameters: Any) -> Any:
        return self.function(*args, **parameters)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "dispatcher"}

    @cached_property
    def dispatcher(self) -> Any:
        from osama.engine.kernels import checked

        return checked(self.function)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_


def batched(function: F, /) -> F:
    """Have the arena call a function with the `Views` of many games at once. It returns an action for each.

    Actions 0 to 3 are RRR, LRR, LLR and LLL, and 4 deals on. Called with one View, it returns a move or None, as any
    strategy does. A game's action should not depend on the other games that it is batched with.
    """
    if isinstance(function, type | Compiled):
        raise TypeError("only a plain function can be batched")
    return cast(F, Batched(function))


class Batched:
    """A function of Views that can also play one game at a time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function

    def __call__(self, views: Any, *args: Any, **parameters: Any) -> Any:
        from osama.engine.view import View
        from osama.engine.views import choice_of_one

        if isinstance(views, View):
            return choice_of_one(lambda one: self.function(one, *args, **parameters), views, self._sees(parameters))
        return self.function(views, *args, **parameters)

    def _sees(self, parameters: dict[str, Any]) -> int:
        """`upcoming` has as many columns for one view as for many, even when the stock is nearly out."""
        declared = getattr(self, "sees", 0)
        if isinstance(declared, str):
            declared = parameters.get(declared, signature(self.function).parameters[declared].default)
        return int(declared)
