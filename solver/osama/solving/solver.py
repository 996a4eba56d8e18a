"""Solve one pass exactly, the stock's order being known."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from osama.deals.reader import DealLike, as_deal
from osama.engine.compositions import key_of, safe_table
from osama.engine.kernels import Bytes, Ints
from osama.errors import LimitError
from osama.game.cards import values_of
from osama.game.lines import Line, Step
from osama.game.position import Position
from osama.game.rules import Move, Rules
from osama.solving.depth_first import MOST_REMOVALS, NO_LINE, Workspace, search

_UNLIMITED = 2**62
_STATES_A_CALL, _STATES_A_KEY = 10_000, 20  # what the work round a search costs, counted as states
_states_left = ContextVar("states_left", default=_UNLIMITED)
_MOVES = tuple(Move)


@dataclass(frozen=True)
class Solution:
    """The verdict on a deal, with a line that wins or else leaves the fewest cards that are still safe."""

    winnable: bool
    cards_left: int
    line: Line


def solve(deal: DealLike, rules: Rules | None = None) -> Solution:
    """Solve a deal exactly. It is winnable if some line wins in the first pass, the stock's order being known.

    No verdict rests on a limit or a guess, and the same deal always gets the same line.
    """
    cards, rules, _ = as_deal(deal, rules)
    line = next(end_states(Position.start(cards, rules)))
    left = len(cards) - 3 * len(line)
    return Solution(left == rules.goal, left, line)


def best_line(position: Position) -> Line | None:
    """The line from here that leaves the fewest safe cards, or None if the position is dead already."""
    return next(end_states(position), None)


def can_win(position: Position) -> bool:
    """Can this pass still be won?"""
    return position.play(best_line(position) or ()).is_won


def end_states(position: Position) -> Iterator[Line]:
    """One line to each safe composition that this pass can leave, those with the fewest cards first."""
    searcher = Searcher(position.rules, values_of(position.cards))
    found: list[int] = []
    while (line := searcher.line_from(position, found)) is not None:
        yield line
        found.append(key_of(values_of(position.play(line).cards)))


@contextmanager
def at_most(states: int) -> Iterator[None]:
    """Within this, searches raise LimitError once together they have tried so many states."""
    token = _states_left.set(states)
    try:
        yield
    finally:
        _states_left.reset(token)


@contextmanager
def spending(counters: Ints, keys: int = 0) -> Iterator[int]:
    """Let a kernel count down the states that are allowed, in the first of its counters. Gives their number."""
    allowed = counters[0] = _states_left.get()
    yield allowed
    if counters[0] <= 0:
        raise LimitError("this takes a longer search than is allowed here; the commands have no such limit")
    if allowed < _UNLIMITED:
        _states_left.set(int(counters[0]) - _STATES_A_CALL - keys * _STATES_A_KEY)


class Searcher:
    """The compiled search with its memory, for any number of positions that come from the same cards."""

    def __init__(self, rules: Rules, values: tuple[int, ...] | None = None) -> None:
        self._rules, self.states_tried = rules, 0
        self._work = Workspace.of(rules, safe_table(rules, values))

    def lines(self, decks: Bytes, opening: int, excluded_keys: Sequence[int] = ()) -> tuple[Bytes, Ints]:
        """The encoded best line, and its length, for each row of values."""
        lines, lengths = np.empty((len(decks), MOST_REMOVALS), np.uint8), np.empty(len(decks), np.int64)
        with spending(self._work.counters, len(excluded_keys)) as allowed:
            search(self._work, decks, opening, np.array(excluded_keys, np.int64), lines, lengths)
        self.states_tried += allowed - int(self._work.counters[0])
        return lines, lengths

    def line_from(self, position: Position, excluded_keys: Sequence[int] = ()) -> Line | None:
        """The best line that does not end in one of the excluded end-state keys."""
        values = values_of(position.cards)
        if len(values) % 3 != self._rules.goal:
            return None
        lines, lengths = self.lines(np.array([values], np.uint8), len(position.lineup), excluded_keys)
        if lengths[0] == NO_LINE:
            return None
        return decode_line(lines[0, : lengths[0]], gone=position.dealt - len(position.lineup))


def decode_line(steps: Bytes, gone: int = 0) -> Line:
    """A line from the search's encoding. `gone` cards of this pass were discarded before the search began."""
    return Line(Step(gone + step // 4, _MOVES[step % 4]) for step in steps.tolist())
