"""The View as compiled strategies see it: the same attributes and helpers, over a packed position.

Sequences are read-only int64 arrays, so that arithmetic on them behaves as it does on Python's ints.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import (
    intrinsic,
    make_attribute_wrapper,
    models,
    overload_attribute,
    overload_method,
    register_model,
)

from osama.engine import compositions, seeds
from osama.engine.compiled_moves import MOVE
from osama.engine.kernels import helper
from osama.engine.packed import Packed, count_of, dealt, from_right, is_offered, offers, removed, taken
from osama.engine.pipelines import ForHelpers
from osama.engine.view import FRACTION
from osama.errors import IllegalError
from osama.game.cards import TEN

Address = Any
"""Where an array's items begin. It is indexed as the array is, but has no length."""

_MOVES = np.array([[*(m for m in range(4) if bits >> m & 1), 0, 0, 0, 0][:4] for bits in range(16)], np.int64)
_MOVE_COUNTS = np.array([bits.bit_count() for bits in range(16)], np.int64)


class Surroundings(NamedTuple):
    """What stays the same while a strategy thinks.

    A view holds addresses and not arrays. That halves what a search copies at each call, and leaves it no references
    to count. The loop that makes the view keeps the arrays.
    """

    totals: int  # a bit for each target
    target: int
    goal: int
    pass_number: int
    safe: Address  # of the table of safe compositions
    rng_state: Address  # of the strategy's stream, and of how many numbers it has drawn
    upcoming: Address  # of the values that it could see when it was asked


class CompiledRules(NamedTuple):
    jokers: bool
    targets: tuple[int, int, int]
    target: int
    goal: int


