"""What a player is asked to play, and how it did in each of those games."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from osama.engine.compiled_game import DEAL_ON, LOST, PLAYING, STALLED, WON, GameState
from osama.engine.kernels import Bytes, Flags, Ints, helper, inlined, unsigned
from osama.game.position import Choice
from osama.game.rules import MOST_CHOICES_A_PASS, Move, Rules
from osama.solving.offers import step_of
from osama.solving.workspace import MOST_REMOVALS


class GameChunk(NamedTuple):
    """Some games, and how they are to be played. The strategy begins them in the state that loading left it in."""

    decks: Bytes  # a row of values for each
    numbers: Ints  # each game's number, which with the seed names its reshuffles and the strategy's stream
    rules: Rules
    seed: int
    max_passes: int
    time_limit: float
    plain: bool = False  # call it from Python, one view at a time, even if it is compiled or batched
    settings: dict[str, Any] | None = None  # in place of those that it was loaded with
    keeps_choices: bool = False  # of every game, and not only the latest
    keeps_prints_by_turn: bool = False  # if it is an entry
    alone_from: int | None = None  # the row from which a batched strategy gets its games one at a time


GAME = np.dtype(
    [
        ("trace", "<i8"),  # a hash of the strategy's choices
        ("choices", "<u4"),  # how many it made
        ("dead_key", "<u4"),  # the composition after a fatal move, or 0
        ("passes", "<u2"),
        ("luck", "<i2"),  # NOT_RATED, until `arena.luck` rates it
        ("first_left", "u1"),  # the cards that the first pass left
        ("outcome", "u1"),  # written last, so that a game which has one is whole
    ],
    align=True,
)
Games = NDArray[Any]  # of GAME

UNPLAYED, ERROR = PLAYING, STALLED + 1
NOT_RATED = -(2**15)
FAILURES_SHOWN = 3
MOST_PRINTED = 4_000_000  # the bytes that are kept of what a strategy prints in one chunk
NOT_LOADED = "could not be loaded"


class Outcome(StrEnum):
    """How a game ended."""

    WON = "won"
    LOST = "lost"
    STALLED = "stalled"  # it was still going after the most passes allowed
    ERROR = "error"  # the strategy failed


OUTCOMES = {WON: Outcome.WON, LOST: Outcome.LOST, STALLED: Outcome.STALLED, ERROR: Outcome.ERROR}
"""By their numbers on a scorecard."""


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


def _no_bytes() -> Bytes:
    return np.zeros((0, 0), np.uint8)


@dataclass
class Scorecard:
    """A game loop fills it in. Once `finished`, it has a row for each game that was played."""

    games: Games
    lines: Bytes = field(default_factory=_no_bytes)  # each game's first pass, as the solver's steps and then zeros
    log: Bytes = field(default_factory=_no_bytes)  # the choices: of each game if they are kept, or else of the latest
    faults: dict[int, Fault] = field(default_factory=dict)  # the first few, and any that stopped it, by row
    stopped: str | None = None  # why the player must be retired
    sees: int = 0
    is_batched: bool = False
    seconds: float = 0.0  # of processor time
    compiling: float = 0.0  # the seconds besides those that an entry said it spent so
    failed_cells: tuple[str, ...] = ()  # as in `Loaded`
    printed_at_load: str = ""  # these two are empty unless its prints are kept
    printed: str = ""
    printed_by_turn: list[str] = field(default_factory=list)  # if the chunk asks; the rest is then in `printed`
    log_size: int | None = None  # of its player's log, with these games in it
    is_reused: bool = False  # did it come from a ledger?

    @classmethod
    def blank(cls, chunk: GameChunk) -> "Scorecard":
        return cls.over(np.zeros(bytes_needed(chunk), np.uint8), chunk)

    @classmethod
    def over(cls, memory: Bytes, chunk: GameChunk) -> "Scorecard":
        """One that lies in a stretch of memory, which a host can share through a file."""
        count = len(chunk.decks)
        games, lines, log = np.split(np.asarray(memory), np.cumsum([count * GAME.itemsize, count * MOST_REMOVALS]))
        log_rows = log.reshape(-1, chunk.max_passes * MOST_CHOICES_A_PASS)
        return cls(games.view(GAME), lines.reshape(count, MOST_REMOVALS), log_rows)

    @classmethod
    def not_loaded(cls, chunk: GameChunk, reason: str) -> "Scorecard":
        scorecard = cls.blank(chunk)
        scorecard.stop(FailureKind.CRASHED, NOT_LOADED, reason)
        return scorecard.finished()

    def stop(self, kind: FailureKind, why: str, message: str) -> None:
        """The first game that has no outcome is the player's last."""
        row, self.stopped = self.played, why
        self.faults[row] = Fault(kind, message, self.choices(row))
        self.games["outcome"][row] = ERROR

    def finished(self) -> "Scorecard":
        """Without the rows of games that were not played."""
        games = self.games[: self.played]
        games["luck"] = NOT_RATED
        return replace(self, games=games)

    def in_brief(self) -> "Scorecard":
        """Without the choices themselves, which few need once the luck is rated."""
        return replace(self, lines=_no_bytes(), log=_no_bytes())

    def choices(self, row: int) -> list[Choice]:
        """Those of a game that is still in the log."""
        codes = self.log[row % len(self.log), : self.games["choices"][row]].tolist()
        return [None if code == DEAL_ON else Move(code) for code in codes]

    @property
    def played(self) -> int:
        return int(np.count_nonzero(self.games["outcome"]))

    @property
    def is_won(self) -> Flags:
        return np.asarray(self.games["outcome"] == WON)

    @property
    def is_won_at_once(self) -> Flags:
        """In the first pass."""
        return np.asarray(self.is_won & (self.games["passes"] == 1))

    @property
    def play(self) -> NDArray[np.int64]:
        """A row for each game, which two scorecards share if the game went alike."""
        columns = "outcome", "passes", "first_left", "dead_key", "choices", "trace"
        return np.column_stack([self.games[name] for name in columns]).astype(np.int64)

    @property
    def trace(self) -> int:
        """A hash of all that. Resume notes keep it, so it must not change."""
        return crc32(self.play.tobytes())


@helper
def traced(trace: int, choice: int) -> int:
    """A game's trace with one more choice in it."""
    return (trace * 1_000_003 + choice + 1) % 2**40


@inlined
def note_choice(game: Any, line: Bytes, log: Bytes, count: int, turn: GameState, choice: int) -> None:
    """Write down a legal choice that is about to be made, after `count` others. `game` is a record of GAME."""
    log[unsigned(count)], game["choices"] = choice, count + 1
    if choice != DEAL_ON and turn.pass_number == 1:
        dealt = turn.size - turn.position.stock_size
        line[unsigned(dealt - turn.position.length) // unsigned(3)] = step_of(dealt, choice)


@inlined
def note_ending(game: Any, turn: GameState, trace: int) -> None:
    game["passes"], game["first_left"] = turn.pass_number, turn.first_left
    game["trace"], game["dead_key"] = trace, turn.dead_key
    game["outcome"] = turn.outcome


def bytes_needed(chunk: GameChunk) -> int:
    """For a chunk's scorecard."""
    logs = max(1, len(chunk.decks)) if chunk.keeps_choices else 1
    return len(chunk.decks) * (GAME.itemsize + MOST_REMOVALS) + logs * chunk.max_passes * MOST_CHOICES_A_PASS


def as_kept(printed: bytes) -> str:
    more = "\n[It printed more here than is kept.]\n" if len(printed) > MOST_PRINTED else ""
    return printed[:MOST_PRINTED].decode(errors="replace") + more
