"""One game, turn by turn."""

from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from osama.arena import games
from osama.arena.comparing import MAX_PASSES, TIME_LIMIT
from osama.arena.entrant import Entrant, StrategyLike
from osama.deals.batches import Deals
from osama.deals.deal import Deal
from osama.deals.reader import as_deal
from osama.deals.shuffled import RandomDeals
from osama.errors import MalformedError
from osama.game.cards import values_of
from osama.game.position import Choice, Position
from osama.game.rules import STANDARD, Move, Rules
from osama.rulecard.card import why_fatal
from osama.search.passes import reshuffled
from osama.search.solver import best_line
from osama.seeds import check_seed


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
    seed: int = 1,
    *,
    rules: Rules = STANDARD,
    deals: Deals | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
) -> Replay:
    """Play one game of a comparison again, and follow its choices with the plain rules."""
    deal = _deal(RandomDeals(game, check_seed(seed), rules) if deals is None else deals, game)
    decks = np.array([values_of(deal.cards)], np.uint8)
    with closing(Entrant(strategy, deal.rules)) as entrant:
        scores = entrant.play(games.Round(decks, np.array([game]), deal.rules, seed, max_passes, time_limit))
    outcome, passes = scores.sheet[0, [games.OUTCOME, games.PASSES]].tolist()
    choices = [None if code == games.DECLINE else Move(code) for code in reversed(scores.choices.tolist())]

    position, turns = Position.start(deal.cards, deal.rules), []
    winnable = can_win = _wins(position)
    for number in range(1, passes + 1):
        if number > 1:
            position = Position.start(reshuffled(position.cards, seed, game, number), deal.rules)
        while position.choices and (choices or not position.moves):
            choice = choices.pop() if position.moves else None
            ends_pass = choice is None and not position.stock
            after = position if ends_pass else position.after(choice)
            if position.moves:
                why = None if choice is None else why_fatal(position, choice)
                could_win, can_win = can_win, can_win and not ends_pass and _wins(after)
                turns.append(Turn(number, position, choice, could_win and not can_win, why))
            position = after
            if ends_pass:
                break
    error = scores.failures.get(0)
    return Replay(
        entrant.name, entrant.sees, deal, winnable, tuple(turns), games.OUTCOMES[outcome], passes, position, error
    )


def _deal(deals: Deals, game: int) -> Deal:
    for chunk in deals.chunks(256, skip=game - 1) if game > 0 else ():
        return as_deal(next(iter(chunk.load())))  # type: ignore[arg-type]
    raise MalformedError(f"there is no game {game} among these deals")


def _wins(position: Position) -> bool:
    return position.play(best_line(position) or ()).is_won
