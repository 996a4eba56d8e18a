"""The game loops, which fill in a scorecard. `play_chunk` picks the quickest, and accounts for failures.

A plain strategy is asked about one view at a time. A compiled one's loop is in `compiled.py`, which loads slowly.

A batched one is asked about many games at once, and yet a failure must be traced to one game. So a call that raises is
made again on each half of its views, and so on, until the views at fault stand alone. The other games play on. If a
call stops an entry's process, the games go on from where they are, one at a time, until one of them stops it again.
"""

import reprlib
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Protocol

import numpy as np

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.scorecard import (
    ERROR,
    FAILURES_SHOWN,
    UNPLAYED,
    FailureKind,
    Fault,
    GameChunk,
    Games,
    Scorecard,
    note_choice,
    note_ending,
    traced,
)
from osama.arena.hosting.tracebacks import StoppedError, own_traceback
from osama.arena.plugins import decorators
from osama.arena.plugins.loading import Strategy
from osama.engine import many_games
from osama.engine.compiled_game import DEAL_ON, PLAYING, Setup, is_allowed, next_turn, undealt_pass
from osama.engine.kernels import Bytes, Ints, kernel
from osama.engine.many_games import ManyGames, keep_turn, turn_in
from osama.engine.packed import totals_of
from osama.engine.packed_rows import WORDS
from osama.engine.seeds import stream_of_player
from osama.engine.view import Rng, View
from osama.engine.view_bytes import room_for_a_view, view_in, write_view
from osama.engine.views import Views, actions_in
from osama.errors import IllegalError
from osama.game.cards import values_of
from osama.game.position import Choice
from osama.game.rules import Move, Rules

MOST_FAILURES_IN_A_ROW = 25
KEPT_FAILING = f"failed {MOST_FAILURES_IN_A_ROW} games in a row"

_ONLY_IN_A_BATCH = "It failed on the views of many games, but plays this one alone, so a replay will not show it."


Ask = Callable[[bytes], Choice]
"""From the bytes of a view to a choice."""


class Chooser(Protocol):
    """A strategy, or a referee's stand-in for one."""

    @property
    def sees(self) -> int: ...

    def asker(self, stream: int) -> Ask:
        """For one game, which has this stream."""


class InThisProcess(NamedTuple):
    """The chooser for a strategy that can simply be called."""

    strategy: Strategy
    rules: Rules

    @property
    def sees(self) -> int:
        return self.strategy.sees

    def asker(self, stream: int) -> Ask:
        choose, rules, rng = self.strategy.for_one_game(stream), self.rules, Rng(stream)

        def ask(shown: bytes) -> Choice:
            view = view_in(shown, rules, rng)
            return as_choice(choose(view), view)

        return ask


class FastLoop(Protocol):
    is_compiled: bool

    def play(self, chunk: GameChunk, scorecard: Scorecard, start: int) -> None:
        """Play the games from this row on, up to any in which the strategy failed. That failure is passed on."""


