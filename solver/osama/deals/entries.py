"""What every layout of file is read into."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from osama.deals.deal import BadDeal, Deal, Token, whole_deck
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered, numbered_deals
from osama.errors import MalformedError
from osama.game.rules import Rules
from osama.kernels import Bytes

Entry = Deal | BadDeal | Bytes
"""One deal, one that could not be read, or many clean ones as rows of card codes."""


class Reading(NamedTuple):
    """A source being read: its name in messages, and how its decks are to be taken."""

    label: str
    rules: Rules
    bottom_first: bool
    ranks: bool  # are decks of bare values refused?

    def bad(self, place: str, cause: object, name: str | None = None) -> BadDeal:
        """An unreadable deal at a place such as `line 2`."""
        where = f"{self.label} {place}".strip()
        return BadDeal(f"{where}: {cause}" if where else str(cause), name)

    def deck(self, place: str, tokens: Sequence[Token], name: str | None = None) -> Deal | BadDeal:
        """The deal that these cards make."""
        try:
            cards = whole_deck(tokens, self.rules, ranks=self.ranks)
        except MalformedError as error:
            return self.bad(place, error, name)
        return Deal(cards[::-1] if self.bottom_first else cards, self.rules, name)

    def field(self, place: str, text: str, name: str | None = None) -> Iterator[Deal | BadDeal]:
        """The deals in text that stands alone: one deck, a deal number or a range."""
        if not is_numbered(text):
            yield self.deck(place, tokens_in(text), name)
        elif self.rules.jokers:
            yield self.bad(place, "numbered deals have no jokers", name)
        else:
            try:
                yield from (Deal(cards, self.rules, name or number) for number, cards in numbered_deals(text))
            except MalformedError as error:
                yield self.bad(place, error, name)
