"""Play games with a strategy that takes the views of many at once.

A failure must be traced to one game. So a call that raises is made again on each half of its views, and so on, until
the views at fault stand alone. The other games play on.
"""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.scorecard import ERROR, Games, Scorecard, traced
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

_FAILED = -1  # in place of an action


class BatchedLoop:
    """Plays a chunk's games, and writes each to its row of the scorecard when its batch is over."""

    def __init__(self, strategy: Strategy, copy: int, rules: Rules) -> None:
        self._copy = copy
        self._batch: _Batch | None = None
        _load_kernels(rules, strategy.sees)

    def play(self, strategy: Strategy, chunk: Chunk, card: Scorecard, start: int) -> None:
        """Play the games from this row on, up to any in which the strategy failed. That failure is passed on."""
        choose, end = strategy.for_one_game(), len(chunk.decks) if chunk.alone_from is None else chunk.alone_from
        while start < end:
            first = start - start % GAMES_A_BATCH
            if self._batch is None or self._batch.rows.start != first:
                rows = slice(first, min(first + GAMES_A_BATCH, end))
                self._batch = _Batch(choose, chunk, card, rows, strategy.sees, self._copy)
            batch = self._batch
            stop = min((row for row in batch.errors if row >= start), default=batch.rows.stop)
            card.games["outcome"][start:stop] = batch.outcomes[start - first : stop - first]
            if stop in batch.errors:
                raise batch.errors[stop]
            start = stop


class _Batch:
    """Some games of a chunk, played to their ends. All but their outcomes are written on the scorecard."""

    def __init__(
        self, choose: Callable[..., Any], chunk: Chunk, card: Scorecard, rows: slice, sees: int, copy: int
    ) -> None:
        self.rows, self.errors = rows, dict[int, BaseException]()  # by the row in the chunk
        self._choose, scores = choose, card.games[rows]
        log = card.log[rows] if chunk.keeps_choices else card.log
        self._games = games = ManyGames(len(scores), chunk.rules, chunk.max_passes, sees)
        games.begin(
            np.arange(len(scores)), np.full(len(scores), chunk.seed), chunk.numbers[rows], chunk.decks[rows], copy
        )
        random.seed(int(games.rng_states[0, 0]))  # so that a run repeats, though such numbers belong to no one game
        np.random.seed(games.rng_states[0, 0] % 2**32)

        totals, seats = totals_of(chunk.rules.target), games.playing()
        while len(seats):
            actions = self._ask(seats)
            if _note(games.positions, games.turns, totals, seats, actions, scores, card.lines[rows], log):
                self._retire(seats[actions == _FAILED])
            games.act(seats, actions)
            seats = games.playing()

        turns = games.turns
        scores["passes"], scores["dead_key"] = turns[:, many_games.PASS_NUMBER], turns[:, many_games.DEAD_KEY]
        scores["first_left"], self.outcomes = turns[:, many_games.FIRST_LEFT], turns[:, many_games.OUTCOME]

    def _ask(self, seats: Ints) -> Ints:
        """An action for each of these games, or _FAILED."""
        rng_states = self._games.rng_states.copy()
        try:
            return actions_in(self._choose(self._games.views(seats)), len(seats))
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
        log[seat % len(log), score["choices"]] = action
        score["choices"], score["trace"] = score["choices"] + 1, traced(score["trace"], action)
    return failed


def _load_kernels(rules: Rules, sees: int) -> None:
    """Once, in the host, and not again in each of its forks."""

    def use_everything(views: Views) -> Ints:
        _ = views.lineup, views.unseen, views.is_fatal(0), views.dealing(1), views.rng.below(2)
        return np.asarray(views.action_mask.argmax(axis=1))

    chunk = Chunk(np.array([values_of(rules.deck)], np.uint8), np.ones(1, np.int64), rules, 0, 1, 0)
    _Batch(use_everything, chunk, Scorecard.blank(chunk), slice(0, 1), sees, 1)
