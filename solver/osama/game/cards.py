"""Playing cards, and counting them by value."""

from collections.abc import Iterable
from typing import NamedTuple

RANKS = "A23456789TJQK"
SUITS = "CDHS"
TEN = 10
VALUES = range(1, TEN + 1)

Composition = tuple[int, ...]
"""A count of cards by value: item v counts the cards worth v, and item 0 is always 0."""


class Card(NamedTuple):
    """A rank from 1 (ace) to 13 (king), and a suit letter, or "" where the suit was not given."""

    rank: int
    suit: str = ""

    @property
    def value(self) -> int:
        """Aces are 1; court cards and jokers are 10."""
        return self.rank if self.rank < TEN else TEN  # several times as quick as `min`

    def __str__(self) -> str:
        return "JK" if self == JOKER else RANKS[self.rank - 1] + self.suit

    def __repr__(self) -> str:
        return f"<{self}>"


JOKER = Card(len(RANKS) + 1)
"""Worth ten, and written JK."""
DECK = tuple(Card(rank, suit) for rank in range(1, len(RANKS) + 1) for suit in SUITS)


def spell(cards: Iterable[Card]) -> str:
    """Cards in the clean notation: `TD 9H AS`."""
    return " ".join(map(str, cards))


def composition(values: Iterable[int]) -> Composition:
    """Count values."""
    counts = [0] * (TEN + 1)
    for value in values:
        counts[value] += 1
    return tuple(counts)


def values_of(cards: Iterable[Card]) -> tuple[int, ...]:
    """The values of cards, in order."""
    return tuple([card.value for card in cards])
