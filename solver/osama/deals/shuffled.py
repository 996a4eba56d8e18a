"""Random deals from a seed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from osama.deals.batches import Batch, Chunk, Deals
from osama.deals.codes import encode
from osama.engine.kernels import Bytes, kernel
from osama.engine.seeds import DEAL, check_seed, shuffle, stream_for
from osama.errors import MalformedError
from osama.game.defaults import MAX_SEED, SEED
from osama.game.rules import STANDARD, Rules


@dataclass(frozen=True)
class RandomDeals(Deals):
    """`count` random deals of a seed, from number `first` on.

    Deal i of a seed is the same everywhere and always, and is made without making those before it.
    """

    count: int
    seed: int = SEED
    rules: Rules = STANDARD
    first: int = 1

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.count < 0 or not 1 <= self.first <= MAX_SEED - self.count:
            raise MalformedError(f"random deals are numbered from 1 to {MAX_SEED - 1}")

    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        for start in range(skip, self.count, size):
            yield replace(self, count=min(size, self.count - start), first=self.first + start)

    def load(self) -> Batch:
        """Make all the deals."""
        decks = np.tile(np.frombuffer(encode(self.rules.deck), np.uint8), (self.count, 1))
        _shuffle_rows(decks, self.seed, self.first)
        return Batch(decks, self.rules, first=self.first)

    @property
    def first_index(self) -> int:
        return self.first

    def fingerprint(self) -> str:
        return f"{self.count} deals of seed {self.seed} from number {self.first}"

    def share_done(self, done: int) -> float:
        return done / max(self.count, 1)

    def under(self, rules: Rules) -> "RandomDeals":
        return replace(self, rules=rules)


@kernel
def _shuffle_rows(decks: Bytes, seed: int, first: int) -> None:
    for row in range(len(decks)):
        shuffle(decks[row], stream_for(seed, DEAL, first + row))
