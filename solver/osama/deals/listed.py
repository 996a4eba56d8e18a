"""Deals that a program already holds: a list, a generator, a column of a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from more_itertools import peekable

from osama.deals.batches import Chunk, Deals, in_chunks
from osama.deals.deal import BadDeal, Deal
from osama.deals.reading import Listed, Reading, Where, parts_of
from osama.errors import NOWHERE, MalformedError
from osama.game.rules import STANDARD, Rules

DealsLike = Deals | Iterable[Any]
"""A stream of deals, or any iterable whose items are each a Deal, a deal's text, or a sequence of cards."""


def as_deals(deals: DealsLike, rules: Rules | None = None, *, ranks: bool = False) -> Deals:
    """A stream of these deals. Without `rules` they keep their own, and text is for the standard game."""
    if isinstance(deals, Deals):
        return deals if rules is None or rules == deals.rules else deals.under(rules)
    if isinstance(deals, str | bytes | PathLike | Deal | Mapping) or hasattr(deals, "columns"):
        raise MalformedError("give a list or a column of deals, or read_deals(FILE) for a file")
    return _Listed(deals, rules, ranks)


class _Listed(Deals):
    def __init__(self, items: Iterable[Any], rules: Rules | None, ranks: bool) -> None:
        self._items = peekable(items) if iter(items) is items else items
        first = self._items.peek(None) if isinstance(self._items, peekable) else next(iter(items), None)
        self._keep_their_rules = rules is None
        self.rules = rules or (first.rules if isinstance(first, Deal) else STANDARD)
        self._reading = Reading(NOWHERE, self.rules, False, ranks)

    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        entries = (self._entry(("deal", number), item) for number, item in enumerate(self._items, 1))
        return in_chunks(parts_of(entries, self._reading), size, skip)

    def _entry(self, place: Where, item: Any) -> Listed:
        if isinstance(item, BadDeal):
            return item
        if isinstance(item, Deal):
            if self._keep_their_rules and item.rules != self.rules:
                return self._reading.bad(place, f"it is for {item.rules}, and the first for {self.rules}", item.name)
            return place, str(item), item.name
        if isinstance(item, str):
            return place, item, None
        is_cards = isinstance(item, Iterable)
        return (place, " ".join(map(str, item)), None) if is_cards else self._reading.bad(place, "there are no cards")
