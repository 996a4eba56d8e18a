"""The one reader of deals, for every command and for programs."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
from more_itertools import chunked

from osama.deals.batches import Batch, Chunk, Deals
from osama.deals.codes import encode
from osama.deals.deal import BadDeal, Deal, whole_deck
from osama.deals.documents import is_json, json_entries
from osama.deals.entries import Entry, Reading
from osama.deals.plain import plain_entries
from osama.deals.tables import find_columns, table_entries
from osama.deals.text import (
    LONGEST_LINE,
    Source,
    decoded,
    is_same_file,
    is_stream,
    label,
    opened,
    regular_file,
    whole_lines,
)
from osama.errors import LimitError, MalformedError
from osama.game.cards import Card
from osama.game.rules import STANDARD, Rules

DealLike = Deal | str | Sequence[Card]
_LINES_TO_FIND_COLUMNS = 30


class ReadDeals(Deals):
    """The deals in some files and then some texts. See `read_deals`."""

    def __init__(self, sources: Sequence[Source], texts: Sequence[str], reading: Reading) -> None:
        self.rules = reading.rules
        self._sources, self._texts, self._reading = sources, texts, reading
        self._files = [regular_file(source) for source in sources]
        self._bytes = sum(file.stat().st_size for file in self._files if file)
        self._bytes_read = 0

    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        for source in self._sources[1:]:
            if not is_stream(source):
                next(self._file_entries(source))  # refuse a wrong file before any work is done
        self._bytes_read = 0
        for batch in _batches(self._entries(), self.rules, size):
            for start in range(max(0, skip + 1 - batch.first), len(batch), size):
                yield batch.part(start, start + size)

    def fingerprint(self) -> str | None:
        digests = []
        for source, file in zip(self._sources, self._files, strict=True):
            if file is None:
                return None
            with opened(source) as stream:
                digests += [label(source), hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()]
        return hashlib.sha256(ascii([digests, list(self._texts), self._reading.bottom_first]).encode()).hexdigest()

    def share_done(self, done: int) -> float | None:
        return self._bytes_read / self._bytes if self._bytes and all(self._files) else None

    def as_options(self) -> list[str]:
        files = [str(source) if isinstance(source, str | os.PathLike) else "-" for source in self._sources]
        options = [*(("--deals", file) for file in files), *(("--deal", text) for text in self._texts)]
        return [*chain.from_iterable(options), *["--bottom-first"] * self._reading.bottom_first]

    def come_from(self, path: Path) -> bool:
        return any(is_same_file(source, path) for source in self._sources)

    def _entries(self) -> Iterator[Entry]:
        for source in self._sources:
            yield from self._file_entries(source)
        for number, text in enumerate(self._texts, 1):
            name = f"deal {number}" if len(self._texts) + len(self._sources) > 1 else ""
            yield from _guarded(["\n".join(text.splitlines())], self._reading._replace(label=name))

    def _file_entries(self, source: Source) -> Iterator[Entry]:
        with opened(source) as stream:
            yield from _guarded(self._counted(stream), self._reading._replace(label=label(source)))

    def _counted(self, stream: BinaryIO) -> Iterator[str]:
        before = self._bytes_read
        for block in decoded(stream):
            self._bytes_read = before + stream.tell() if stream.seekable() else before
            yield block


def read_deals(
    *sources: Source,
    texts: Sequence[str] = (),
    rules: Rules = STANDARD,
    bottom_first: bool = False,
    ranks: bool = False,
) -> Deals:
    """Stream the deals in files (`-` is standard input) and texts, in any notation and layout.

    A deck that is not whole, or lacks `ranks` if they are asked for, becomes a BadDeal, and the rest are
    still read. A source that holds no deals at all raises MalformedError or LimitError when it is read.
    """
    return ReadDeals(sources, texts, Reading("", rules, bottom_first, ranks))


def parse_deal(text: str, rules: Rules = STANDARD, *, bottom_first: bool = False) -> Deal:
    """One deal, in any notation. Raises MalformedError, saying what to fix."""
    deal, *others = islice(read_deals(texts=[text], rules=rules, bottom_first=bottom_first), 2)
    if isinstance(deal, BadDeal):
        raise MalformedError(deal.error.removeprefix("line 1: "))
    if others:
        raise MalformedError("this is more than one deal")
    return deal


def as_deal(deal: DealLike, rules: Rules | None = None) -> Deal:
    """A checked Deal from text, cards or a Deal. `rules` takes the place of a Deal's own."""
    if isinstance(deal, str):
        return parse_deal(deal, rules or STANDARD)
    if isinstance(deal, BadDeal):
        raise MalformedError(deal.error)
    cards, own, name = deal if isinstance(deal, Deal) else Deal(tuple(deal))
    return Deal(whole_deck(cards, rules or own), rules or own, name)


def _guarded(blocks: Iterable[str], reading: Reading) -> Iterator[Entry]:
    """The entries of a source. What stops the reading is a refusal at the start, and later a bad deal."""
    any_read = False
    try:
        for entry in _by_layout(iter(blocks), reading):
            any_read = True
            yield entry
        if not any_read:
            raise MalformedError(
                "there are no deals in it" if reading.label else "the deal is neither cards nor a number like ms:617"
            )
    except (MalformedError, LimitError) as error:
        if not any_read:
            raise type(error)(reading.bad("", error).error) from None
        yield reading.bad("", f"{error} (nothing after this was read)")


def _by_layout(blocks: Iterator[str], reading: Reading) -> Iterator[Entry]:
    head = next(blocks)
    if is_json(head):
        return json_entries(head, blocks, reading)
    lines = whole_lines(chain([head], blocks))
    if columns := find_columns(head[:LONGEST_LINE].split("\n")[:_LINES_TO_FIND_COLUMNS], reading.rules):
        return table_entries(chain.from_iterable(lines), columns, reading)
    return plain_entries(lines, reading)


def _batches(entries: Iterable[Entry], rules: Rules, size: int) -> Iterator[Batch]:
    first = 1
    unread = bytes(len(rules.deck))
    for clean, run in groupby(entries, lambda entry: isinstance(entry, np.ndarray)):
        for group in run if clean else chunked(run, size):
            if isinstance(group, np.ndarray):
                batch = Batch(first, np.ascontiguousarray(group), rules)
            else:
                deals = dict(enumerate(cast(list[Deal | BadDeal], group), first))
                codes = bytearray().join(encode(d.cards) if isinstance(d, Deal) else unread for d in deals.values())
                names = {index: deal.name for index, deal in deals.items() if deal.name}
                errors = {index: deal.error for index, deal in deals.items() if isinstance(deal, BadDeal)}
                batch = Batch(first, np.frombuffer(codes, np.uint8).reshape(len(deals), -1), rules, names, errors)
            first += len(batch)
            yield batch
