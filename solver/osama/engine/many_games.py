"""Many games in step, on the loop of `compiled_game`.

games = ManyGames(1000, rules, max_passes)
games.begin(everyone, seeds, numbers, decks)
while len(playing := games.playing()):
    games.act(playing, choose(games.views(playing)))
"""

import numpy as np

from osama.engine.compiled_game import DEAL_ON, PLAYING, GameState, Setup, first_turn, is_allowed, next_turn
from osama.engine.kernels import Bytes, Ints, inlined, kernel
from osama.engine.packed_rows import STOCK_SIZE, WORDS, Small, position_in, store
from osama.engine.seeds import DEAL, shuffle, stream_for, stream_of_player
from osama.engine.views import Rngs, Views
from osama.game.cards import values_of
from osama.game.rules import Rules

SIZE, PASS_NUMBER, NUMBER, FIRST_LEFT, DEAD_KEY, OUTCOME, SEED = range(7)
"""The columns of `turns`: the rest of each game's GameState, and the seed of its reshuffles."""


class ManyGames:
    """A game in each of so many seats. Methods take the seats that they are about, as an array."""

    def __init__(self, seats: int, rules: Rules, max_passes: int, sees: int = 0) -> None:
        self.rules, self._max_passes, self._sees = rules, max_passes, min(sees, len(rules.deck))
        self.positions, self.turns = np.zeros((seats, WORDS), np.int64), np.zeros((seats, SEED + 1), np.int64)
        self.rng_states = np.zeros((seats, 2), np.int64)
        self._stocks = np.zeros((seats, len(rules.deck)), np.int64)
        self._new_deck = np.array(values_of(rules.deck), np.uint8)

    def begin(self, seats: Ints, seeds: Ints, numbers: Ints, decks: Bytes | None = None, copy: int = 1) -> None:
        """Begin a game in each, with a row of values; by default, with that number's deal of that seed."""
        self.turns[seats, SEED], self.turns[seats, NUMBER] = seeds, numbers
        if decks is None:
            decks = np.tile(self._new_deck, (len(seats), 1))
            _shuffle_decks(self.turns, seats, decks)
        _begin(self._setup(), self._stocks, self.positions, self.turns, self.rng_states, seats, decks, copy)

    def act(self, seats: Ints, actions: Ints) -> None:
        """Make a choice in each, and play on to its next. Any action but a move on offer deals on."""
        _act(self._setup(), self._stocks, self.positions, self.turns, seats, actions)

    def playing(self) -> Ints:
        """The seats whose games have a choice to make."""
        return np.flatnonzero(self.turns[:, OUTCOME] == PLAYING)

    def views(self, seats: Ints) -> Views:
        positions, rng = self.positions.take(seats, axis=0), Rngs(self.rng_states, seats)
        return Views(positions, self.turns[seats, PASS_NUMBER], self.upcoming(seats), self.rules, rng)

    def upcoming(self, seats: Ints) -> Small:
        """The cards that the player sees ahead in each."""
        upcoming = np.zeros((len(seats), self._sees), np.int16)
        if self._sees:
            _write_upcoming(self._stocks, self.positions, self.turns, seats, upcoming)
        return upcoming

    def _setup(self) -> Setup:
        return Setup.of(self.rules, 0, self._max_passes)  # not kept, so that games can be copied without its table


@kernel
def _shuffle_decks(turns: Ints, seats: Ints, decks: Bytes) -> None:
    for at, seat in enumerate(seats):
        shuffle(decks[at], stream_for(turns[seat, SEED], DEAL, turns[seat, NUMBER]))


@kernel
def _begin(
    setup: Setup, stocks: Ints, positions: Ints, turns: Ints, rng_states: Ints, seats: Ints, decks: Bytes, copy: int
) -> None:
    for at, seat in enumerate(seats):
        seed, number = turns[seat, SEED], turns[seat, NUMBER]
        keep_turn(positions[seat], turns[seat], first_turn(_own_setup(setup, seed, stocks[seat]), decks[at], number))
        rng_states[seat, 0], rng_states[seat, 1] = stream_of_player(seed, number, copy), 0


@kernel
def _act(setup: Setup, stocks: Ints, positions: Ints, turns: Ints, seats: Ints, actions: Ints) -> None:
    for at, seat in enumerate(seats):
        row, turn = turns[seat], turn_in(positions[seat], turns[seat])
        if row[OUTCOME] == PLAYING:
            choice = actions[at] if is_allowed(turn, setup.totals, actions[at]) else DEAL_ON
            keep_turn(positions[seat], row, next_turn(_own_setup(setup, row[SEED], stocks[seat]), turn, choice))


@kernel
def _write_upcoming(stocks: Ints, positions: Ints, turns: Ints, seats: Ints, upcoming: Small) -> None:
    for at, seat in enumerate(seats):
        to_come = positions[seat, STOCK_SIZE]
        for ahead in range(min(to_come, upcoming.shape[1])):
            upcoming[at, ahead] = stocks[seat, turns[seat, SIZE] - to_come + ahead]


@inlined
def _own_setup(setup: Setup, seed: int, stock: Ints) -> Setup:
    return Setup(setup.totals, setup.target, setup.goal, seed, setup.max_passes, setup.safe, stock)


@inlined
def turn_in(position: Ints, row: Ints) -> GameState:
    """From a game's rows of `positions` and `turns`."""
    rest = row[SIZE], row[PASS_NUMBER], row[NUMBER], row[FIRST_LEFT], row[DEAD_KEY], row[OUTCOME]
    return GameState(position_in(position), *rest)


@inlined
def keep_turn(position: Ints, row: Ints, turn: GameState) -> None:
    store(position, turn.position)
    row[SIZE], row[PASS_NUMBER], row[FIRST_LEFT] = turn.size, turn.pass_number, turn.first_left
    row[DEAD_KEY], row[OUTCOME] = turn.dead_key, turn.outcome
