"""Moves in compiled strategies. They are integers with a type of their own, so that they act as a Move does."""

import operator
from typing import Any

import numba
from numba.core import ir, rewrites, types
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, models, overload, register_model

from osama.game.rules import Move


class MoveType(types.Integer):  # type: ignore[misc]
    """An int64 in every way but its truth."""

    def __init__(self) -> None:
        super().__init__("Move", bitwidth=64, signed=True)

    def __str__(self) -> str:
        return "int64"  # Numba finds a number's NumPy type by this

    def can_convert_to(self, context: Any, other: Any) -> Any:
        if isinstance(other, MoveType) or not isinstance(other, types.Number | types.Boolean):
            return None
        conversion = context.can_convert(numba.int64, other)
        return conversion and max(conversion, Conversion.promote)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if _is_move(other) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if _is_move(other) else super().unify(context, other)


register_model(MoveType)(models.IntegerModel)
MOVE = MoveType()


def _is_move(kind: Any) -> bool:
    return isinstance(kind, MoveType) or (isinstance(kind, types.IntEnumMember) and kind.instance_class is Move)


def _is_true(value: Any) -> bool:
    return bool(value)


def _is_false(value: Any) -> bool:
    return not value


def _contains(items: Any, item: Any) -> bool:
    return item in items


@overload(_is_true, strict=False)  # type: ignore[untyped-decorator]
def _compiled_is_true(value: Any) -> Any:
    if _is_move(value.type if isinstance(value, types.Optional) else value):
        return lambda value: value is not None
    if isinstance(value, types.Array) and value.ndim == 1 and not value.mutable:  # a view's, which in Python is a tuple
        return lambda value: len(value) > 0
    return lambda value: bool(value)


@overload(_is_false, strict=False)  # type: ignore[untyped-decorator]
def _compiled_is_false(value: Any) -> Any:
    return lambda value: not _is_true(value)


@overload(_contains, strict=False)  # type: ignore[untyped-decorator]
def _compiled_contains(items: Any, item: Any) -> Any:
    def in_array(items: Any, item: Any) -> bool:
        for each in items:  # noqa: SIM110 (Numba has no generators)
            if each == item:
                return True
        return False

    return in_array if isinstance(items, types.Array) and items.ndim == 1 else lambda items, item: item in items


@rewrites.register_rewrite("before-inference")
class _UseOurTests(rewrites.Rewrite):  # type: ignore[misc]
    """Numba's own tests know only its own numbers. So in a strategy, `if x`, `not x` and `x in y` call ours."""

    def match(self, function: Any, block: Any, *_: Any) -> bool:
        self._block = block
        return getattr(function.func_id.func, "is_strategy_code", False) and any(map(_our_test, block.body))

    def apply(self) -> Any:
        body = []
        for statement in self._block.body:
            if test := _our_test(statement):
                place, old = statement.loc, statement.value
                statement.value = ir.Global(test.__name__, test, place)
                if isinstance(old, ir.Expr):
                    body.append(ir.Assign(statement.value, self._block.scope.redefine("$test", place), place))
                    operands = [old.value] if old.op == "unary" else [old.lhs, old.rhs]
                    statement.value = ir.Expr.call(body[-1].target, operands, (), place)
            body.append(statement)
        self._block.body = body
        return self._block


def _our_test(statement: Any) -> Any:
    value = statement.value if isinstance(statement, ir.Assign) else None
    if isinstance(value, ir.Global):
        return _is_true if value.value is bool else None
    if isinstance(value, ir.Expr) and value.op in ("unary", "binop"):
        return {operator.not_: _is_false, operator.contains: _contains}.get(value.fn)
    return None


@lower_builtin(operator.is_, types.Integer, types.IntEnumMember)  # type: ignore[untyped-decorator]
@lower_builtin(operator.is_, types.IntEnumMember, types.Integer)  # type: ignore[untyped-decorator]
@lower_builtin(operator.is_, MoveType, types.Integer)  # type: ignore[untyped-decorator]
def _is_same_move(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """`move is Move.RRR`, as in Python."""
    sides = (context.cast(builder, arg, kind, numba.int64) for arg, kind in zip(args, signature.args, strict=True))
    return builder.icmp_signed("==", *sides)
