"""What a strategy is shown."""

from itertools import accumulate
from operator import add, mul
from typing import NamedTuple

from osama.engine.compositions import WEIGHT, is_safe, key_of, safe_table
from osama.engine.kernels import kernel
from osama.engine.seeds import below
from osama.errors import IllegalError
from osama.game.cards import TEN, VALUES, Card, Composition, composition, values_of
from osama.game.position import Position, PositionLike
from osama.game.rules import Move, Rules

FRACTION = 2**53
_below = kernel(below)


class Rng:
    """A strategy's own random numbers. They repeat when a game is replayed, and owe nothing to its cards."""

    __slots__ = ("_drawn", "_stream")

    def __init__(self, stream: int = 0) -> None:
        self._stream, self._drawn = stream, 0

    def below(self, bound: int) -> int:
        """An integer from 0 to bound - 1."""
        if bound < 1:
            raise ValueError("the bound must be at least 1")
        self._drawn += 1
        return _below(self._stream, self._drawn, bound)

    def random(self) -> float:
        """A number from 0 up to 1."""
        return self.below(FRACTION) / FRACTION


class View(NamedTuple):
    """All that a player at the table knows. It cannot be changed, and its helpers return new views."""

    lineup: tuple[int, ...]
    """Values, from left to right."""
    moves: tuple[Move, ...]
    """The legal removals, in the order RRR, LRR, LLR, LLL."""
    unseen: Composition
    """The stock's counts: `unseen[v]` of its cards are worth v. This includes those in `upcoming`."""
    pass_number: int
    """Counts from 1."""
    rules: Rules
    rng: Rng
    upcoming: tuple[int, ...] = ()
    """The next cards, as many as the strategy `sees`."""

    @classmethod
    def of(cls, position: PositionLike, pass_number: int = 1, sees: int = 0) -> "View":
        """The view of a position, for trying a strategy by hand. Raises IllegalError if one deck lacks its cards."""
        position = Position.of(position)
        lineup, stock = values_of(position.lineup), values_of(position.stock)
        position.rules.check_values(lineup + stock)
        return cls(lineup, position.moves, composition(stock), pass_number, position.rules, Rng(), stock[:sees])

    @property
    def stock_size(self) -> int:
        """The number of cards still to be dealt in this pass."""
        return sum(self.unseen)

    @property
    def cards_left(self) -> int:
        """The number of cards not yet discarded."""
        return len(self.lineup) + sum(self.unseen)

    @property
    def composition(self) -> Composition:
        """The counts, by value, of the cards not yet discarded."""
        return tuple(map(add, composition(self.lineup), self.unseen))

    @property
    def is_safe(self) -> bool:
        """Can the cards left still be played out?"""
        return is_safe(safe_table(self.rules), key_of(self.lineup) + sum(map(mul, self.unseen, WEIGHT)))

    def triplet(self, move: Move) -> tuple[int, ...]:
        """The values that a legal move takes, from left to right."""
        return self._split(move)[0]

    def is_fatal(self, move: Move) -> bool:
        """Does a legal move turn a safe composition into a dead one?"""
        return not self.after(move).is_safe and self.is_safe

    def after(self, move: Move) -> "View":
        """The view after a legal move."""
        lineup = self._split(move)[1]
        return View(lineup, self.rules.moves(lineup), *self[2:])

    def dealing(self, value: int) -> "View":
        """The view if the next card dealt has this value, which the stock must hold."""
        if not (1 <= value <= TEN and self.unseen[value]):
            raise IllegalError("the stock has no card of that value")
        lineup = (*self.lineup, value)
        unseen = (*self.unseen[:value], self.unseen[value] - 1, *self.unseen[value + 1 :])
        return View(lineup, self.rules.moves(lineup), unseen, self.pass_number, self.rules, self.rng, self.upcoming[1:])

    def draw(self) -> int:
        """The value of a card that could come next, drawn by `rng`: the next one itself, if that is seen."""
        if self.upcoming:
            return self.upcoming[0]
        if not self.stock_size:
            raise IllegalError("the stock is out")
        place = self.rng.below(self.stock_size)
        return next(value for value, cards in enumerate(accumulate(self.unseen)) if place < cards)

    def sample(self) -> Position:
        """A position that this view could be of, for rollouts and for the solver: `rng` shuffles the unseen cards.

        Cards are bare values, and all that have left the stock count as dealt. Not for compiled strategies.
        """
        hidden = [value for value in VALUES for _ in range(self.unseen[value] - self.upcoming.count(value))]
        for last in range(len(hidden) - 1, 0, -1):
            other = self.rng.below(last + 1)
            hidden[last], hidden[other] = hidden[other], hidden[last]
        lineup, stock = tuple(map(Card, self.lineup)), tuple(map(Card, [*self.upcoming, *hidden]))
        return Position(lineup, stock, len(self.rules.deck) - len(stock), self.rules)

    def check(self) -> None:
        """Raise IllegalError unless one deck has these cards, as it does in every view that a game gives."""
        self.rules.check_values(self.lineup)
        self.rules.check_values(self.upcoming)
        self.rules.check_counts(self.unseen)
        self.rules.check_counts(self.composition)

    def _split(self, move: Move) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if move not in self.moves:
            raise IllegalError("that move is not on offer")
        return Move(move).split(self.lineup)
