"""Play games with a strategy compiled into the loop that deals to it."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from osama.arena import compiled_moves, compiled_view, games
from osama.arena.compiled_view import Table, is_offered, make_view
from osama.arena.games import Round
from osama.arena.loading import Strategy
from osama.arena.marks import Compiled
from osama.code_digest import code_digest
from osama.compositions import SafeTable, is_safe, safe_table
from osama.errors import IllegalError, StrategyError
from osama.game.rules import OPENING, STANDARD
from osama.kernels import Bytes, Ints, cached
from osama.search.packed import dealt, offers, removed, sort_into, totals_of, undealt
from osama.seeds import player_stream, reshuffle_stream, shuffle

_NONE = -(2**62)  # no strategy returns this by accident, as it might -1


class CompiledPlayer:
    """Plays stretches of a round's games, writing each to its row of the sheet."""

    def __init__(self, strategy: Strategy, copy: int) -> None:
        """Compile now."""
        source = strategy.source
        assert isinstance(source, Compiled)
        self._copy, self._sees = copy, strategy.sees
        self._loop = _loop(source, tuple(strategy.settings.values()))
        self._loop.py_func.__qualname__ += code_digest(self._loop)[:16]  # machine code is linked by name
        if source.cache:
            # Numba reaches the view's attributes by their types, and not by any name in the loop.
            modules = compiled_moves, compiled_view, sys.modules[__name__]
            cached(self._loop, source.function, [*map(inspect.getsource, modules), compiled_view.DEFINED])
        nothing = Round(np.zeros((0, 0), np.uint8), np.zeros(0, np.int64), STANDARD, 0, 0, 0)
        try:
            self.play(nothing, np.zeros((0, games.COLUMNS), np.int64), np.zeros(0, np.int64), 0, 0)
        except Exception as error:  # Numba raises all sorts
            raise StrategyError(f"it cannot be compiled; without @osama.compiled it runs as Python.\n{error}") from None

    def play(self, round: Round, sheet: Ints, log: Ints, start: int, stop: int) -> None:
        """Play the games in these rows. Whatever the strategy raises is passed on."""
        rules, stock, dice = round.rules, np.zeros(round.decks.shape[1], np.int64), np.zeros(2, np.int64)
        setting = (rules.target, rules.goal, round.seed, round.max_passes, self._sees, self._copy)
        self._loop(round.decks, round.numbers, setting, safe_table(rules), stock, dice, sheet, log, start, stop)


def _loop(choose: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    @numba.njit(error_model="numpy")  # type: ignore[untyped-decorator]
    def play(
        decks: Bytes,
        numbers: Ints,
        setting: tuple[int, ...],
        safe: SafeTable,
        stock: Ints,
        dice: Ints,
        sheet: Ints,
        log: Ints,
        start: int,
        stop: int,
    ) -> None:
        target, goal, seed, max_passes, sees, copy = setting
        totals = totals_of(target)
        # Arrays that own no memory need no reference counting as they are passed around in views.
        safe, stock, dice = _borrowed(safe), _borrowed(stock), _borrowed(dice)
        for row in range(start, stop):
            size = decks.shape[1]
            for place in range(size):
                stock[place] = decks[row, place]
            dice[0], dice[1] = player_stream(seed, numbers[row], copy), 0
            outcome, choices, trace, dead_key = games.STALLED, 0, 0, 0
            for pass_number in range(1, max_passes + 1):
                sheet[row, games.PASSES] = pass_number
                table, spot = Table(totals, target, goal, pass_number, safe, dice), undealt(stock, size)
                for place in range(1, size + 1):
                    spot = dealt(spot, stock[place - 1])
                    while place >= min(OPENING, size) and offers(spot, totals):
                        view = make_view((spot, table, stock[place : min(size, place + sees)]))
                        move = _as_integer(choose(view, *arguments))
                        if move != _NONE and not is_offered(offers(spot, totals), move):
                            raise IllegalError("the strategy returned a move that is not on offer")
                        log[choices] = code = games.DECLINE if move == _NONE else move
                        sheet[row, games.CHOICES] = choices = choices + 1
                        trace = trace * games.TRACE_FACTOR + code + 1 & games.TRACE_MASK
                        if move == _NONE:
                            break
                        spot = removed(spot, move)
                        if not (dead_key or is_safe(safe, spot.key)):
                            dead_key = spot.key
                size = spot.length
                if pass_number == 1:
                    sheet[row, games.FIRST_LEFT] = size
                if dead_key or size == goal:
                    outcome = games.LOST if dead_key else games.WON
                    break
                sort_into(stock, spot)
                shuffle(stock[:size], reshuffle_stream(seed, numbers[row], pass_number + 1, spot.key))
            sheet[row, games.TRACE], sheet[row, games.DEAD_KEY], sheet[row, games.OUTCOME] = trace, dead_key, outcome

    return play


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _borrowed(typing: Any, array: Any = None) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        alias = context.make_array(array)(context, builder, args[0])
        alias.meminfo = alias.meminfo.type(None)
        return alias._getvalue()

    return array(array), codegen


def _as_integer(answer: Any) -> int:
    raise NotImplementedError("only its compiled forms, below, are ever called")


@overload(_as_integer, strict=False)  # type: ignore[untyped-decorator]
def _compiled_forms(answer: Any) -> Any:
    kind = answer.type if isinstance(answer, numba.types.Optional) else answer
    if isinstance(kind, numba.types.NoneType):
        return lambda answer: _NONE
    if isinstance(kind, numba.types.Integer | numba.types.IntEnumMember):
        return lambda answer: _NONE if answer is None else np.int64(answer + 0)
    raise numba.core.errors.TypingError(f"a strategy returns a move or None, not {kind}")
