"""Spreadsheets saved as CSV or TSV, with a column for the deal or a column for each card."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from osama.deals.deal import is_whole
from osama.deals.entries import Entry, Reading
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.rows import read_row
from osama.errors import MalformedError
from osama.game.cards import DECK, JOKER, Card
from osama.game.rules import Rules

DEAL_HEADINGS = ("deal", "deck", "cards")
NAME_HEADINGS = ("name", "id", "title", "label")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that begins with one of these, unless an apostrophe comes first."""

_DELIMITERS = "\t;,"
_NUMBERED_HEADING = re.compile(r"(\D*)([0-9]{1,2})\D*")


class Columns(NamedTuple):
    """Where a table keeps its cards and names."""

    delimiter: str
    cards: range
    name: int | None
    header: int  # the number of its line, or 0


def find_columns(lines: Sequence[str], rules: Rules) -> Columns | None:
    """The columns of a table that begins with these lines, or None if they are not a table."""
    for locate in (_numbered_headings, _deck_cell, _card_cells, _number_cell, _deal_heading):
        for number, line in enumerate(lines, 1):
            for delimiter in _DELIMITERS:
                if delimiter not in line or line.startswith(("# ", "//")):
                    continue
                if cards := locate(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), rules):
                    is_header = locate in (_numbered_headings, _deal_heading)
                    header = number if is_header else _header(lines[: number - 1], delimiter, cards)
                    headings = next(csv.reader([lines[header - 1] if header else ""], delimiter=delimiter))
                    return Columns(delimiter, cards, _name_column(headings, cards), header)
    return None


def table_entries(lines: Iterable[str], columns: Columns, reading: Reading) -> Iterator[Entry]:
    """A deal for each row."""
    header = None
    for number, cells in table_rows(lines, columns.delimiter):
        place = f"line {number}"
        if isinstance(cells, MalformedError):
            yield reading.bad(place, cells)
            continue
        if number == columns.header:
            header = cells
        filled = [cell for cell in cells if cell.strip()]
        if cells == header or not filled or filled[0].startswith("# "):
            continue
        if len(filled) == 1 or number < columns.header:  # a title, or a deck on a line of its own
            row = read_row(number, " ".join(filled))
            if row.is_title and not is_numbered(row.text) and (number < columns.header or len(cells) == 1):
                continue
        text = " ".join(cells[columns.cards.start : columns.cards.stop] if len(cells) > 1 else cells)
        name = cells[columns.name].strip() if columns.name is not None and columns.name < len(cells) > 1 else ""
        if name.startswith("'") and name[1:].startswith(FORMULA_STARTS):
            name = name[1:]
        yield from reading.field(place, text, name or None)


def table_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str] | MalformedError]]:
    """The cells of each row, or what is wrong with it, and the number of its first line."""
    rows = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = rows.line_num + 1
        try:
            yield number, next(rows)
        except StopIteration:
            return
        except csv.Error:
            yield number, MalformedError(f"a quotation mark is out of place, so lines up to {rows.line_num} are unread")


def _numbered_headings(cells: list[str], rules: Rules) -> range | None:
    """Headings such as `card 1` to `card 52`."""

    def series(place: int) -> tuple[str, int] | None:
        match = _NUMBERED_HEADING.fullmatch(cells[place])
        return (match[1].strip(), place - int(match[2])) if match else None

    runs = ([*places] for key, places in groupby(range(len(cells)), series) if key)
    return next((range(run[0], run[-1] + 1) for run in runs if len(run) >= len(DECK)), None)


def _deck_cell(cells: list[str], rules: Rules) -> range | None:
    """A whole deck in one cell of several."""
    decks = (place for place, cell in enumerate(cells) if len(cell) >= len(DECK) and is_whole(tokens_in(cell), rules))
    return next((range(place, place + 1) for place in decks if len(cells) > 1), None)


def _card_cells(cells: list[str], rules: Rules) -> range | None:
    """A card in each cell, with something else beside them. Among bare numbers only a heading tells an id."""
    size = len(rules.deck)
    if sum(bool(cell.strip()) for cell in cells) <= size or any(cell.lstrip().startswith("#") for cell in cells):
        return None
    tokens = [found[0] if len(found) == 1 else "" for found in map(tokens_in, cells)]
    for start in range(len(cells) - size + 1):
        deck, others = tokens[start : start + size], tokens[:start] + tokens[start + size :]
        suited = any(isinstance(token, Card) and token.suit for token in deck)
        like_cards = (isinstance(token, Card) and (token == JOKER or bool(token.suit) == suited) for token in others)
        if is_whole(deck, rules) and not any(like_cards):
            return range(start, start + size)
    return None


def _number_cell(cells: list[str], rules: Rules) -> range | None:
    """One deal number in a row of several cells."""
    places = [place for place, cell in enumerate(cells) if is_numbered(cell) and "#" not in cell]
    return range(places[0], places[0] + 1) if len(places) == 1 and len(cells) > 1 else None


def _deal_heading(cells: list[str], rules: Rules) -> range | None:
    """A heading such as `deal`, for tables whose first rows hold no good deck."""
    headings = [cell.strip().lower() for cell in cells]
    places = [place for place, heading in enumerate(headings) if heading in DEAL_HEADINGS]
    return range(places[-1], places[-1] + 1) if places and sum(map(bool, headings)) > 1 else None


def _header(above: Sequence[str], delimiter: str, cards: range) -> int:
    """The line above the data with a word over the cards: one that we know, or else the nearest."""
    words = {}
    for number, line in enumerate(above, 1):
        cells = next(csv.reader([line], delimiter=delimiter))
        over = cells[cards.start].strip().lower() if len(cells) >= max(cards.stop, 2) else ""
        if over and not is_numbered(over) and read_row(number, over).is_title:
            words[number] = over
    return max(words, key=lambda number: (words[number] in DEAL_HEADINGS, number), default=0)


def _name_column(headings: list[str], cards: range) -> int | None:
    """The column headed `name` or the like, or else the first, unless that holds cards or our own index."""
    headings = [heading.strip().lower() for heading in headings]
    for heading in NAME_HEADINGS:
        if heading in headings:
            return headings.index(heading)
    return 0 if cards.start > 0 and headings[:1] != ["index"] else None