def play_chunk(
    strategy: Chooser, fast_loop: FastLoop | None, copy: int, chunk: GameChunk, scorecard: Scorecard
) -> Iterator[tuple[int, Fault]]:
    """Fill in the scorecard, and yield the first few faults with their rows as they happen."""
    plain_loop = PlainLoop(strategy, copy, chunk, scorecard)

    def tried_plainly(fault: Fault, row: int, was_compiled: bool) -> Fault:
        """Try for the same failure as `replay` would meet it, since a fast loop leaves no good traceback."""
        line = scorecard.lines[row].copy()
        try:
            plain_loop.play(row)
        except MachineError:
            raise
        except BaseException as error:
            return _fault(error, scorecard, row)
        finally:
            scorecard.lines[row] = line
        if was_compiled:
            return fault._replace(kind=FailureKind.RAISED_COMPILED)
        message = f"{_ONLY_IN_A_BATCH}\n{fault.message}"
        return fault._replace(kind=FailureKind.RAISED_BATCHED, message=message, choices=[])

    fast_until = len(scorecard.games) if chunk.alone_from is None else chunk.alone_from
    row = failures = 0
    while row < len(scorecard.games):
        fast = fast_loop if row < fast_until and not chunk.plain else None
        try:
            if fast:
                fast.play(chunk, scorecard, row)
            else:
                plain_loop.play(row)
            row = fast_until if fast else row + 1
            continue
        except MachineError:
            raise
        except StoppedError as error:
            scorecard.stop(error.kind, error.what, error.message)
            return
        except BaseException as error:
            row += int(np.argmin(scorecard.games["outcome"][row:] != UNPLAYED)) if fast else 0
            fault = _fault(error, scorecard, row) if failures < FAILURES_SHOWN else None
        if fault:
            yield row, tried_plainly(fault, row, fast.is_compiled) if fast else fault
        scorecard.games["outcome"][row] = ERROR
        row, failures = row + 1, failures + 1
        if keeps_failing(scorecard, row):
            scorecard.stopped = KEPT_FAILING
            return


def keeps_failing(scorecard: Scorecard, played: int) -> bool:
    """Were the last of these games so many errors in a row that the strategy should be retired?"""
    latest = scorecard.games["outcome"][max(0, played - MOST_FAILURES_IN_A_ROW) : played]
    return int((latest == ERROR).sum()) == MOST_FAILURES_IN_A_ROW


def _fault(error: BaseException, scorecard: Scorecard, row: int) -> Fault:
    return Fault(FailureKind.RAISED, own_traceback(error), scorecard.choices(row))


def prepare(rules: Rules) -> None:
    """Load now what every game will need."""
    chunk = _trial_chunk(rules)
    PlainLoop(InThisProcess(Strategy(_draw_and_deal, {}), rules), 1, chunk, Scorecard.blank(chunk)).play(0)


def _trial_chunk(rules: Rules) -> GameChunk:
    return GameChunk(np.array([values_of(rules.deck)], np.uint8), np.ones(1, np.int64), rules, 0, 1, 0)


def _draw_and_deal(view: View) -> None:
    view.rng.random()


class PlainLoop:
    """Plays a chunk's games one at a time, and asks about one view at a time."""

    def __init__(self, strategy: Chooser, copy: int, chunk: GameChunk, scorecard: Scorecard) -> None:
        self._strategy, self._copy, self._chunk, self._scorecard = strategy, copy, chunk, scorecard
        self._setup = Setup.of(chunk.rules, chunk.seed, chunk.max_passes)
        self._state, self._room = np.zeros(_STATE_WORDS, np.int64), np.zeros(room_for_a_view(chunk.rules), np.uint8)

    def play(self, row: int, on_choice: Callable[[], None] | None = None) -> None:
        """Play one game, and write it to its row. Whatever the strategy raises is passed on."""
        chunk, scorecard, room = self._chunk, self._scorecard, self._room
        self._setup.stock[:] = chunk.decks[row]
        self._state[_TURN + many_games.NUMBER] = number = chunk.numbers.item(row)
        notes = scorecard.games[row : row + 1], scorecard.lines[row], scorecard.log[row % len(scorecard.log)]
        play_on = partial(_play_on, tuple(self._setup), self._strategy.sees, self._state, *notes, room)
        size = play_on(_BEGIN)
        ask = self._strategy.asker(stream_of_player(chunk.seed, number, self._copy))
        while size:
            move = ask(shown := room.tobytes()[:size])
            size = play_on(_ACTIONS[move])
            if size == _NOT_ON_OFFER:  # only an entry's own process can send such a move
                as_choice(move, view_in(shown, chunk.rules, Rng()))
            if on_choice:
                on_choice()


