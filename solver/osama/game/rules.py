"""The rules of Osama and its variants: triplets, moves, and safe and dead compositions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import Self, TypeVar

from osama.errors import IllegalError, MalformedError
from osama.game.cards import DECK, JOKER, TEN, VALUES, Card, Composition, composition, values_of
from osama.game.defaults import TARGETS
from osama.game.words import quoted

OPENING = 4
"""The number of cards dealt at the start of a pass."""
MOST_CHOICES_A_PASS = 54 + 18  # one for each card, and one for each removal

T = TypeVar("T")
Triplet = tuple[int, ...]
"""Three values that total a target, lowest first."""


class Move(IntEnum):
    """A removal of three cards from the ends. Its number is how many come from the left."""

    RRR = 0
    LRR = 1
    LLR = 2
    LLL = 3

    @classmethod
    def parse(cls, name: str) -> "Move":
        if name not in cls.__members__:
            raise MalformedError(f"a move is RRR, LRR, LLR or LLL, and not {quoted(name)}")
        return cls[name]

    def split(self, lineup: tuple[T, ...]) -> tuple[tuple[T, ...], tuple[T, ...]]:
        """The three cards that this move takes, and those it leaves."""
        end = len(lineup) - 3 + self
        return lineup[:self] + lineup[end:], lineup[self:end]

    def __bool__(self) -> bool:
        """Every move is true, so that `if move:` tells one from None."""
        return True

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Move.{self.name}"


MOVES_BY_BITS = [tuple(move for move in Move if (bits >> move) & 1) for bits in range(16)]
"""Each set of moves, by a number that has a bit for each of them."""


@dataclass(frozen=True)
class Rules:
    """A variant of the game. Making one under which the full deck is dead raises IllegalError."""

    jokers: bool = False
    targets: tuple[int, ...] = (10, 20, 30)

    def __post_init__(self) -> None:
        object.__setattr__(self, "targets", tuple(sorted(self.targets)))
        if self.targets not in [(low, low + 10, low + 20) for low in VALUES]:
            raise IllegalError(
                f"the targets must be three totals ten apart, from 1,11,21 to 10,20,30, not {self.totals}"
            )
        values = values_of(self.deck)
        if not self.is_safe(values):
            triplets = len(values) // 3
            raise IllegalError(
                f"no game can be won with {self}: the deck totals {sum(values)}, but the total of"
                f" {triplets} such triplets ends in {triplets * self.target % 10}"
            )

    @classmethod
    def parse(cls, targets: str = TARGETS, jokers: bool = False) -> Self:
        """Rules from targets written as `9,19,29`."""
        try:
            totals = tuple(int(total) for total in targets.replace(",", " ").split())
        except ValueError:
            raise MalformedError(f"targets are written like 9,19,29, not {quoted(targets)}") from None
        return cls(jokers, totals)

    @cached_property
    def target(self) -> int:
        """The lowest target. Three cards total 3 to 30, so a triplet is whatever ends in its last digit."""
        return self.targets[0]

    @property
    def totals(self) -> str:
        """The targets as `parse` reads them."""
        return ",".join(map(str, self.targets))

    @property
    def deck(self) -> tuple[Card, ...]:
        """All the cards, in order of rank."""
        return (*DECK, JOKER, JOKER) if self.jokers else DECK

    @property
    def goal(self) -> int:
        """How many cards a win leaves: Osama, or none with jokers."""
        return 0 if self.jokers else 1

    @cached_property
    def osama(self) -> int | None:
        """The value of the card that every win leaves, or None with jokers."""
        return None if self.jokers else self.last_value(values_of(self.deck))

    @cached_property
    def triplets(self) -> tuple[Triplet, ...]:
        """Every triplet of values, each sorted."""
        return tuple(three for three in combinations_with_replacement(VALUES, 3) if sum(three) in self.targets)

    @cached_property
    def composition(self) -> Composition:
        """The whole deck's counts."""
        return composition(values_of(self.deck))

    def check_values(self, values: Sequence[int]) -> None:
        """Raise IllegalError unless one deck has cards of all these values. Compiled code relies on that."""
        for value in set(values).difference(VALUES):
            raise IllegalError(f"cards are worth 1 to 10, and not {value!r}")
        self.check_counts(composition(values))

    def check_counts(self, counts: Sequence[int]) -> None:
        """Raise IllegalError unless this is a composition of cards from one deck."""
        if len(counts) != len(self.composition):
            raise IllegalError(f"a composition has a count for each value from 0 to 10, unlike {counts}")
        for value, most in enumerate(self.composition):
            if not 0 <= counts[value] <= most:
                raise IllegalError(f"{counts[value]} cards worth {value} are given, but the deck has {most}")

    def moves(self, lineup: Sequence[int]) -> tuple[Move, ...]:
        """The legal moves on a lineup of values, in the order RRR, LRR, LLR, LLL."""
        is_target = self._is_target
        if len(lineup) <= 3:
            return MOVES_BY_BITS[len(lineup) == 3 and is_target[sum(lineup)]]
        first, last = lineup[0], lineup[-1]
        first_two, last_two = first + lineup[1], lineup[-2] + last
        rrr, lrr = is_target[lineup[-3] + last_two], is_target[first + last_two]
        llr, lll = is_target[first_two + last], is_target[first_two + lineup[2]]
        return MOVES_BY_BITS[rrr + 2 * lrr + 4 * llr + 8 * lll]

    @cached_property
    def _is_target(self) -> list[int]:
        """1 or 0, for each total of three cards."""
        return [int(total in self.targets) for total in range(3 * TEN + 1)]

    def last_value(self, values: Sequence[int]) -> int:
        """The value that Osama must have if these cards are played out, by the last digit of their total."""
        return (sum(values) - len(values) // 3 * self.target) % 10 or TEN

    def splits(self, values: Iterable[int]) -> bool:
        """Do these values split into triplets with none left over?"""
        values = tuple(values)
        if len(values) % 3 or self.last_value(values) != TEN:
            return False
        return _splits(composition(values), self.triplets)

    def is_safe(self, values: Iterable[int]) -> bool:
        """Do these values split into triplets and one card (or none, with jokers)?"""
        rest = list(values)
        if not self.jokers:
            last = self.last_value(rest)
            if last not in rest:
                return False
            rest.remove(last)
        return self.splits(rest)

    def __str__(self) -> str:
        return f"targets {self.totals}" + (" and jokers" if self.jokers else "")


@lru_cache(maxsize=1 << 18)
def _splits(counts: Composition, triplets: tuple[Triplet, ...]) -> bool:
    """The lowest card must be in some triplet: try each."""
    lowest = next((value for value in VALUES if counts[value]), None)
    if lowest is None:
        return True
    for triplet in triplets:
        if triplet[0] == lowest:
            rest = tuple(count - triplet.count(value) for value, count in enumerate(counts))
            if min(rest) >= 0 and _splits(rest, triplets):
                return True
    return False


STANDARD = Rules()
"""Osama as it was invented: no jokers, and totals of 10, 20 or 30."""
