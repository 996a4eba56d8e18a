"""What every layout of file is read into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from osama.deals.batches import Batch, Part
from osama.deals.codes import encode
from osama.deals.deal import BadDeal, Token, whole_deck
from osama.deals.formats.boards import refuse_hands
from osama.deals.notation import tokens_in
from osama.deals.numbered import NumberedDeals, is_numbered
from osama.deals.sources import LONGEST_LINE
from osama.deals.tokenizer import whole_decks
from osama.engine.kernels import Bytes
from osama.errors import LimitError, MalformedError
from osama.game.rules import Rules

SAMPLE_ROWS = 170
"""How many lines or items a layout is told from: enough to show three decks."""
NO_DEAL = "there is no deal here"
_TEXTS_A_PART = 2048

Written = tuple[str, str, str | None]
"""A place such as `line 2`, the text there of one deck, deal number or range, and its name."""
Entry = Written | BadDeal | Batch
_READ = (BadDeal, Batch)


class Reading(NamedTuple):
    """A source being read: its name in messages, and how its decks are to be taken."""

    label: str
    rules: Rules
    bottom_first: bool
    ranks: bool  # are decks of bare values refused?

    @property
    def size(self) -> int:
        """The cards in a deck."""
        return len(self.rules.deck)

    def bad(self, place: str, cause: object, name: str | None = None) -> BadDeal:
        """An unreadable deal at a place such as `line 2`."""
        where = f"{self.label} {place}".strip()
        return BadDeal(f"{where}: {cause}" if where else str(cause), name)

    def batch(self, decks: Bytes, names: Sequence[str | None] = ()) -> Batch:
        """Whole decks, as they were listed."""
        return Batch(decks[:, ::-1] if self.bottom_first else decks, self.rules, names)

    def deck(self, place: str, tokens: Sequence[Token], name: str | None = None) -> Batch | BadDeal:
        """The deal that these cards make."""
        try:
            cards = whole_deck(tokens, self.rules, ranks=self.ranks)
        except MalformedError as error:
            return self.bad(place, error, name)
        return self.batch(np.frombuffer(encode(cards), np.uint8)[None], [name])


def parts_of(entries: Iterable[Entry], reading: Reading) -> Iterator[Part]:
    """Entries in a form that can be counted. Texts are gathered, and left for a worker to read."""
    texts: list[Written | BadDeal] = []
    try:
        for entry in entries:
            found = entry if isinstance(entry, _READ) or ":" not in entry[1] else _numbered(entry, reading)
            if isinstance(found, tuple):
                texts.append(found)
                if len(texts) < _TEXTS_A_PART:
                    continue
            if texts:
                yield _Texts(texts, reading)
                texts = []
            if not isinstance(found, tuple):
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
        reading, errors = self.reading, {}
        texts = ["" if isinstance(entry, BadDeal) else entry[1] for entry in self.entries]
        decks = reading.batch(whole_decks(texts, reading.size, reading.ranks)).decks
        for row in np.flatnonzero(decks[:, 0] == 0).tolist():
            entry = self.entries[row]
            deal = entry if isinstance(entry, BadDeal) else self._by_the_grammar(*entry)
            if isinstance(deal, BadDeal):
                errors[row] = deal.error
            else:
                decks[row] = deal.decks[0]
        return Batch(decks, reading.rules, [entry[-1] for entry in self.entries], errors)

    def _by_the_grammar(self, place: str, text: str, name: str | None) -> Batch | BadDeal:
        try:
            if len(text) > LONGEST_LINE:
                raise MalformedError("this is far too long to be one deck")
            if is_numbered(text):  # without its colon, so this only words the error
                NumberedDeals.parse(text, self.reading.rules)
            refuse_hands(text)
        except MalformedError as error:
            return self.reading.bad(place, error, name)
        return self.reading.deck(place, tokens_in(text), name)
