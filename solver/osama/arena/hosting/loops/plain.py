"""Play games with a strategy that runs as ordinary Python."""

import reprlib
from collections.abc import Callable
from numbers import Integral
from typing import Any, Protocol

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.scorecard import NOT_RATED, Scorecard, traced
from osama.engine.compiled_game import DEAL_ON
from osama.engine.plain_game import PlainGame
from osama.engine.view import View
from osama.errors import IllegalError
from osama.game.cards import values_of
from osama.game.position import Choice
from osama.game.rules import Move, Rules
from osama.solving.offers import step_of


class Chooser(Protocol):
    """A strategy, or a referee's stand-in for one."""

    @property
    def sees(self) -> int: ...

    def for_one_game(self, stream: int) -> Callable[[View], Any]: ...


def prepare(rules: Rules) -> None:
    """Load now what every game will need."""
    game = PlainGame(values_of(rules.deck), rules, seed=0, number=0, max_passes=2)
    while game.view:
        game.view.rng.random()
        game.choose(None)


def play_plainly(
    strategy: Chooser, copy: int, chunk: Chunk, card: Scorecard, row: int, on_choice: Callable[[], None] | None = None
) -> None:
    """Play one game of a chunk, and write it to its row. Whatever the strategy raises is passed on."""
    deck, number = chunk.decks[row].tolist(), int(chunk.numbers[row])
    game = PlainGame(deck, chunk.rules, chunk.seed, number, chunk.max_passes, strategy.sees, copy)
    # Memoryviews are quicker to index than arrays.
    passes, counts = card.games["passes"].data, card.games["choices"].data
    line, choices = card.lines[row].data, card.log[row % len(card.log)].data
    counts[row] = count = trace = removals = 0
    choose = strategy.for_one_game(game.stream)
    while view := game.view:
        passes[row] = view.pass_number
        move = choose(view)
        if move is not None and not (type(move) is Move and move in view.moves):
            move = as_choice(move, view)
        choices[count] = code = DEAL_ON if move is None else int(move)
        counts[row] = count = count + 1
        trace = traced(trace, code)
        if move is not None and view.pass_number == 1:
            line[removals] = step_of(len(view.lineup) + 3 * removals, code)
            removals += 1
        game.choose(move)
        if on_choice:
            on_choice()
    card.games[row] = trace, count, game.dead_key, game.pass_number, NOT_RATED, game.first_left, game.outcome


def as_choice(answer: Any, view: View) -> Choice:
    """Raises IllegalError unless a strategy's answer is None or a move on offer."""
    if answer is None or (type(answer) is Move and answer in view.moves):
        return answer
    if isinstance(answer, Integral) and not isinstance(answer, bool) and int(answer) in view.moves:
        return Move(int(answer))
    raise IllegalError(f"the strategy returned {reprlib.repr(answer)}, but may return only None or one of {view.moves}")
