"""Play a chunk with a loaded strategy, in whichever way is quickest for it, and account for its failures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loops.plain import play_plainly, prepare
from osama.arena.hosting.scorecard import ERROR, FAILURES_SHOWN, UNPLAYED, FailureKind, Fault, Scorecard
from osama.arena.hosting.tracebacks import own_traceback
from osama.arena.plugins.loading import Strategy
from osama.arena.plugins.marks import Batched, Compiled
from osama.engine.kernels import may_compile_strategies
from osama.game.rules import Rules

if TYPE_CHECKING:
    from osama.arena.hosting.loops.batched import BatchedLoop
    from osama.arena.hosting.loops.compiled import CompiledLoop

MOST_FAILURES_IN_A_ROW = 25
KEPT_FAILING = f"failed {MOST_FAILURES_IN_A_ROW} games in a row"

_ONLY_IN_A_BATCH = "It failed on the views of many games, but plays this one alone, so a replay will not show it."


class Dealer:
    def __init__(self, strategy: Strategy, copy: int, rules: Rules) -> None:
        """Compile and load now whatever its games will need. Raises StrategyError if it cannot be compiled."""
        self._strategy, self._copy = strategy, copy
        self.is_batched = isinstance(strategy.source, Batched)
        self.is_compiled = isinstance(strategy.source, Compiled) and may_compile_strategies()
        self._fast: BatchedLoop | CompiledLoop | None = None
        if self.is_batched:
            from osama.arena.hosting.loops import batched

            self._fast = batched.BatchedLoop(strategy, copy, rules)
        elif self.is_compiled:
            from osama.arena.hosting.loops import compiled

            self._fast = compiled.CompiledLoop(strategy, copy)
        if not self.is_compiled:
            prepare(rules)

    def play(self, chunk: Chunk, card: Scorecard) -> Iterator[tuple[int, Fault]]:
        """Fill in the scorecard, and yield the first few faults with their rows as they happen."""
        strategy = replace(self._strategy, settings={**self._strategy.settings, **(chunk.settings or {})})
        fast_until = len(card.games) if chunk.alone_from is None else chunk.alone_from
        row = failures = 0
        while row < len(card.games):
            fast = self._fast if row < fast_until and not chunk.plain else None
            try:
                if fast:
                    fast.play(strategy, chunk, card, row)
                else:
                    play_plainly(strategy, self._copy, chunk, card, row)
                row = fast_until if fast else row + 1
                continue
            except BaseException as error:
                row += int(np.argmin(card.games["outcome"][row:] != UNPLAYED)) if fast else 0
                fault = _fault(error, card, row) if failures < FAILURES_SHOWN else None
            if fault:
                yield row, self._tried_plainly(fault, strategy, chunk, card, row) if fast else fault
            card.games["outcome"][row] = ERROR
            row, failures = row + 1, failures + 1
            if keeps_failing(card, row):
                return

    def _tried_plainly(self, fault: Fault, strategy: Strategy, chunk: Chunk, card: Scorecard, row: int) -> Fault:
        """Try for the same failure as `replay` would meet it. Compiled code leaves no traceback, and a batch no log."""
        line = card.lines[row].copy()
        try:
            play_plainly(strategy, self._copy, chunk, card, row)
        except BaseException as error:
            return _fault(error, card, row)
        finally:
            card.lines[row] = line
        if self.is_compiled:
            return fault._replace(kind=FailureKind.RAISED_COMPILED)
        message = f"{_ONLY_IN_A_BATCH}\n{fault.message}"
        return fault._replace(kind=FailureKind.RAISED_BATCHED, message=message, choices=[])


def keeps_failing(card: Scorecard, played: int) -> bool:
    """Were the last of these games so many errors in a row that the strategy should be retired?"""
    latest = card.games["outcome"][max(0, played - MOST_FAILURES_IN_A_ROW) : played]
    return int((latest == ERROR).sum()) == MOST_FAILURES_IN_A_ROW


def _fault(error: BaseException, card: Scorecard, row: int) -> Fault:
    return Fault(FailureKind.RAISED, own_traceback(error), card.choices(row), isinstance(error, OSError | MemoryError))
