"""Deals to order: the first of a seed that are winnable, unwinnable, or of some grade."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from osama.batch.workers import in_order
from osama.deals.batches import Batch, Chunk, Deals, in_chunks
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.errors import LimitError, MalformedError
from osama.game.defaults import MAX_SEED, SEED
from osama.game.rules import OPENING, STANDARD, Rules
from osama.game.words import counted, quoted
from osama.solving.budget import Budget
from osama.solving.grading import MOST_DETOURS, grade_rows
from osama.solving.solver import Searcher

MOST_IN_VAIN = 200_000
"""After so many deals in a row that do not fit, a request is too rare to fill."""
_DEALS_A_CHUNK = 250


@dataclass(frozen=True)
class DealsToOrder(Deals):
    """The first `count` deals of a seed, from number `first` on, that are `winnable` or not, or need so many `detours`.

    Each is named like `seed:7:3`. Reading them raises LimitError if 200,000 deals in a row do not fit.
    """

    count: int
    seed: int = SEED
    rules: Rules = STANDARD
    first: int = 1
    winnable: bool = True
    detours: int | range | None = None
    jobs: int | None = None
    budget: Budget | None = None  # for all the searching that picks them

    def __post_init__(self) -> None:
        RandomDeals(self.count, self.seed, self.rules, self.first)  # which checks them
        if self.detours is not None and not (self.winnable and self._grades):
            raise MalformedError(f"detours are those of winnable deals, from 0 to {MOST_DETOURS}")

    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        return in_chunks(self._found(), size, skip)

    def fingerprint(self) -> str:
        return f"{self.count} deals of seed {self.seed} from number {self.first}: {self.winnable}, {self.detours}"

    def share_done(self, done: int) -> float:
        return done / max(self.count, 1)

    @property
    def _grades(self) -> list[int]:
        wanted = [self.detours] if isinstance(self.detours, int) else self.detours or ()
        return [grade for grade in range(MOST_DETOURS + 1) if grade in wanted]

    def _found(self) -> Iterator[Batch]:
        candidates = RandomDeals(MAX_SEED - self.first, self.seed, self.rules, self.first).chunks(_DEALS_A_CHUNK)
        wanted, in_vain = self.count, 0
        for batch in in_order(self._fitting, candidates, self.jobs):
            yield batch.part(0, wanted)
            wanted, in_vain = wanted - len(batch), 0 if len(batch) else in_vain + _DEALS_A_CHUNK
            if wanted <= 0:
                return
            if in_vain >= MOST_IN_VAIN:
                found = counted(self.count - wanted, "deal")
                raise LimitError(f"such deals are too rare: after {found}, none of the next {MOST_IN_VAIN:,} was one")

    def _fitting(self, chunk: Chunk) -> Batch:
        batch = chunk.load()
        decks = values_in(batch.decks)
        lines, lengths = Searcher(self.rules, budget=self.budget).lines(decks, OPENING)
        fits = (lengths == decks.shape[1] // 3) == self.winnable
        if grades := self._grades:
            fits = np.isin(grade_rows(decks, lines, lengths, self.rules, grades[-1], self.budget), grades)
        names = [f"seed:{self.seed}:{batch.first + row}" for row in np.flatnonzero(fits).tolist()]
        return Batch(batch.decks[fits], self.rules, names)


def parse_detours(text: str) -> range:
    """`4` or `2-4`."""
    low, _, high = (part.strip() for part in text.partition("-"))
    if not (low.isdecimal() and (high or low).isdecimal() and len(text) < 20):
        raise MalformedError(f"detours are written like 4 or 2-4, not {quoted(text)}")
    return range(int(low), int(high or low) + 1)
