"""Play games with a strategy that runs as ordinary Python."""

import random
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from osama.arena import games
from osama.arena.games import Round
from osama.arena.loading import Strategy
from osama.compositions import WEIGHT, is_safe, key_of, safe_table
from osama.errors import IllegalError
from osama.game.cards import composition
from osama.game.rules import OPENING, Move, Rules
from osama.kernels import Ints, kernel
from osama.search.passes import reshuffle
from osama.seeds import player_stream
from osama.view import Rng, View

_MOVES = [tuple(move for move in Move if bits >> move & 1) for bits in range(16)]
_ENDS = [(0,) * move + (-1,) * (3 - move) for move in Move]


class PlainPlayer:
    """Plays the games of a round, one at a time, writing each to its row of the sheet."""

    def __init__(self, strategy: Strategy, copy: int, round: Round, sheet: Ints, log: Ints) -> None:
        self._strategy, self._copy, self._round, self._sheet, self._log = strategy, copy, round, sheet, log
        self._safe = safe_table(round.rules)
        self._is_target = [int(total in round.rules.targets) for total in range(31)]
        self._sees = strategy.sees

    @staticmethod
    def prepare(rules: Rules) -> None:
        """Load now what every game will need, outside any time limit."""
        safe_table(rules)
        reshuffle(np.zeros(0, np.uint8), 0, 0, 0, 0)
        Rng(_player_stream(0, 0, 0)).random()

    def play(self, row: int) -> None:
        """Play one game. Whatever the strategy raises is passed on."""
        rules, number = self._round.rules, int(self._round.numbers[row])
        stream = _player_stream(self._round.seed, number, self._copy)
        random.seed(stream)  # so that a strategy which uses Python's or NumPy's generator can be replayed too
        np.random.seed(stream % 2**32)
        choose, rng = self._strategy.for_one_game(), Rng(stream)
        score, stock = self._sheet[row].data, self._round.decks[row].tolist()
        score[games.CHOICES] = score[games.TRACE] = score[games.DEAD_KEY] = 0
        for pass_number in range(1, self._round.max_passes + 1):
            if pass_number > 1:
                cards = np.array(sorted(stock), np.uint8)
                reshuffle(cards, self._round.seed, number, pass_number, key_of(stock))
                stock = cards.tolist()
            score[games.PASSES] = pass_number
            stock = self._one_pass(choose, rng, pass_number, stock, score)
            if pass_number == 1:
                score[games.FIRST_LEFT] = len(stock)
            if score[games.DEAD_KEY] or len(stock) == rules.goal:
                score[games.OUTCOME] = games.LOST if score[games.DEAD_KEY] else games.WON
                return
        score[games.OUTCOME] = games.STALLED

    def _one_pass(
        self, choose: Callable[[View], Any], rng: Rng, number: int, stock: list[int], score: Any
    ) -> list[int]:
        """The cards left. This is every plain strategy's inner loop, so it leaves little to function calls."""
        rules, is_target, sees = self._round.rules, self._is_target, self._sees
        log, safe = self._log.data, self._safe.data  # memoryviews are quicker to index than arrays
        unseen, key = list(composition(stock)), key_of(stock)
        lineup: list[int] = []
        first_turn = min(OPENING, len(stock))
        for dealt, card in enumerate(stock, 1):
            lineup.append(card)
            unseen[card] -= 1
            while len(lineup) >= 3 and dealt >= first_turn:
                left, right = lineup[0] + lineup[1], lineup[-2] + card
                legal = is_target[lineup[-3] + right]
                if len(lineup) > 3:
                    legal += 2 * is_target[lineup[0] + right] + 4 * is_target[left + card]
                    legal += 8 * is_target[left + lineup[2]]
                if not legal:
                    break
                moves, upcoming = _MOVES[legal], tuple(stock[dealt : dealt + sees]) if sees else ()
                move = choose(View(tuple(lineup), moves, tuple(unseen), number, rules, rng, upcoming))
                if move is not None and not (type(move) is Move and move in moves):
                    move = _as_move(move, moves)
                code = games.DECLINE if move is None else int(move)
                log[score[games.CHOICES]] = code
                score[games.CHOICES] += 1
                score[games.TRACE] = score[games.TRACE] * games.TRACE_FACTOR + code + 1 & games.TRACE_MASK
                if move is None:
                    break
                for end in _ENDS[code]:
                    key -= WEIGHT[lineup.pop(end)]
                if not (score[games.DEAD_KEY] or is_safe(safe, key)):  # type: ignore[arg-type]
                    score[games.DEAD_KEY] = key
                card = lineup[-1] if lineup else 0
        return lineup


def _as_move(answer: Any, moves: tuple[Move, ...]) -> Move:
    if isinstance(answer, Integral) and not isinstance(answer, bool) and int(answer) in moves:
        return Move(int(answer))
    raise IllegalError(f"the strategy returned {answer!r:.60}, but may return only None or one of {moves}")


@kernel
def _player_stream(seed: int, game: int, copy: int) -> int:
    return player_stream(seed, game, copy)
