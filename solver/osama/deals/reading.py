"""What every layout of file is read into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple

import numpy as np

from osama.deals.batches import Batch, Part
from osama.deals.codes import encode
from osama.deals.deal import BadDeal, Token, whole_deck
from osama.deals.formats.boards import SORTED_HANDS, hands_in
from osama.deals.formats.text.printed import deck_in
from osama.deals.numbered import NumberedDeals, is_numbered
from osama.deals.sources import LONGEST_LINE
from osama.deals.tokenizer import whole_decks
from osama.engine.kernels import Bytes
from osama.errors import NOWHERE, ErrorKind, LimitError, MalformedError, OsamaError, Place
from osama.game.rules import Rules

SAMPLE_ROWS = 170
"""How many lines or items a layout is told from: enough to show three decks."""
_TEXTS_A_PART = 2048

Where = Place | tuple[Literal["line", "item", "deal"], int]
"""A place in a source. The usual ones are pairs like ("line", 2), since a Place for each deal would be slow to make."""
Written = tuple[Where, str, str | None]
"""A deal that is still text: where it is, its deck or deal number or range, and its name."""
_TEXT: Final = 1
_NAME: Final = 2
Listed = Written | BadDeal | Batch
_ALREADY_READ = (BadDeal, Batch)


def as_place(where: Where) -> Place:
    if isinstance(where, Place):
        return where
    unit, number = where
    if unit == "line":
        return Place(line=number)
    return Place(items=(number,)) if unit == "item" else Place(deal=number)


class Reading(NamedTuple):
    """A source being read: the place that it is, and how its decks are to be taken."""

    origin: Place
    rules: Rules
    bottom_first: bool
    ranks: bool  # are decks of bare values refused?

    @property
    def size(self) -> int:
        """The cards in a deck."""
        return len(self.rules.deck)

    def bad(self, where: Where, cause: OsamaError | str, name: str | None = None) -> BadDeal:
        """An unreadable deal in this source."""
        error = MalformedError(cause) if isinstance(cause, str) else cause
        place = as_place(where).within(self.origin)
        heading = str(place).strip()
        message = f"{heading}: {error}" if heading else str(error)
        if error.place:
            place = error.place.within(place)
        return BadDeal(message, name, error.kind, None if place == NOWHERE else place, str(error))

    def bad_decks(self, where: Where, cause: OsamaError, cards: int, name: str | None = None) -> list[BadDeal]:
        """An unreadable deal for each deck's worth of so many cards, so that later deals keep their indexes."""
        return [self.bad(where, cause, name)] * max(1, round(cards / self.size))

    def no_deal(self, where: Where, name: str | None = None) -> BadDeal:
        """An item that holds nothing like a deal."""
        return self.bad(where, MalformedError("there is no deal here", kind=ErrorKind.NO_DEAL), name)

    def batch(self, decks: Bytes, names: Sequence[str | None] = ()) -> Batch:
        """Whole decks as a batch, turned over if the source lists them from the bottom."""
        return Batch(decks[:, ::-1] if self.bottom_first else decks, self.rules, names)

    def deck(self, place: Where, tokens: Sequence[Token], name: str | None = None) -> Batch | BadDeal:
        """The deal that these cards make."""
        try:
            cards = whole_deck(tokens, self.rules, ranks=self.ranks)
        except MalformedError as error:
            return self.bad(place, error, name)
        return self.batch(np.frombuffer(encode(cards), np.uint8)[None], [name])


def parts_of(entries: Iterable[Listed], reading: Reading) -> Iterator[Part]:
    """Entries in a form that can be counted. Texts are gathered, and left for a worker to read."""
    texts: list[Written | BadDeal] = []
    try:
        for entry in entries:
            found: Listed | NumberedDeals = entry
            if not isinstance(entry, _ALREADY_READ) and ":" in entry[_TEXT]:
                found = _numbered(entry, reading)
            if isinstance(found, tuple):  # Written, or a BadDeal
                texts.append(found)
                if len(texts) == _TEXTS_A_PART:
                    yield _Texts(texts, reading)
                    texts = []
                continue
            if texts:
                yield _Texts(texts, reading)
                texts = []
            yield found
    except (MalformedError, LimitError):
        if texts:
            yield _Texts(texts, reading)
        raise
    if texts:
        yield _Texts(texts, reading)


def _numbered(written: Written, reading: Reading) -> Written | BadDeal | NumberedDeals:
    place, text, name = written
    try:
        return NumberedDeals.parse(text, reading.rules, name) if is_numbered(text) else written
    except MalformedError as error:
        return reading.bad(place, error, name)


@dataclass(frozen=True)
class _Texts:
    """Deals whose cards are still text."""

    entries: list[Written | BadDeal]
    reading: Reading

    def __len__(self) -> int:
        return len(self.entries)

    def part(self, start: int, stop: int) -> "_Texts":
        return _Texts(self.entries[start:stop], self.reading)

    def load(self) -> Batch:
        """The tokenizer reads what it can, and leaves rows of zeros for the grammar."""
        reading = self.reading
        texts = ["" if isinstance(entry, BadDeal) else entry[_TEXT] for entry in self.entries]
        names = [entry.name if isinstance(entry, BadDeal) else entry[_NAME] for entry in self.entries]
        decks = reading.batch(whole_decks(texts, reading.size, reading.ranks)).decks
        errors = {}
        for row in np.flatnonzero(decks[:, 0] == 0).tolist():
            entry = self.entries[row]
            deal = entry if isinstance(entry, BadDeal) else self._by_the_grammar(*entry)
            if isinstance(deal, BadDeal):
                errors[row] = deal
            else:
                decks[row] = deal.decks[0]
        return Batch(decks, reading.rules, names, errors)

    def _by_the_grammar(self, place: Where, text: str, name: str | None) -> Batch | BadDeal:
        try:
            if len(text) > LONGEST_LINE:
                raise MalformedError("this is far too long to be one deck")
            if is_numbered(text):  # a deal number gets here only if it lacks its colon, which parsing will say
                NumberedDeals.parse(text, self.reading.rules)
            if hands_in(text) is not None:
                raise MalformedError(SORTED_HANDS)
            cards = deck_in(text)
        except MalformedError as error:
            return self.reading.bad(place, error, name)
        return self.reading.deck(place, cards, name)
