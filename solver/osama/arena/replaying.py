"""One game, turn by turn."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from osama.arena.hosting import rounds
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike
from osama.deals.batches import Deals
from osama.deals.deal import Deal
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON
from osama.engine.plain_game import PlainGame
from osama.engine.seeds import check_seed
from osama.game.cards import values_of
from osama.game.defaults import MAX_PASSES, SEED, TIME_LIMIT
from osama.game.position import Choice, Position
from osama.game.rules import STANDARD, Move, Rules
from osama.secret_rules.card import why_fatal
from osama.solving.passes import reshuffled
from osama.solving.solver import best_line


class Turn(NamedTuple):
    """A question put to the strategy, and its answer."""

    pass_number: int
    position: Position
    choice: Choice
    lost_first_pass: bool  # with the stock face up, the first pass could be won before this and not after
    why_fatal: str | None  # the simplest secret rule that the move breaks; None if it is not fatal


@dataclass(frozen=True)
class Replay:
    """A game as a strategy played it."""

    name: str
    sees: int
    deal: Deal
    winnable: bool
    turns: tuple[Turn, ...]
    outcome: str  # "won", "lost", "stalled" or "error"
    passes: int
    end: Position  # where the game stopped
    error: str | None


def replay(
    strategy: StrategyLike,
    game: int = 1,
    seed: int = SEED,
    *,
    rules: Rules = STANDARD,
    deals: Deals | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
) -> Replay:
    """Play one game of a comparison again, and follow its choices with the plain rules."""
    deal = (RandomDeals(game, check_seed(seed), rules) if deals is None else deals).deal(game)
    decks = np.array([values_of(deal.cards)], np.uint8)
    with closing(HostedStrategy(strategy, deal.rules)) as player:
        scores = player.play(rounds.Round(decks, np.array([game]), deal.rules, seed, max_passes, time_limit))
    outcome, passes = scores.sheet[0, [rounds.OUTCOME, rounds.PASSES]].tolist()
    choices = [None if code == DEAL_ON else Move(code) for code in scores.choices.tolist()]
    positions = _positions(deal, PlainGame(decks[0].tolist(), deal.rules, seed, game, max_passes), seed, game, choices)

    winnable = can_win = _wins(Position.start(deal.cards, deal.rules))
    turns = []
    for choice, (pass_number, position) in zip(choices, positions, strict=False):
        ends_pass = choice is None and not position.stock
        could_win, can_win = can_win, can_win and not ends_pass and _wins(position.after(choice))
        why = None if choice is None else why_fatal(position, choice)
        turns.append(Turn(pass_number, position, choice, could_win and not can_win, why))
    ending = rounds.OUTCOMES[outcome], passes, next(positions)[1], scores.failures.get(0)
    return Replay(player.name, player.sees, deal, winnable, tuple(turns), *ending)


def _positions(
    deal: Deal, game: PlainGame, seed: int, index: int, choices: list[Choice]
) -> Iterator[tuple[int, Position]]:
    """The pass and the position, with its suits, before each choice and after the last."""
    number, position = 1, Position.start(deal.cards, deal.rules)
    for choice in [*choices, None]:
        while number < game.pass_number:
            number += 1
            position = Position.start(reshuffled(position.cards, seed, index, number), deal.rules)
        position = position.deal(len(position.stock) - (game.view.stock_size if game.view else 0))
        yield number, position
        game.choose(choice)
        position = position if choice is None else position.remove(choice)


def _wins(position: Position) -> bool:
    return position.play(best_line(position) or ()).is_won
