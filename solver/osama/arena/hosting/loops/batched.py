"""Play games with a strategy that takes the views of many at once.

A failure must be traced to one game. So a call that raises is made again on each half of its views, and so on, until
the views at fault stand alone. The other games play on. If a call stops an entry's process, the games go on
from where they are, one at a time and in order, until one of them stops it again.
"""

from collections.abc import Callable

import numpy as np

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.scorecard import ERROR, Games, Scorecard, traced
from osama.arena.hosting.tracebacks import StoppedError
from osama.arena.plugins import marks
from osama.arena.plugins.loading import Strategy
from osama.engine import many_games
from osama.engine.compiled_game import DEAL_ON
from osama.engine.kernels import Bytes, Ints, kernel
from osama.engine.many_games import ManyGames
from osama.engine.packed import is_offered, offers, totals_of
from osama.engine.packed_rows import STOCK_SIZE, position_in
from osama.engine.views import Views, actions_in
from osama.errors import IllegalError
from osama.game.cards import values_of
from osama.game.rules import Rules
from osama.solving.offers import step_of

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

    def play(self, chunk: Chunk, card: Scorecard, start: int) -> None:
        end = len(chunk.decks) if chunk.alone_from is None else chunk.alone_from
        while start < end:
            first = start - start % GAMES_A_BATCH
            if self._batch is None or self._batch.rows.start != first:
                rows = slice(first, min(first + GAMES_A_BATCH, end))
                self._batch = _Batch(self._asker, chunk, card, rows, self._sees, self._copy)
            batch = self._batch
            stop = min((row for row in batch.errors if row >= start), default=batch.rows.stop)
            card.games["outcome"][start:stop] = batch.outcomes[start - first : stop - first]
            if stop in batch.errors:
                card.log[stop % len(card.log)] = batch.log[stop - first]
                raise batch.errors[stop]
            start = stop


class _Batch:
    """Some games of a chunk, played to their ends. All but their outcomes are written on the scorecard."""

    def __init__(
        self, asker: Callable[[ManyGames], AskMany], chunk: Chunk, card: Scorecard, rows: slice, sees: int, copy: int
    ) -> None:
        self.rows, self.errors = rows, dict[int, BaseException]()  # by the row in the chunk
        scores, count = card.games[rows], rows.stop - rows.start
        by_turn = np.zeros((card.log.shape[1], count), np.uint8)  # in this order, few pages of it are ever touched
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
            if _note(games.positions, games.turns, totals, seats, actions, scores, card.lines[rows], by_turn):
                self._retire(seats[actions == _FAILED])
            games.act(seats, actions)

        turns, self.log = games.turns, by_turn.T
        scores["passes"], scores["dead_key"] = turns[:, many_games.PASS_NUMBER], turns[:, many_games.DEAD_KEY]
        scores["first_left"], self.outcomes = turns[:, many_games.FIRST_LEFT], turns[:, many_games.OUTCOME]
        if len(card.log) == len(card.games):
            longest = scores["choices"].max()
            card.log[rows, :longest] = self.log[:, :longest]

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
        action, position, score = actions[at], position_in(positions[seat]), scores[seat]
        if action != DEAL_ON and not is_offered(offers(position, totals), action):
            actions[at], failed = _FAILED, failed + 1
            continue
        if action != DEAL_ON and turns[seat, many_games.PASS_NUMBER] == 1:
            dealt = turns[seat, many_games.SIZE] - positions[seat, STOCK_SIZE]
            lines[seat, (dealt - position.length) // 3] = step_of(dealt, action)
        log[score["choices"], seat] = action
        score["choices"], score["trace"] = score["choices"] + 1, traced(score["trace"], action)
    return failed


def load_kernels(rules: Rules, sees: int) -> None:
    """Once, in the host, and not again in each of its forks."""

    def use_everything(views: Views) -> Ints:
        _ = views.lineup, views.unseen, views.is_fatal(0), views.dealing(1), views.rng.below(2)
        return np.asarray(views.action_mask.argmax(axis=1))

    chunk = Chunk(np.array([values_of(rules.deck)], np.uint8), np.ones(1, np.int64), rules, 0, 1, 0)
    strategy = Strategy(marks.sees(sees)(use_everything), {})
    BatchedLoop.of(strategy, 1).play(chunk, Scorecard.blank(chunk), 0)
