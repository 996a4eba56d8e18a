"""Find a text's structure, and read it as that. What has no deals that we can read is refused as a whole."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from osama.deals.batches import Batch, Part
from osama.deals.formats.card_columns import SAMPLE_ROWS
from osama.deals.formats.card_tables import find_card_table
from osama.deals.formats.documents import document_values, has_value_a_line, is_document, value_lines
from osama.deals.formats.plain import plain_entries
from osama.deals.formats.records import NO_DEAL, Records
from osama.deals.formats.tables import find_deal_table
from osama.deals.formats.unknown import unknown_notation
from osama.deals.reading import Entry, Reading, parts_of
from osama.deals.sources import LONGEST_LINE, each_line, whole_lines
from osama.errors import LimitError, MalformedError

_MOST_ERRORS_HELD = 1000
_POINTS = re.compile(r"(?im)^\"?(?:points|values?|strengths?)\b.{52,}")  # a row of them, under a row of cards
_CARDS_OVER_POINTS = re.compile(r"(?im)^\"?(?:cards?|deck|deal)\b.{52,}\n" + _POINTS.pattern.removeprefix("(?im)"))


def parts_in(blocks: Iterable[str], reading: Reading) -> Iterator[Part]:
    """The deals in blocks of text. Raises MalformedError or LimitError on what ends the reading.

    Errors at the start are held back until a deal is read, in case they all have one cause.
    """
    head, blocks = _with_head(iter(blocks))
    parts = parts_of(_entries(head, blocks, reading), reading)
    held: list[Batch] = []
    errors: list[str] = []
    stop = None
    try:
        for part in parts:
            batch = part.part(0, _MOST_ERRORS_HELD).load()
            held, errors = [*held, batch], [*errors, *batch.errors.values()]
            if len(part) > len(batch):
                parts = chain([part.part(len(batch), len(part))], parts)
            if len(batch.errors) < len(batch):
                yield from chain(held, parts)
                return
            if len(errors) >= _MOST_ERRORS_HELD:
                break
    except (MalformedError, LimitError) as error:
        if len(errors) < sum(map(len, held)):
            raise
        stop = error
    if cause := unknown_notation(head, errors):
        raise MalformedError(cause)
    if len(errors) >= _MOST_ERRORS_HELD and all(NO_DEAL in error for error in errors):
        raise MalformedError(f"there are no deals in its first {_MOST_ERRORS_HELD:,} items")
    yield from held
    if stop:
        raise stop
    yield from parts


def _with_head(blocks: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Enough of the text to tell its structure by, and all of it."""
    head = next(blocks)
    while LONGEST_LINE < len(head) < SAMPLE_ROWS * LONGEST_LINE and 0 < head.count("\n") < SAMPLE_ROWS:
        if (block := next(blocks, None)) is None:
            break
        head += block
    return head, chain([head], blocks)


def _entries(head: str, blocks: Iterator[str], reading: Reading) -> Iterator[Entry]:
    if is_document(head):
        records = Records(reading)
        if has_value_a_line(head):
            yield from records.in_lines(value_lines(head, blocks))
        elif len(values := document_values(blocks)) == 1:
            yield from records.in_value(values[0])
        else:
            yield from records.in_value(values)
        return
    lines = [line[:LONGEST_LINE] for line in head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]]
    if _CARDS_OVER_POINTS.search("\n".join(lines)):
        blocks = (_POINTS.sub("", block) for block in whole_lines(blocks))
    by_deal = find_deal_table(lines, reading.rules)
    by_card = None if by_deal and by_deal.holds_decks(lines, reading.rules) else find_card_table(lines, reading)
    if table := by_card or by_deal:
        yield from table.entries(each_line(blocks), reading)
    else:
        yield from plain_entries(whole_lines(blocks), reading)
