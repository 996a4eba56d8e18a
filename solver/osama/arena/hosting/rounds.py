"""A round of games for one strategy, and the sheet on which they are scored."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from osama.engine.compiled_game import DEAL_ON, LOST, PLAYING, STALLED, WON
from osama.engine.kernels import Bytes, Ints, helper
from osama.game.position import Choice
from osama.game.rules import MOST_CHOICES_A_PASS, Move, Rules
from osama.solving.workspace import MOST_REMOVALS

# The columns of a score sheet, which has a row for each game.
OUTCOME, PASSES, FIRST_LEFT, DEAD_KEY, CHOICES, TRACE = range(6)
COLUMNS = 6
"""FIRST_LEFT is the cards left by the first pass, and DEAD_KEY the composition after a fatal move, or 0.
CHOICES counts the strategy's answers and TRACE is a hash of them."""

UNPLAYED, ERROR = PLAYING, STALLED + 1


class Outcome(StrEnum):
    """How a game ended."""

    WON = "won"
    LOST = "lost"
    STALLED = "stalled"  # it was still going after the most passes allowed
    ERROR = "error"  # the strategy failed


OUTCOMES = {WON: Outcome.WON, LOST: Outcome.LOST, STALLED: Outcome.STALLED, ERROR: Outcome.ERROR}
"""By their numbers on the sheet."""


class FailureKind(StrEnum):
    """How a strategy failed in a game."""

    RAISED = "raised"  # or exited, or returned a move that was not on offer
    RAISED_COMPILED = "raised when compiled"  # though as Python it plays that game to the end
    RAISED_BATCHED = "raised in a batch"  # though alone it plays that game to the end
    CRASHED = "crashed"
    TIMED_OUT = "timed out"


class Fault(NamedTuple):
    """A failure, as the host saw it."""

    kind: FailureKind
    message: str  # with the traceback
    choices: list[Choice]  # in that game, before it failed
    may_not_recur: bool = False  # could the machine, and not the strategy, be the cause?


class Round(NamedTuple):
    """The games that a strategy is asked to play."""

    decks: Bytes  # a row of values for each
    numbers: Ints  # each game's number, which with the seed names its reshuffles and the strategy's stream
    rules: Rules
    seed: int
    max_passes: int
    time_limit: float
    plain: bool = False  # call it from Python, one view at a time, even if it is compiled or batched
    settings: dict[str, Any] | None = None  # in place of those that it was loaded with
    keeps_choices: bool = False  # of every game, and not only the latest
    alone_from: int | None = None  # the row from which a batched strategy gets its games one at a time


@helper
def traced(trace: int, choice: int) -> int:
    """A trace with one more choice in it."""
    return (trace * 1_000_003 + choice + 1) % 2**40


class Paper(NamedTuple):
    """What a round's games are written on. It is one stretch of memory, which a host shares through a file."""

    sheet: Ints  # a row for each game
    lines: Bytes  # for each game, its first pass as the solver's steps. A zero ends a line
    log: Bytes  # the choices: a row for each game if the round keeps them, and otherwise one for the latest game

    @classmethod
    def over(cls, memory: Bytes, games: Round) -> "Paper":
        count = len(games.decks)
        sheet, lines, log = np.split(np.asarray(memory), np.cumsum([count * COLUMNS * 8, count * MOST_REMOVALS]))
        return cls(
            sheet.view(np.int64).reshape(count, COLUMNS),
            lines.reshape(count, MOST_REMOVALS),
            log.reshape(-1, games.max_passes * MOST_CHOICES_A_PASS),
        )

    @classmethod
    def blank(cls, games: Round) -> "Paper":
        return cls.over(np.zeros(bytes_needed(games), np.uint8), games)

    @property
    def games_played(self) -> int:
        return int(np.count_nonzero(self.sheet[:, OUTCOME]))

    def progress(self, is_batched: bool) -> int:
        """What the time limit starts again at: each game, or for a batched strategy each call."""
        return self.games_played + (int(self.sheet[:, CHOICES].sum()) if is_batched else 0)

    def choices(self, row: int) -> list[Choice]:
        """Those of a game that is still in the log."""
        codes = self.log[row % len(self.log), : self.sheet[row, CHOICES]].tolist()
        return [None if code == DEAL_ON else Move(code) for code in codes]


def bytes_needed(games: Round) -> int:
    """For a round's Paper."""
    logs = max(1, len(games.decks)) if games.keeps_choices else 1
    return len(games.decks) * (COLUMNS * 8 + MOST_REMOVALS) + logs * games.max_passes * MOST_CHOICES_A_PASS