def _struct(name: str, **fields: Any) -> tuple[Any, Any]:
    """A new Numba type and its constructor. Each field is readable as `_field`, and must not be an array."""
    kind = type(name, (numba.types.Type,), {"__module__": __name__})
    globals()[name] = kind  # cached code pickles its types by name
    instance = kind(name)
    register_model(kind)(lambda manager, type_: models.StructModel(manager, type_, list(fields.items())))
    for field in fields:
        make_attribute_wrapper(kind, field, f"_{field}")

    def make(typing: Any, parts: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            struct = cgutils.create_struct_proxy(instance)(context, builder)
            for place, (field, type_) in enumerate(fields.items()):
                setattr(
                    struct, field, context.cast(builder, builder.extract_value(args[0], place), parts[place], type_)
                )
            return struct._getvalue()

        return instance(parts), codegen

    return kind, intrinsic(make)


_ADDRESS = numba.types.CPointer(numba.int64)
_AROUND = numba.types.NamedTuple(
    [*[numba.int64] * 4, numba.types.CPointer(numba.uint32), _ADDRESS, _ADDRESS], Surroundings
)
_View, make_view = _struct(
    "View",
    position=numba.typeof(Packed((0, 0, 0, 0), 0, 0, 0, 0)),
    around=_AROUND,
    ahead=numba.types.UniTuple(numba.int64, 2),  # where its own upcoming cards start and stop among those
)
_Rng, _make_rng = _struct("Rng", rng_state=_ADDRESS)


@intrinsic  # type: ignore[untyped-decorator]
def address_of(typing: Any, array: Any = None) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return numba.types.CPointer(array.dtype)(array), codegen


def _frozen_as(kind: Any) -> Any:
    """A function that gives the same array, read-only and with items of this type."""

    def retype(typing: Any, array: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return impl_ret_borrowed(context, builder, signature.return_type, args[0])

        return numba.types.Array(kind, 1, "C", readonly=True)(array), codegen

    return intrinsic(retype)


_frozen, _as_moves = _frozen_as(numba.int64), _frozen_as(MOVE)
DEFINED: list[Any] = []
"""The functions behind the attributes and methods."""


def _defines(overload: Any, kind: Any) -> Callable[[Any], None]:
    """Make a function an attribute or method of a Numba type, under its own name."""

    def register(function: Any) -> None:
        DEFINED.append(function)

        def choose(*types: Any) -> Any:
            return function

        choose.__wrapped__ = function  # type: ignore[attr-defined]
        options = {"forceinline": True, "pipeline_class": ForHelpers}
        overload(kind, function.__name__, strict=False, jit_options=options)(choose)

    return register


_attribute, _method = _defines(overload_attribute, _View), _defines(overload_method, _View)


@_attribute
def lineup(view: Any) -> Any:
    position = view._position
    values = np.empty(position.length, np.int64)
    for place in range(position.length):
        values[place] = from_right(position.lineup, position.length - 1 - place)
    return _frozen(values)


@_attribute
def moves(view: Any) -> Any:
    legal = offers(view._position, view._around.totals)
    return _as_moves(_MOVES[legal, : _MOVE_COUNTS[legal]])


@_attribute
def unseen(view: Any) -> Any:
    counts = np.empty(TEN + 1, np.int64)
    for value in range(TEN + 1):
        counts[value] = count_of(view._position, value)
    return _frozen(counts)


@_attribute
def composition(view: Any) -> Any:
    position = view._position
    counts = np.empty(TEN + 1, np.int64)
    for value in range(TEN + 1):
        counts[value] = count_of(position, value)
    for place in range(position.length):
        counts[from_right(position.lineup, place)] += 1
    return _frozen(counts)


@_attribute
def pass_number(view: Any) -> Any:
    return view._around.pass_number


@_attribute
def rules(view: Any) -> Any:
    target, goal = view._around.target, view._around.goal
    return CompiledRules(goal == 0, (target, target + 10, target + 20), target, goal)


@_attribute
def rng(view: Any) -> Any:
    return _make_rng((view._around.rng_state,))


@_attribute
def upcoming(view: Any) -> Any:
    start, stop = view._ahead
    return _frozen(numba.carray(view._around.upcoming, stop)[start:])


@_attribute
def stock_size(view: Any) -> Any:
    return view._position.stock_size


@_attribute
def cards_left(view: Any) -> Any:
    return view._position.length + view._position.stock_size


@_attribute
def is_safe(view: Any) -> Any:
    return compositions.is_safe(view._around.safe, view._position.key)


@_method
def triplet(view: Any, move: int) -> Any:
    return taken(view._position, _checked(view._position, view._around.totals, move))


@_method
def is_fatal(view: Any, move: int) -> Any:
    return not view.after(move).is_safe and view.is_safe


@_method
def after(view: Any, move: int) -> Any:
    return make_view(
        (removed(view._position, _checked(view._position, view._around.totals, move)), view._around, view._ahead)
    )


@_method
def dealing(view: Any, value: int) -> Any:
    if not (1 <= value <= TEN and count_of(view._position, value)):
        raise IllegalError("the stock has no card of that value")
    position, (start, stop) = dealt(view._position, value), view._ahead
    start, seen_below = min(start + 1, stop), 0
    for place in range(start, stop):
        seen_below += view._around.upcoming[place] == value
    return make_view((position, view._around, (start if seen_below <= count_of(position, value) else stop, stop)))


@_method
def draw(view: Any) -> Any:
    if len(view.upcoming):
        return view.upcoming[0]
    if not view.stock_size:
        raise IllegalError("the stock is out")
    place, value = view.rng.below(view.stock_size), 0
    while place >= 0:
        value += 1
        place -= count_of(view._position, value)
    return value


@_defines(overload_method, _Rng)
def below(rng: Any, bound: int) -> Any:
    if bound < 1:
        raise ValueError("the bound must be at least 1")
    rng._rng_state[1] += 1
    return seeds.below(rng._rng_state[0], rng._rng_state[1], bound)


@_defines(overload_method, _Rng)
def random(rng: Any) -> Any:
    return rng.below(FRACTION) / FRACTION


@helper
def _checked(position: Packed, totals: int, move: int) -> int:
    if not is_offered(offers(position, totals), move + 0):
        raise IllegalError("that move is not on offer")
    return move + 0  # an integer, even if it came as a Move