_ACTIONS: dict[Choice, int] = {None: DEAL_ON} | {move: int(move) for move in Move}
# Between two choices, a game's state is a row of `ManyGames.positions`, its trace, and a row of `ManyGames.turns`.
_TRACE, _TURN = WORDS, WORDS + 1
_STATE_WORDS = _TURN + many_games.SEED
_BEGIN = -1  # in place of a choice
_NOT_ON_OFFER = -1  # in place of a size


@kernel
def _play_on(
    fields: Any, sees: int, state: Ints, games: Games, line: Bytes, log: Bytes, shown: Bytes, choice: int
) -> int:
    """Make a choice, write it down, and show the next. Returns the size of that view, or 0 if the game is over.

    The setup comes as its `fields`, since Numba takes a plain tuple several times as fast as a named one.
    """
    setup, game, turn = Setup(*fields), games[0], turn_in(state, state[_TURN:])
    if choice == _BEGIN:
        game["choices"] = state[_TRACE] = 0
        turn, choice = undealt_pass(setup, len(setup.stock), turn.game), DEAL_ON
    elif is_allowed(turn, setup.totals, choice):
        note_choice(game, line, log, game["choices"], turn, choice)
        state[_TRACE] = traced(state[_TRACE], choice)
    else:
        return _NOT_ON_OFFER
    turn = next_turn(setup, turn, choice)
    if turn.outcome != PLAYING:
        note_ending(game, turn, state[_TRACE])
        return 0
    keep_turn(state, state[_TURN:], turn)
    game["passes"] = turn.pass_number
    return write_view(shown, setup, turn, sees)


def as_choice(answer: Any, view: View) -> Choice:
    """Raises IllegalError unless a strategy's answer is None or a move on offer."""
    if answer is None or (type(answer) is Move and answer in view.moves):
        return answer
    if isinstance(answer, Integral) and not isinstance(answer, bool) and int(answer) in view.moves:
        return Move(int(answer))
    raise IllegalError(f"the strategy returned {reprlib.repr(answer)}, but may return only None or one of {view.moves}")


GAMES_A_BATCH = 1000

AskMany = Callable[[Ints], Ints]
"""From the seats of some games to an action for each."""

_FAILED = -1  # in place of an action


class BatchedLoop:
    """Plays one chunk's games, and writes each to its row of the scorecard when its batch is over."""

    def __init__(self, asker: Callable[[ManyGames], AskMany], sees: int, copy: int, is_compiled: bool = False) -> None:
        """`asker` is called as each batch begins."""
        self._asker, self._sees, self._copy, self.is_compiled = asker, sees, copy, is_compiled
        self._batch: _Batch | None = None

    @classmethod
    def of(cls, strategy: Strategy, copy: int) -> "BatchedLoop":
        """For a batched strategy in this process."""

        def asker(games: ManyGames) -> AskMany:
            choose = strategy.for_one_game(int(games.rng_states[0, 0]))  # its other generators belong to no one game
            return lambda seats: actions_in(choose(games.views(seats)), len(seats))

        return cls(asker, strategy.sees, copy)

    def play(self, chunk: GameChunk, scorecard: Scorecard, start: int) -> None:
        end = len(chunk.decks) if chunk.alone_from is None else chunk.alone_from
        while start < end:
            first = start - start % GAMES_A_BATCH
            if self._batch is None or self._batch.rows.start != first:
                rows = slice(first, min(first + GAMES_A_BATCH, end))
                self._batch = _Batch(self._asker, chunk, scorecard, rows, self._sees, self._copy)
            batch = self._batch
            stop = min((row for row in batch.errors if row >= start), default=batch.rows.stop)
            scorecard.games["outcome"][start:stop] = batch.outcomes[start - first : stop - first]
            if stop in batch.errors:
                scorecard.log[stop % len(scorecard.log)] = batch.log[stop - first]
                raise batch.errors[stop]
            start = stop


