"""The game loop in Python. `compiled_game` is its twin.

game = PlainGame(values, rules, seed, number, max_passes)
while game.view:
    game.choose(choice)  # one of game.view.moves, or None
"""

from collections.abc import Generator, Sequence

import numpy as np

from osama.engine.compiled_game import LOST, PLAYING, STALLED, WON
from osama.engine.compositions import WEIGHT, is_safe, key_of, safe_words
from osama.engine.seeds import reshuffle, stream_of_player
from osama.engine.view import PLACES_TAKEN, Rng, View, keyed_view
from osama.game.cards import composition
from osama.game.position import Choice
from osama.game.rules import OPENING, Rules


class PlainGame:
    """One game. `view` is the choice to be made, or None once the game is over."""

    def __init__(
        self, values: Sequence[int], rules: Rules, seed: int, number: int, max_passes: int, sees: int = 0
    ) -> None:
        self.outcome, self.pass_number, self.first_left, self.dead_key = PLAYING, 1, 0, 0
        self._turns = self._play(list(values), rules, seed, number, max_passes, sees)
        self.view = next(self._turns)

    def choose(self, choice: Choice) -> None:
        """Make a move that is on offer, or deal on, and play on to the next choice."""
        self.view = self._turns.send(choice)

    def _play(
        self, stock: list[int], rules: Rules, seed: int, number: int, max_passes: int, sees: int
    ) -> Generator[View | None, Choice, None]:
        """This is the Gymnasium environment's inner loop, so it leaves little to function calls."""
        moves_on, safe = rules.moves, safe_words(rules.targets, rules.jokers)
        rng = Rng(stream_of_player(seed, number, 1))
        while True:
            unseen, key, first_turn = list(composition(stock)), key_of(stock), min(OPENING, len(stock))
            lineup: list[int] = []
            for dealt, card in enumerate(stock, 1):
                lineup.append(card)
                unseen[card] -= 1
                while dealt >= first_turn and (moves := moves_on(lineup)):
                    upcoming = tuple(stock[dealt : dealt + sees]) if sees else ()
                    fields = tuple(lineup), moves, tuple(unseen), self.pass_number, rules, rng, upcoming
                    move = yield keyed_view(fields, key)
                    if move is None:
                        break
                    for place in PLACES_TAKEN[move]:
                        key -= WEIGHT[lineup[place]]
                    lineup = lineup[move : len(lineup) - 3 + move]
                    if not (self.dead_key or is_safe(safe, key)):
                        self.dead_key = key
            if self.pass_number == 1:
                self.first_left = len(lineup)
            if self.dead_key or len(lineup) == rules.goal or self.pass_number == max_passes:
                self.outcome = LOST if self.dead_key else WON if len(lineup) == rules.goal else STALLED
                yield None
                return
            self.pass_number += 1
            cards = np.array(sorted(lineup), np.uint8)
            reshuffle(cards, seed, number, self.pass_number, key)
            stock = cards.tolist()
