"""The order of cards that have numbers beside them, in a table.

Numbers under a heading like `position` order the cards. Under `order` or `index` they do too, unless that would sort
the deck: then they tell which card this is, and not where. Any others that count the cards out of order, or only
fall, are an error.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from osama.deals.deal import Token
from osama.deals.formats.headings import SURE_POSITION
from osama.errors import MalformedError
from osama.game.cards import SUITS, Card
from osama.game.words import quoted

UNSORTED = "the cards are numbered, but are not in that order; sort them"


class Numbering(NamedTuple):
    """A number for each card."""

    heading: str
    doubt: int | None  # that they are positions, as `position_doubt` gives it
    numbers: Sequence[float | None]

    @property
    def is_sure(self) -> bool:
        return self.doubt is not None and self.doubt <= SURE_POSITION

    def order(self) -> list[int]:
        """The cards' places by their numbers. It is empty unless each card has a number of its own."""
        numbers = [number for number in self.numbers if number is not None]
        may_tie = self.doubt is not None and not self.is_sure and numbers == sorted(numbers)
        if len(numbers) < len(self.numbers) or (len(set(numbers)) < len(numbers) and not may_tie):
            return []
        return sorted(range(len(numbers)), key=numbers.__getitem__)

    def falls(self) -> bool:
        """As a clock does in a log that has the newest first."""
        numbers = [number for number in self.numbers if number is not None]
        return len(numbers) == len(self.numbers) and sorted(numbers) != numbers == sorted(numbers, reverse=True)

    def counts(self) -> bool:
        """Do the numbers run from the least to the greatest without a gap?"""
        numbers = [number for number in self.numbers if number is not None]
        return max(numbers) - min(numbers) == len(numbers) - 1


def dealing_order(cards: Sequence[Token], numberings: Sequence[Numbering]) -> list[int]:
    """The places of the cards, in the order in which they are dealt. Raises MalformedError if that is not known."""
    as_written = list(range(len(cards)))

    def sorts_the_deck(numbering: Numbering) -> bool:
        order = numbering.order()
        return bool(order) and is_sorted([cards[place] for place in order])

    headed = sorted((each for each in numberings if each.doubt is not None), key=lambda each: each.doubt or 0)
    positions = [each for each in headed if not sorts_the_deck(each)] or [each for each in headed if each.is_sure]
    if positions:
        return _agreed_order([each for each in positions if each.doubt == positions[0].doubt])
    for each in numberings:
        is_out_of_order = each.falls() or (each.order() not in ([], as_written) and each.counts())
        if each.doubt is None and is_out_of_order and not sorts_the_deck(each):
            raise MalformedError(UNSORTED)
    return as_written


def _agreed_order(positions: list[Numbering]) -> list[int]:
    first, *others = positions
    order = first.order()
    for other in others:
        if other.order() != order:
            both = f"{quoted(first.heading)} and {quoted(other.heading)}"
            raise MalformedError(f"{both} give different orders; keep only one of them")
    if not order:
        raise MalformedError(f"each card needs a position of its own under {quoted(first.heading)}, as a number")
    return order


def is_sorted(tokens: Sequence[Token]) -> bool:
    """Are these in order by suit or by rank, as a new deck is?"""
    cards = [token for token in tokens if isinstance(token, Card)]
    ranks = [card.rank for card in cards]
    by_suit = any(card.suit for card in cards) and len([*groupby(card.suit for card in cards)]) <= len(SUITS) + 1
    return by_suit or len([*groupby(ranks)]) <= len(set(ranks)) or ranks[:13] == ranks[13:26] == ranks[26:39]
