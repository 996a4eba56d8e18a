"""Solve one pass exactly, the stock's order being known."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import itemgetter

import numpy as np

from osama.deals.reader import DealLike, as_deal
from osama.engine.compositions import key_of, safe_table
from osama.engine.kernels import Bytes, Ints
from osama.game.cards import Card, values_of
from osama.game.lines import Line, Step
from osama.game.position import Position, PositionLike
from osama.game.rules import OPENING, Move, Rules
from osama.solving.budget import Budget
from osama.solving.depth_first import search
from osama.solving.full_round import NO_LINE
from osama.solving.grading import UNGRADED, grade_rows
from osama.solving.offers import dealt_at, move_at
from osama.solving.workspace import MOST_REMOVALS, Workspace

# The Python round a search takes as long as so many states: for each call, and for each end state excluded.
_STATES_A_CALL, _STATES_A_KEY = 10_000, 20

# These give a deck's values three times as fast as asking each card does.
_rank_of = itemgetter(0)
_VALUE_OF_RANK = bytes(Card(rank).value for rank in range(256))


@dataclass(frozen=True)
class Solution:
    """The verdict on a deal, with a line that wins or else leaves the fewest cards that are still safe."""

    winnable: bool
    cards_left: int
    line: Line
    detours: int | None = None  # the fewest that a win needs, if the deal was graded and is winnable


def solve(deal: DealLike, rules: Rules | None = None, *, grade: bool = False, budget: Budget | None = None) -> Solution:
    """Solve a deal exactly. It is winnable if some line wins in the first pass, the stock's order being known.

    No verdict rests on a guess, and the same deal always gets the same line. With `grade`, a winnable deal
    gets its fewest detours, and a line that needs no more.
    """
    cards, rules, _ = as_deal(deal, rules)
    decks = np.frombuffer(bytearray(map(_rank_of, cards)).translate(_VALUE_OF_RANK), np.uint8)[None]
    searcher = Searcher(rules, budget=budget) if budget else _searcher_of_thread(rules, threading.get_ident())
    lines, lengths = searcher.lines(decks, OPENING)
    detours = int(grade_rows(decks, lines, lengths, rules, budget=budget)[0]) if grade else UNGRADED
    line = decode_line(lines[0, : lengths[0]])
    left = len(cards) - 3 * len(line)
    return Solution(left == rules.goal, left, line, None if detours == UNGRADED else detours)


def best_line(position: PositionLike, *, budget: Budget | None = None) -> Line | None:
    """The line from here that leaves the fewest safe cards, or None if the position is dead already."""
    return next(end_states(position, budget=budget), None)


def can_win(position: Position, budget: Budget | None = None) -> bool:
    """Can this pass still be won?"""
    return position.play(best_line(position, budget=budget) or ()).is_won


def end_states(position: PositionLike, *, budget: Budget | None = None) -> Iterator[Line]:
    """One line to each safe composition that this pass can leave, those with the fewest cards first."""
    position = Position.of(position)
    searcher = Searcher(position.rules, values_of(position.cards), budget)
    found: list[int] = []
    while (line := searcher.line_from(position, found)) is not None:
        yield line
        found.append(key_of(values_of(position.play(line).cards)))


class Searcher:
    """The compiled search with its memory, for any number of positions that come from the same cards."""

    def __init__(self, rules: Rules, values: tuple[int, ...] | None = None, budget: Budget | None = None) -> None:
        self._rules, self._budget = rules, budget or Budget()
        self._work = Workspace.of(rules, safe_table(rules, values))

    def lines(self, decks: Bytes, opening: int, excluded_keys: Sequence[int] = ()) -> tuple[Bytes, Ints]:
        """The encoded best line with zeros after it, and its length, for each row of values."""
        lines, lengths = np.zeros((len(decks), MOST_REMOVALS), np.uint8), np.empty(len(decks), np.int64)
        with self._budget.lent_to(self._work.counters, _STATES_A_CALL + len(excluded_keys) * _STATES_A_KEY):
            search(self._work, decks, opening, np.array(excluded_keys, np.int64), lines, lengths)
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
    return Line(map(steps_by_code(gone).__getitem__, steps.tolist()))


@cache
def steps_by_code(gone: int = 0) -> list[Step]:
    return [Step(gone + dealt_at(code), Move(move_at(code))) for code in range(256)]


@lru_cache(maxsize=32)
def _searcher_of_thread(rules: Rules, thread: int) -> Searcher:
    """Setting one up takes longer than most searches. No answer depends on what it searched before."""
    return Searcher(rules)
