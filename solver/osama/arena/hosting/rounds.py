"""A round of games for one strategy, and the sheet on which they are scored."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from osama.engine.compiled_game import DEAL_ON, LOST, PLAYING, STALLED, WON
from osama.engine.kernels import Bytes, Ints, helper
from osama.game.position import Choice
from osama.game.rules import MOST_CHOICES_A_PASS, Move, Rules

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
    CRASHED = "crashed"
    TIMED_OUT = "timed out"


class Fault(NamedTuple):
    """A failure, as the host saw it."""

    kind: FailureKind
    message: str  # with the traceback
    choices: list[Choice]  # in that game, before it failed


class Round(NamedTuple):
    """The games that a strategy is asked to play."""

    decks: Bytes  # a row of values for each
    numbers: Ints  # each game's number, which with the seed names its reshuffles and the strategy's stream
    rules: Rules
    seed: int
    max_passes: int
    time_limit: float
    plain: bool = False  # run it as Python even if it can be compiled
    settings: dict[str, Any] | None = None  # in place of those that it was loaded with
    keeps_choices: bool = False  # of every game, and not only the latest


@helper
def traced(trace: int, choice: int) -> int:
    """A trace with one more choice in it."""
    return (trace * 1_000_003 + choice + 1) % 2**40


def logged_choices(sheet: Ints, log: Ints, row: int) -> list[Choice]:
    """Those of a game that is still in the log."""
    codes = log[row % len(log), : sheet[row, CHOICES]].tolist()
    return [None if code == DEAL_ON else Move(code) for code in codes]


def sheet_and_log(memory: Ints, games: Round) -> tuple[Ints, Ints]:
    """Divide memory into the score sheet, and the log of choices: a row for each game, or one for them all."""
    cells, width = len(games.decks) * COLUMNS, games.max_passes * MOST_CHOICES_A_PASS
    return np.asarray(memory[:cells]).reshape(-1, COLUMNS), np.asarray(memory[cells:]).reshape(-1, width)


def memory_needed(games: Round) -> int:
    """The integers that `sheet_and_log` divides."""
    logs = max(1, len(games.decks)) if games.keeps_choices else 1
    return len(games.decks) * COLUMNS + logs * games.max_passes * MOST_CHOICES_A_PASS
