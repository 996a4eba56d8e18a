"""Clock in plain Python: play a deal, or decide it without playing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from osama.deals.deal import whole_deck
from osama.deals.reader import DealLike, as_deal
from osama.game.cards import RANKS, SUITS, Card
from osama.game.rules import STANDARD

T = TypeVar("T")
KING = len(RANKS)


@dataclass(frozen=True)
class ClockGame:
    """The cards turned up, in order. The last is the fourth king."""

    turned: tuple[Card, ...]

    @property
    def won(self) -> bool:
        """Is every card face up?"""
        return len(self.turned) == KING * len(SUITS)


def play_clock(deal: DealLike) -> ClockGame:
    """Deal one card at a time round the piles A to K, four times, and play. The deck needs its ranks."""
    piles = piles_of(_ranked(deal), KING)
    turned: list[Card] = []
    pile = piles[KING - 1]
    while pile:
        turned.append(pile.pop())
        pile = piles[turned[-1].rank - 1]
    return ClockGame(tuple(turned))


def clock_cycle(deal: DealLike) -> tuple[int, ...] | None:
    """Decide a deal without playing it. Returns None for a win, and for a loss the ranks of the piles in a cycle.

    Point each hour pile at the pile of its bottom card. The deal is won exactly when that is a tree
    leading to the kings. Each pile points at one other, so anything else has a cycle.
    """
    import networkx as nx

    bottoms = _ranked(deal)[: KING - 1]
    leads = nx.DiGraph([(pile, card.rank) for pile, card in enumerate(bottoms, 1)])
    try:
        return tuple(pile for pile, *_ in nx.find_cycle(leads))
    except nx.NetworkXNoCycle:
        return None


def piles_of(cards: Sequence[T], count: int) -> list[list[T]]:
    """Cards dealt round so many piles. Each pile is listed from the bottom up, and the last is the centre."""
    return [list(cards[place::count]) for place in range(count)]


def narrate_clock(game: ClockGame) -> Iterator[str]:
    """Numbered steps."""
    piles = (KING, *(card.rank for card in game.turned))
    for number, (pile, card) in enumerate(zip(piles, game.turned, strict=False), 1):
        yield f"{number:>3}. Turn up {card} from {_pile(pile)}, and put it under {_pile(card.rank)}."


def _pile(rank: int) -> str:
    return "the centre" if rank == KING else f"{rank} o'clock"


def _ranked(deal: DealLike) -> tuple[Card, ...]:
    return whole_deck(as_deal(deal).cards, STANDARD, ranks=True)
