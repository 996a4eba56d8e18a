"""What a strategy is shown."""

from itertools import accumulate
from operator import add, mul
from typing import Any, NamedTuple, NoReturn

from osama.engine.compositions import WEIGHT, is_safe, key_of, safe_words
from osama.engine.kernels import kernel
from osama.engine.seeds import below
from osama.errors import IllegalError
from osama.game.cards import TEN, VALUES, Card, Composition, composition, values_of
from osama.game.position import Position, PositionLike
from osama.game.rules import Move, Rules

FRACTION = 2**53
_below = kernel(below)

PLACES_TAKEN = [(-3, -2, -1), (0, -2, -1), (0, 1, -1), (0, 1, 2)]
"""For each move, the places in the lineup of the cards that it takes."""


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


class _Fields(NamedTuple):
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


class View(_Fields):
    """All that a player at the table knows. It cannot be changed, and its helpers return new views."""

    _key: int | None = None
    """Of its composition, if it came from a game by legal steps. It is no field, so `_replace` leaves it behind."""

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a view cannot be changed")

    @classmethod
    def of(cls, position: PositionLike, pass_number: int = 1, sees: int = 0) -> "View":
        """The view of a position, for trying a strategy by hand. Raises IllegalError if one deck lacks its cards."""
        position = Position.of(position)
        lineup, stock = values_of(position.lineup), values_of(position.stock)
        position.rules.check_values(lineup + stock)
        fields = lineup, position.moves, composition(stock), pass_number, position.rules, Rng(), stock[:sees]
        return keyed_view(fields, key_of(lineup + stock))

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
        return is_safe(safe_words(self.rules.targets, self.rules.jokers), self._key or self._counted_key())

    def triplet(self, move: Move) -> tuple[int, ...]:
        """The values that a legal move takes, from left to right."""
        if move not in self.moves:
            raise IllegalError("that move is not on offer")
        lineup, (a, b, c) = self.lineup, PLACES_TAKEN[move]
        return lineup[a], lineup[b], lineup[c]

    def is_fatal(self, move: Move) -> bool:
        """Does a legal move turn a safe composition into a dead one?"""
        a, b, c = self.triplet(move)
        key, safe = self._key or self._counted_key(), safe_words(self.rules.targets, self.rules.jokers)
        return not is_safe(safe, key - WEIGHT[a] - WEIGHT[b] - WEIGHT[c]) and is_safe(safe, key)

    def after(self, move: Move) -> "View":
        """The view after a legal move."""
        a, b, c = self.triplet(move)
        lineup, _, unseen, pass_number, rules, rng, upcoming = self
        lineup, key = lineup[move : len(lineup) - 3 + move], self._key
        fields = lineup, rules.moves(lineup), unseen, pass_number, rules, rng, upcoming
        return keyed_view(fields, key and key - WEIGHT[a] - WEIGHT[b] - WEIGHT[c])

    def dealing(self, value: int) -> "View":
        """The view if the next card dealt has this value, which the stock must hold.

        It sees one card fewer; or none, if that takes a card which it had seen further down.
        """
        lineup, _, unseen, pass_number, rules, rng, upcoming = self
        if not (1 <= value <= TEN and unseen[value]):
            raise IllegalError("the stock has no card of that value")
        lineup, counts = (*lineup, value), list(unseen)
        counts[value] -= 1
        if upcoming:
            upcoming = upcoming[1:] if upcoming[1:].count(value) <= counts[value] else ()
        fields = lineup, rules.moves(lineup), tuple(counts), pass_number, rules, rng, upcoming
        return keyed_view(fields, self._key)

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
        if self._key is not None:
            return
        self.rules.check_values(self.lineup)
        self.rules.check_values(self.upcoming)
        self.rules.check_counts(self.unseen)
        self.rules.check_counts(self.composition)

    def _counted_key(self) -> int:
        return key_of(self.lineup) + int(sum(map(mul, self.unseen, WEIGHT)))


def keyed_view(fields: tuple[Any, ...], key: int | None) -> View:
    """A view of cards that one deck is known to have, given the key of their composition."""
    view = tuple.__new__(View, fields)
    view.__dict__["_key"] = key
    return view


def view_of(given: PositionLike | View) -> View:
    """For a function that takes a view, and so can take a position. Raises IllegalError if one deck lacks its cards."""
    if not isinstance(given, View):
        return View.of(given)
    given.check()
    return given


def position_of(given: PositionLike | View) -> Position:
    """For a function that takes no notice of the stock's order, and so can take a view."""
    if not isinstance(given, View):
        return Position.of(given)
    given.check()
    stock = tuple(Card(value) for value in VALUES for _ in range(given.unseen[value]))
    return Position(tuple(map(Card, given.lineup)), stock, len(given.rules.deck) - len(stock), given.rules)
