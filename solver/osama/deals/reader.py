"""The one reader of deals, for every command and for programs."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from osama.deals.batches import Chunk, Deals, FromFile, Part, in_chunks
from osama.deals.deal import BadDeal, Deal, whole_deck
from osama.deals.formats import workbooks
from osama.deals.formats.choice import parts_in
from osama.deals.notation import clean_deck
from osama.deals.numbered import NumberedDeals, is_only_a_number
from osama.deals.reading import Reading, parts_of
from osama.deals.sources import Source, decoded, is_stream, label, opened, regular_file
from osama.errors import NOWHERE, ErrorKind, LimitError, MalformedError, Place
from osama.game.cards import Card
from osama.game.rules import STANDARD, Rules
from osama.game.words import quoted

DealLike = Deal | str | Sequence[Card]
"""A Deal, its text in any notation, or its cards."""


class ReadDeals(Deals):
    """The deals in some files and then some texts. See `read_deals`."""

    def __init__(
        self, sources: Sequence[Source], texts: Sequence[str], rules: Rules, bottom_first: bool, ranks: bool
    ) -> None:
        self.rules, self.has_several_files = rules, len(sources) > 1
        self._sources, self._texts, self._reading = sources, texts, Reading(NOWHERE, rules, bottom_first, ranks)
        self._files = [regular_file(source) for source in sources]
        self._bytes = sum(file.stat().st_size for file in self._files if file)
        self._bytes_read = self._deals_read = 0

    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        for source in self._sources[1:]:
            if not is_stream(source):
                next(self._file_parts(source))  # refuse a wrong file before any work is done
        yield from in_chunks(self._counted_parts(), size, skip)

    def total(self) -> int:
        """How many deals there are. It reads every source, but makes no numbered deals."""
        return sum(map(len, self._parts()))

    def bad_deals(self) -> Iterator[tuple[int, BadDeal]]:
        """Each deal that cannot be read, with its index. It reads every source again."""
        first = self.first_index
        for part in self._parts():
            if not isinstance(part, NumberedDeals):  # those are never bad, and may be slow to make
                for row, deal in part.load().errors.items():
                    yield first + row, deal
            first += len(part)

    def fingerprint(self) -> str | None:
        digests = []
        for source, file in zip(self._sources, self._files, strict=True):
            if file is None:
                return None
            with opened(source) as stream:
                digests += [label(source), hashlib.file_digest(stream, "sha256").hexdigest()]
        return hashlib.sha256(ascii([digests, list(self._texts), self._reading.bottom_first]).encode()).hexdigest()

    def share_done(self, done: int) -> float | None:
        if not all(self._files):
            return None
        return (self._bytes_read / self._bytes if self._bytes else 1) * done / max(self._deals_read, done, 1)

    def under(self, rules: Rules) -> "ReadDeals":
        return ReadDeals(self._sources, self._texts, rules, self._reading.bottom_first, self._reading.ranks)

    def sources(self) -> Sequence[Source]:
        return self._sources

    def _counted_parts(self) -> Iterator[Part]:
        self._bytes_read = self._deals_read = 0
        for part in self._parts():
            self._deals_read += len(part)
            yield part

    def _parts(self) -> Iterator[Part]:
        for source in self._sources:
            parts = self._file_parts(source)
            yield from (FromFile(part, label(source)) for part in parts) if self.has_several_files else parts
        has_several = len(self._texts) + len(self._sources) > 1
        for number, text in enumerate(self._texts, 1):
            reading = self._reading._replace(origin=Place(deal=number) if has_several else NOWHERE)
            if is_only_a_number(text):  # which spares a first run the compiling of the reader
                parts = parts_of([(Place(line=1), text, None)], reading)
            else:
                parts = parts_in(["\n".join(text.splitlines())], reading)
            yield from _guarded(parts, reading)

    def _file_parts(self, source: Source) -> Iterator[Part]:
        reading = self._reading._replace(origin=Place(label(source)))
        with opened(source) as stream:
            is_workbook = stream.peek(4).startswith(workbooks.SIGNATURE)
            parts = _sheet_parts(stream, reading) if is_workbook else parts_in(self._counted(stream), reading)
            yield from _guarded(parts, reading)

    def _counted(self, stream: io.BufferedReader) -> Iterator[str]:
        before = self._bytes_read
        for block in decoded(stream):
            self._bytes_read = before + stream.tell() if stream.seekable() else before
            yield block


def read_deals(
    *sources: Source,
    texts: Iterable[str] = (),
    rules: Rules | None = None,
    bottom_first: bool = False,
    ranks: bool = False,
) -> ReadDeals:
    """Stream the deals in files (`-` is standard input) and texts, in any notation and layout.

    A deck that is not whole, or lacks `ranks` if they are asked for, becomes a BadDeal, and the rest are
    still read. A source that holds no deals at all raises MalformedError or LimitError when it is read.
    """
    return ReadDeals(sources, list(texts), rules or STANDARD, bottom_first, ranks)


def parse_deal(text: str, rules: Rules | None = None, *, bottom_first: bool = False) -> Deal:
    """One deal, in any notation. Raises MalformedError, saying what to fix."""
    rules = rules or STANDARD
    if cards := clean_deck(text, rules):
        return Deal(cards[::-1] if bottom_first else cards, rules)
    deal, *others = islice(read_deals(texts=[text], rules=rules, bottom_first=bottom_first), 2)
    if isinstance(deal, BadDeal):
        error, place = deal.as_error(), deal.place or NOWHERE
        if place._replace(card=None) == Place(line=1):  # a line's number is no help in so short a text
            raise MalformedError(error.cause, kind=error.kind, place=place)
        raise error
    if others:
        raise MalformedError("this is more than one deal")
    return deal


def as_deal(deal: DealLike, rules: Rules | None = None) -> Deal:
    """A checked Deal from text, cards or a Deal. `rules` takes the place of a Deal's own."""
    if isinstance(deal, str):
        return parse_deal(deal, rules)
    if isinstance(deal, BadDeal):
        raise deal.as_error()
    cards, own, name = deal if isinstance(deal, Deal) else Deal(tuple(deal))
    if not all(isinstance(card, Card) for card in cards):
        return parse_deal(" ".join(map(str, cards)), rules or own)
    return Deal(whole_deck(cards, rules or own), rules or own, name)


def _sheet_parts(stream: io.BufferedReader, reading: Reading) -> Iterator[Part]:
    for name, blocks in workbooks.visible_sheets(stream):
        sheet = Place(f"{reading.origin} sheet {quoted(name)}")
        yield from parts_in(blocks, reading._replace(origin=sheet))


def _guarded(parts: Iterable[Part], reading: Reading) -> Iterator[Part]:
    """The parts of a source. What stops the reading is a refusal at the start, and later a bad deal."""
    any_read = False
    try:
        for part in parts:
            any_read = True
            yield part
        if not any_read:
            raise MalformedError(
                "there are no deals in it; a deal is a whole deck, written like TD 9H AS, or a number like ms:617"
                if reading.origin != NOWHERE
                else "the deal is neither cards nor a number like ms:617",
                kind=ErrorKind.NO_DEAL,
            )
    except (MalformedError, LimitError) as error:
        if not any_read:
            raise error.at(reading.origin) from None
        last = MalformedError(f"{error} (nothing after this was read)", kind=error.kind, place=error.place)
        yield from parts_of([reading.bad(NOWHERE, last)], reading)
