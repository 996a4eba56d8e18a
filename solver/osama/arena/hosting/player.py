"""Play a round with a loaded strategy, in whichever way is quickest for it, and account for its failures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from osama.arena.hosting import rounds
from osama.arena.hosting.loading import Strategy
from osama.arena.hosting.marks import Batched, Compiled
from osama.arena.hosting.plain_player import own_traceback, play_plainly, prepare
from osama.arena.hosting.rounds import FailureKind, Fault, Paper, Round
from osama.engine.kernels import Ints, may_compile_strategies
from osama.game.rules import Rules

if TYPE_CHECKING:
    from osama.arena.hosting.batched_player import BatchedPlayer
    from osama.arena.hosting.compiled_player import CompiledPlayer

MOST_FAILURES_IN_A_ROW = 25
KEPT_FAILING = f"failed {MOST_FAILURES_IN_A_ROW} games in a row"
FAILURES_SHOWN = 3

_ONLY_IN_A_BATCH = "It failed on the views of many games, but plays this one alone, so a replay will not show it."


class Player:
    def __init__(self, strategy: Strategy, copy: int, rules: Rules) -> None:
        """Compile and load now whatever its games will need. Raises StrategyError if it cannot be compiled."""
        self._strategy, self._copy = strategy, copy
        self.is_batched = isinstance(strategy.source, Batched)
        self.is_compiled = isinstance(strategy.source, Compiled) and may_compile_strategies()
        self._fast: BatchedPlayer | CompiledPlayer | None = None
        if self.is_batched:
            from osama.arena.hosting import batched_player

            self._fast = batched_player.BatchedPlayer(strategy, copy, rules)
        elif self.is_compiled:
            from osama.arena.hosting import compiled_player

            self._fast = compiled_player.CompiledPlayer(strategy, copy)
        if not self.is_compiled:
            prepare(rules)

    def play(self, round: Round, paper: Paper) -> Iterator[tuple[int, Fault]]:
        """Fill in the paper, and yield the first few faults with their rows as they happen."""
        strategy = replace(self._strategy, settings={**self._strategy.settings, **(round.settings or {})})
        fast_until = len(paper.sheet) if round.alone_from is None else round.alone_from
        row = failures = 0
        while row < len(paper.sheet):
            fast = self._fast if row < fast_until and not round.plain else None
            try:
                if fast:
                    fast.play(strategy, round, paper, row)
                else:
                    play_plainly(strategy, self._copy, round, paper, row)
                row = fast_until if fast else row + 1
                continue
            except BaseException as error:
                row += int(np.argmin(paper.sheet[row:, rounds.OUTCOME] != rounds.UNPLAYED)) if fast else 0
                fault = _fault(error, paper, row) if failures < FAILURES_SHOWN else None
            if fault:
                yield row, self._tried_plainly(fault, strategy, round, paper, row) if fast else fault
            paper.sheet[row, rounds.OUTCOME] = rounds.ERROR
            row, failures = row + 1, failures + 1
            if keeps_failing(paper.sheet, row):
                return

    def _tried_plainly(self, fault: Fault, strategy: Strategy, round: Round, paper: Paper, row: int) -> Fault:
        """Try for the same failure as `replay` would meet it. Compiled code leaves no traceback, and a batch no log."""
        line = paper.lines[row].copy()
        try:
            play_plainly(strategy, self._copy, round, paper, row)
        except BaseException as error:
            return _fault(error, paper, row)
        finally:
            paper.lines[row] = line
        if self.is_compiled:
            return fault._replace(kind=FailureKind.RAISED_COMPILED)
        message = f"{_ONLY_IN_A_BATCH}\n{fault.message}"
        return fault._replace(kind=FailureKind.RAISED_BATCHED, message=message, choices=[])


def keeps_failing(sheet: Ints, played: int) -> bool:
    """Were the last of these games so many errors in a row that the strategy should be retired?"""
    latest = sheet[max(0, played - MOST_FAILURES_IN_A_ROW) : played, rounds.OUTCOME]
    return int((latest == rounds.ERROR).sum()) == MOST_FAILURES_IN_A_ROW


def _fault(error: BaseException, paper: Paper, row: int) -> Fault:
    return Fault(FailureKind.RAISED, own_traceback(error), paper.choices(row), isinstance(error, OSError | MemoryError))
