"""Plain text files: a deck a line, wrapped, or a card a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import cast

from osama.deals.boards import refuse_board
from osama.deals.codes import clean_decks
from osama.deals.entries import Entry, Reading
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.rows import Row, read_row
from osama.deals.wrapped import wrapped_decks
from osama.errors import LimitError
from osama.game.cards import TEN, Card
from osama.kernels import Bytes

_ZERO = re.compile(r"(?<!\w)0(?!\w)")


def plain_entries(blocks: Iterable[list[str]], reading: Reading) -> Iterator[Entry]:
    """The deals in blocks of lines."""
    size = len(reading.rules.deck)

    def is_part(item: Row | Bytes) -> bool:
        return isinstance(item, Row) and (len(item.tokens) < size or item.is_title) and not is_numbered(item.text)

    too_long: list[LimitError] = []

    def up_to_the_limit() -> Iterator[list[str]]:
        """Wrapped decks are found by looking ahead, so the error must wait for those that come before it."""
        try:
            yield from blocks
        except LimitError as error:
            too_long.append(error)

    for parts, items in groupby(_rows(up_to_the_limit(), reading), is_part):
        if parts:
            yield from wrapped_decks(cast(Iterator[Row], items), reading)
            continue
        for item in items:
            if not isinstance(item, Row):
                yield item[:, ::-1] if reading.bottom_first else item
            elif item.tokens:
                if "/" in item.text or "|" in item.text:
                    piles = [len(tokens_in(pile)) for pile in re.split(r"[/|]", item.text)]
                    refuse_board(f"line {item.number}", [size for size in piles if size])
                yield reading.deck(f"line {item.number}", item.tokens, item.name)
            else:
                yield from reading.field(f"line {item.number}", item.text.strip(" \t,;"), item.name)
    if too_long:
        raise too_long[0]


def _rows(blocks: Iterable[list[str]], reading: Reading) -> Iterator[Row | Bytes]:
    """Each clean block in one piece, and the lines of the others one by one, less any closing 0."""
    count = 0
    zero_closes = False  # it does once a ten has been written some other way
    for lines in blocks:
        if (decks := clean_decks(lines, reading.rules)) is not None:
            yield decks
        else:
            for number, line in enumerate(lines, count + 1):
                row = read_row(number, line)
                zero_closes = zero_closes or (not row.is_title and _spells_ten(row))
                zeros = [*_ZERO.finditer(row.text)] if zero_closes and row.tokens[-1:] == [Card(TEN)] else []
                if len(zeros) == 1 and not row.text[zeros[0].end() :].strip(" \t,;"):
                    row = row._replace(tokens=row.tokens[:-1])
                yield row
        count += len(lines)


def _spells_ten(row: Row) -> bool:
    """Is a ten written here as anything but a bare 0?"""
    tens = [token for token in row.tokens if isinstance(token, Card) and token.rank == TEN]
    return any(ten.suit for ten in tens) or len(tens) > row.text.count("0") - row.text.count("10")
