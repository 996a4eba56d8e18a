"""What all the players of a run play by."""

from typing import Any, NamedTuple

import numpy as np

from osama.arena.hosting.scorecard import GameChunk
from osama.blind.estimates import MOST_SEEN
from osama.deals.batches import Batch, Deals
from osama.deals.codes import values_in
from osama.deals.listed import DealsLike, as_deals
from osama.deals.shuffled import RandomDeals
from osama.engine.seeds import check_seed
from osama.errors import MalformedError
from osama.game.rules import OPENING, STANDARD, Rules


class Terms(NamedTuple):
    rules: Rules
    seed: int  # of the reshuffles, and of the strategies' own random numbers
    max_passes: int
    time_limit: float
    deal_seed: int | None  # of the deals, if they are random ones
    first_game: int
    luck: bool  # was it asked for, and so taken out wherever it can be?

    @classmethod
    def of(cls, deals: Deals, seed: int, max_passes: int, time_limit: float, luck: bool = False) -> "Terms":
        if not (1 <= max_passes <= 10_000 and 0 < time_limit <= 86_400):
            raise MalformedError("a game may have from 1 to 10,000 passes, and up to a day")
        deal_seed = deals.seed if isinstance(deals, RandomDeals) else None
        return cls(deals.rules, check_seed(seed), max_passes, float(time_limit), deal_seed, deals.first_index, luck)

    def options(self) -> dict[str, Any]:
        """What a resumed run must find unchanged."""
        return {
            "seed": self.seed,
            "max passes": self.max_passes,
            "time limit": self.time_limit,
            "luck": self.luck or None,
        }

    def chunk(self, batch: Batch) -> GameChunk:
        """The games of the deals that were read."""
        rows = np.flatnonzero(batch.decks[:, 0])
        decks = values_in(batch.decks[rows] if batch.errors else batch.decks)
        return GameChunk(decks, batch.first + rows, self.rules, self.seed, self.max_passes, self.time_limit)

    def has_fair_luck(self, sees: int) -> bool:
        """Must a player's luck average zero? Only if it sees no cards, and nobody chose the deals."""
        return sees == 0 and self.deal_seed is not None

    def adjusts(self, sees: int) -> bool:
        """Is the luck taken out of its first-pass rate?"""
        return self.luck and self.has_fair_luck(sees)

    def sees_all(self, sees: int) -> bool:
        """Does it see the whole stock by its first choice?"""
        return sees >= len(self.rules.deck) - OPENING

    def can_review(self, sees: int) -> bool:
        """Have we a judge that sees the same cards?"""
        return sees <= MOST_SEEN or self.sees_all(sees)


def deals_to_play(games: int, seed: int, rules: Rules | None, deals: DealsLike | None) -> Deals:
    """The deals that were given, or else the seed's first `games`."""
    return RandomDeals(games, seed, rules or STANDARD) if deals is None else as_deals(deals, rules)
