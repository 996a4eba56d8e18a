"""Play a chunk, in whichever way is quickest for the strategy, and account for its failures."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loops.plain import Chooser, play_plainly
from osama.arena.hosting.scorecard import ERROR, FAILURES_SHOWN, UNPLAYED, FailureKind, Fault, Scorecard
from osama.arena.hosting.tracebacks import StoppedError, own_traceback

MOST_FAILURES_IN_A_ROW = 25
KEPT_FAILING = f"failed {MOST_FAILURES_IN_A_ROW} games in a row"

_ONLY_IN_A_BATCH = "It failed on the views of many games, but plays this one alone, so a replay will not show it."


class FastLoop(Protocol):
    is_compiled: bool

    def play(self, chunk: Chunk, card: Scorecard, start: int) -> None:
        """Play the games from this row on, up to any in which the strategy failed. That failure is passed on."""


def play_chunk(
    strategy: Chooser, fast_loop: FastLoop | None, copy: int, chunk: Chunk, card: Scorecard
) -> Iterator[tuple[int, Fault]]:
    """Fill in the scorecard, and yield the first few faults with their rows as they happen."""

    def tried_plainly(fault: Fault, row: int, was_compiled: bool) -> Fault:
        """Try for the same failure as `replay` would meet it, since a fast loop leaves no good traceback."""
        line = card.lines[row].copy()
        try:
            play_plainly(strategy, copy, chunk, card, row)
        except MachineError:
            raise
        except BaseException as error:
            return _fault(error, card, row)
        finally:
            card.lines[row] = line
        if was_compiled:
            return fault._replace(kind=FailureKind.RAISED_COMPILED)
        message = f"{_ONLY_IN_A_BATCH}\n{fault.message}"
        return fault._replace(kind=FailureKind.RAISED_BATCHED, message=message, choices=[])

    fast_until = len(card.games) if chunk.alone_from is None else chunk.alone_from
    row = failures = 0
    while row < len(card.games):
        fast = fast_loop if row < fast_until and not chunk.plain else None
        try:
            if fast:
                fast.play(chunk, card, row)
            else:
                play_plainly(strategy, copy, chunk, card, row)
            row = fast_until if fast else row + 1
            continue
        except MachineError:
            raise
        except StoppedError as error:
            card.stop(error.kind, error.what, error.message)
            return
        except BaseException as error:
            row += int(np.argmin(card.games["outcome"][row:] != UNPLAYED)) if fast else 0
            fault = _fault(error, card, row) if failures < FAILURES_SHOWN else None
        if fault:
            yield row, tried_plainly(fault, row, fast.is_compiled) if fast else fault
        card.games["outcome"][row] = ERROR
        row, failures = row + 1, failures + 1
        if keeps_failing(card, row):
            card.stopped = KEPT_FAILING
            return


def keeps_failing(card: Scorecard, played: int) -> bool:
    """Were the last of these games so many errors in a row that the strategy should be retired?"""
    latest = card.games["outcome"][max(0, played - MOST_FAILURES_IN_A_ROW) : played]
    return int((latest == ERROR).sum()) == MOST_FAILURES_IN_A_ROW


def _fault(error: BaseException, card: Scorecard, row: int) -> Fault:
    return Fault(FailureKind.RAISED, own_traceback(error), card.choices(row))