class _Batch:
    """Some games of a chunk, played to their ends. All but their outcomes are written on the scorecard."""

    def __init__(
        self,
        asker: Callable[[ManyGames], AskMany],
        chunk: GameChunk,
        scorecard: Scorecard,
        rows: slice,
        sees: int,
        copy: int,
    ) -> None:
        self.rows, self.errors = rows, dict[int, BaseException]()  # by the row in the chunk
        scores, count = scorecard.games[rows], rows.stop - rows.start
        by_turn = np.zeros((scorecard.log.shape[1], count), np.uint8)  # in this order, few pages of it are ever touched
        self._games = games = ManyGames(count, chunk.rules, chunk.max_passes, sees)
        games.begin(np.arange(count), np.full(count, chunk.seed), chunk.numbers[rows], chunk.decks[rows], copy)
        self._ask_strategy = asker(games)

        totals, at_once = totals_of(chunk.rules.target), count
        while len(seats := games.playing()[:at_once]):
            try:
                actions = self._ask(seats)
            except StoppedError as error:
                if len(seats) == 1:
                    self.errors[rows.start + int(seats[0])] = error
                    break
                at_once = 1
                continue
            if _note(games.positions, games.turns, totals, seats, actions, scores, scorecard.lines[rows], by_turn):
                self._retire(seats[actions == _FAILED])
            games.act(seats, actions)

        turns, self.log = games.turns, by_turn.T
        scores["passes"], scores["dead_key"] = turns[:, many_games.PASS_NUMBER], turns[:, many_games.DEAD_KEY]
        scores["first_left"], self.outcomes = turns[:, many_games.FIRST_LEFT], turns[:, many_games.OUTCOME]
        if len(scorecard.log) == len(scorecard.games):
            longest = scores["choices"].max()
            scorecard.log[rows, :longest] = self.log[:, :longest]

    def _ask(self, seats: Ints) -> Ints:
        """An action for each of these games, or _FAILED."""
        rng_states = self._games.rng_states.copy()
        try:
            return self._ask_strategy(seats)
        except (StoppedError, MachineError):
            raise
        except BaseException as error:
            self._games.rng_states[:] = rng_states
            actions = np.concatenate([*map(self._ask, np.array_split(seats, 2))]) if len(seats) > 1 else np.array([0])
            if len(seats) == 1 or _FAILED not in actions:  # if it fails only on many at once, the first takes the blame
                actions[0], self.errors[self.rows.start + int(seats[0])] = _FAILED, error
            return actions

    def _retire(self, seats: Ints) -> None:
        self._games.turns[seats, many_games.OUTCOME] = ERROR
        for seat in seats.tolist():
            self.errors.setdefault(self.rows.start + seat, IllegalError("the strategy returned an action not on offer"))


@kernel
def _note(
    positions: Ints, turns: Ints, totals: int, seats: Ints, actions: Ints, scores: Games, lines: Bytes, log: Bytes
) -> int:
    """Write down each legal action. The others are turned into _FAILED, and their number is returned."""
    failed = 0
    for at, seat in enumerate(seats):
        action, turn, score = actions[at], turn_in(positions[seat], turns[seat]), scores[seat]
        if is_allowed(turn, totals, action):
            note_choice(score, lines[seat], log[:, seat], score["choices"], turn, action)
            score["trace"] = traced(score["trace"], action)
        else:
            actions[at], failed = _FAILED, failed + 1
    return failed


def load_kernels(rules: Rules, sees: int) -> None:
    """Once, in the host, and not again in each of its forks."""

    def use_everything(views: Views) -> Ints:
        _ = views.lineup, views.unseen, views.is_fatal(0), views.dealing(1), views.rng.below(2)
        return np.asarray(views.action_mask.argmax(axis=1))

    chunk = _trial_chunk(rules)
    strategy = Strategy(decorators.sees(sees)(use_everything), {})
    BatchedLoop.of(strategy, 1).play(chunk, Scorecard.blank(chunk), 0)
