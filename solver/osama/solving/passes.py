"""Whole games: seeded reshuffles, and the win in the fewest passes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from more_itertools import peekable

from osama.deals.codes import decode, encode
from osama.deals.reader import DealLike, as_deal
from osama.engine.compositions import key_of
from osama.engine.seeds import check_seed, reshuffle
from osama.errors import MalformedError
from osama.game.cards import Card, values_of
from osama.game.defaults import SEED
from osama.game.lines import Line, LineLike
from osama.game.position import Position
from osama.game.rules import Rules
from osama.solving.budget import Budget
from osama.solving.solver import end_states


@dataclass(frozen=True)
class Game:
    """Passes played in turn: the stock that each began with, its line, and the cards left at the end."""

    stocks: tuple[tuple[Card, ...], ...]
    lines: tuple[Line, ...]
    left: tuple[Card, ...]
    won: bool


def solve_game(
    deal: DealLike,
    passes: int,
    seed: int = SEED,
    *,
    index: int = 1,
    rules: Rules | None = None,
    budget: Budget | None = None,
) -> Game:
    """Win in the fewest passes, knowing every reshuffle; or else leave the fewest safe cards after `passes`.

    Reshuffles depend only on `seed`, the deal's `index`, the pass and the end-state key, so only one
    way to each end state need be followed.
    """
    cards, rules, _ = as_deal(deal, rules)
    check_seed(seed)
    if passes < 1:
        raise MalformedError(f"a game has at least one pass, not {passes}")

    def one_more_pass(games: Iterable[Game], number: int) -> Iterator[Game]:
        """The ways to end this pass, one for each end state. The pass before is searched only as needed."""
        starts, seen = [], set()
        for game in games:
            stock = cards if number == 1 else reshuffled(game.left, seed, index, number)
            endings = _endings(game, Position.start(stock, rules), budget)
            best = next(endings)
            if best.won:
                yield best
                return
            starts.append(chain([best], endings if number < passes else []))
        for ending in chain.from_iterable(starts):
            if (key := key_of(values_of(ending.left))) not in seen:
                seen.add(key)
                yield ending

    games: Iterator[Game] = iter([Game((), (), cards, won=False)])
    for number in range(1, passes + 1):
        games = peekable(one_more_pass(games, number))
        if games.peek().won:
            break
    return min(games, key=lambda game: len(game.left))


def reshuffled(cards: Iterable[Card], seed: int, index: int, pass_number: int) -> tuple[Card, ...]:
    """The stock of a later pass. Its order of values does not depend on the order, or suits, of `cards`."""
    ordered = sorted(cards)
    codes = np.frombuffer(bytearray(encode(ordered)), np.uint8)
    reshuffle(codes, seed, index, pass_number, key_of(values_of(ordered)))
    return decode(codes)


def _endings(game: Game, start: Position, budget: Budget | None) -> Iterator[Game]:
    for line in end_states(start, budget=budget):
        end = start.play(line)
        yield Game((*game.stocks, start.cards), (*game.lines, line), end.cards, end.is_won)


def follow(
    deal: DealLike, line: LineLike = "", dealt: int = 0, seed: int = SEED, *, index: int = 1, rules: Rules | None = None
) -> tuple[int, Position]:
    """The pass and the position after a game's line, with at least `dealt` cards of that pass dealt.

    Each `|` in the line ends a pass, and reshuffles as `solve_game` would.
    """
    cards, rules, _ = as_deal(deal, rules)
    first, *later = map(Line.parse, line.split("|")) if isinstance(line, str) else [line]
    position = Position.start(cards, rules).play(first)
    for number, steps in enumerate(later, 2):
        position = Position.start(reshuffled(position.cards, check_seed(seed), index, number), rules).play(steps)
    return 1 + len(later), position.deal(max(0, dealt - position.dealt))
