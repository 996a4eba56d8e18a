"""What a strategy can say about itself: that it may be compiled, and how many cards it sees."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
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
