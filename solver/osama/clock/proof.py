"""The lazy-dealing argument, checked on every deal of a small deck in exact fractions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import factorial

from more_itertools import distinct_permutations

from osama.clock.game import piles_of
from osama.errors import LimitError, MalformedError

MOST_DEALS = 400_000
_MOST_CARDS = 52


@dataclass(frozen=True)
class ClockProof:
    """What enumeration shows of a deck. Deals differ by rank alone, and all are equally likely."""

    ranks: int
    suits: int
    deals: int
    dealt: Fraction  # the chance of winning
    lazy: Fraction  # the same, if each card is drawn only when it is turned up
    reshuffled: tuple[Fraction, ...]  # the same, if a judge reshuffles after 0, 1, 2 ... cards
    lazy_decks: int  # how many different lazy decks the deals have
    won_iff_king_last: bool  # is a deal won exactly when its lazy deck ends in a king?

    @property
    def holds(self) -> bool:
        """Is every rate 1/ranks, and the map from deals to lazy decks one to one?"""
        rates = {self.dealt, self.lazy, *self.reshuffled}
        return rates == {Fraction(1, self.ranks)} and self.lazy_decks == self.deals and self.won_iff_king_last


def prove_clock(ranks: int = 4, suits: int = 3) -> ClockProof:
    """Play every deal. A deck with more than MOST_DEALS of them is refused at once with LimitError."""
    if min(ranks, suits) < 1:
        raise MalformedError("a deck needs at least one rank and one suit")
    size = ranks * suits
    if size > _MOST_CARDS or factorial(size) // factorial(suits) ** ranks > MOST_DEALS:
        raise LimitError(f"that deck has too many deals or cards to list; the most is {MOST_DEALS:,} deals of 52 cards")

    games = [_lazy_deck(deal, ranks) for deal in distinct_permutations(list(range(ranks)) * suits)]
    dealt = Fraction(sum(turned == size for _, turned in games), len(games))
    return ClockProof(
        ranks,
        suits,
        deals=len(games),
        dealt=dealt,
        lazy=_lazy_chance((suits,) * ranks, (suits,) * ranks, ranks - 1),
        reshuffled=tuple(_judged_chance(games, after, ranks, suits) for after in range(size + 1)),
        lazy_decks=len({deck for deck, _ in games}),
        won_iff_king_last=all((turned == size) == (deck[-1] == ranks - 1) for deck, turned in games),
    )


def _lazy_deck(deal: Sequence[int], ranks: int) -> tuple[bytes, int]:
    """A deal's lazy deck, and how many of its cards were turned.

    The lazy deck lists the cards in the order in which they were turned, and then the rest, pile by pile from the top.
    """
    piles, turned = piles_of(deal, ranks), bytearray()
    pile = piles[-1]
    while pile:
        turned.append(pile.pop())
        pile = piles[turned[-1]]
    return bytes([*turned, *(card for pile in piles for card in reversed(pile))]), len(turned)


@cache
def _lazy_chance(unseen: tuple[int, ...], left: tuple[int, ...], pile: int) -> Fraction:
    """The chance of a win if each card is drawn from the unseen ones only when it is turned.

    `unseen` counts the face-down cards of each rank, and `left` those in each pile. `pile` is turned from next.
    """
    if not left[pile]:
        return Fraction(not any(unseen))
    chance = Fraction(0)
    for card, count in enumerate(unseen):
        if count:
            chance += count * _lazy_chance(_less(unseen, card), _less(left, pile), card)
    return chance / sum(unseen)


def _judged_chance(games: list[tuple[bytes, int]], after: int, ranks: int, suits: int) -> Fraction:
    """The judge deals the face-down cards out again in every possible way, and each way is played to the end."""
    stops = Counter(deck[: min(after, turned)] for deck, turned in games)
    tables: dict[tuple[tuple[int, ...], tuple[int, ...], int], int] = defaultdict(int)
    for seen, count in stops.items():
        *turned_from, next_pile = ranks - 1, *seen  # play starts at the kings, and each card names the next pile
        unseen = tuple(suits - seen.count(rank) for rank in range(ranks))
        left = tuple(suits - turned_from.count(rank) for rank in range(ranks))
        tables[unseen, left, next_pile] += count
    return sum((count * _redealt_chance(*table) for table, count in tables.items()), Fraction(0)) / len(games)


def _redealt_chance(unseen: tuple[int, ...], left: tuple[int, ...], start: int) -> Fraction:
    """The share of all ways to deal the unseen cards into the piles that win, playing on from the pile `start`."""
    tops = [sum(left[: pile + 1]) for pile in range(len(left))]
    wins = ways = 0
    for cards in distinct_permutations(card for card, count in enumerate(unseen) for _ in range(count)):
        counts, pile = list(left), start
        while counts[pile]:
            counts[pile] -= 1
            pile = cards[tops[pile] - 1 - counts[pile]]
        wins += not any(counts)
        ways += 1
    return Fraction(wins, ways)


def _less(counts: tuple[int, ...], place: int) -> tuple[int, ...]:
    return (*counts[:place], counts[place] - 1, *counts[place + 1 :])
