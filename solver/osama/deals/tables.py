"""Spreadsheets saved as CSV or TSV, with a column for the deal or a column for each card."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
_COMMENT = re.compile(r"# (?![0-9])|//")
_NUMBERED_HEADING = re.compile(r"(\D*)([0-9]{1,2})\D*")


Rows = Sequence[list[str]]


class Columns(NamedTuple):
    """Where a table keeps its cards and names."""

    delimiter: str
    cards: Sequence[int]  # in dealing order
    name: int | None
    header: int  # the number of its line, or 0


def find_columns(lines: Sequence[str], rules: Rules) -> Columns | None:
    """The columns of a table that begins with these lines, or None if they are not a table.

    Headings are believed first. Without any that we know, the first row with a whole deck shows the way.
    """
    tables = {
        delimiter: [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]
        for delimiter in _DELIMITERS
        if any(delimiter in line for line in lines)
    }
    for locate in (_numbered_headings, _deal_heading, _deck_cell, _card_cells, _number_cell):
        for number, line in enumerate(lines, 1):
            for delimiter, rows in tables.items():
                filled = sum(bool(cell.strip()) for cell in rows[number - 1])
                if filled > 1 and not _COMMENT.match(line) and (cards := locate(rows[number - 1 :], rules)):
                    is_header = locate in (_numbered_headings, _deal_heading)
                    header = number if is_header else _header(rows[: number - 1], cards)
                    return Columns(delimiter, cards, _name_column(rows[header - 1] if header else [], cards), header)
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
        if cells == header or not filled or _COMMENT.match(filled[0]):
            continue
        if len(filled) == 1 or number < columns.header:  # a title, or a deck on a line of its own
            row = read_row(number, " ".join(filled))
            if row.is_title and not is_numbered(row.text) and (number < columns.header or len(cells) == 1):
                continue
        text = " ".join([cells[place] for place in columns.cards if place < len(cells)] if len(cells) > 1 else cells)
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


# Each of these looks for the columns of cards in the first of some rows.


def _numbered_headings(rows: Rows, rules: Rules) -> Sequence[int] | None:
    """Headings such as `card 1` to `card 52`, in any order."""
    series = defaultdict(list)
    for place, cell in enumerate(rows[0]):
        if match := _NUMBERED_HEADING.fullmatch(cell):
            series[match[1].strip().lower()].append((int(match[2]), place))
    numbered = (dict(sorted(columns)) for columns in series.values())
    return next(([*columns.values()] for columns in numbered if len(columns) >= len(DECK)), None)


def _deal_heading(rows: Rows, rules: Rules) -> Sequence[int] | None:
    """A heading such as `deal` over cards, or beside `error` as in our own records."""
    headings = [cell.strip().lower() for cell in rows[0]]
    for place in [headings.index(heading) for heading in DEAL_HEADINGS if heading in headings]:
        below = [cells[place] for cells in rows[1:] if len(cells) > max(place, 1)]
        if "error" in headings or any(is_numbered(cell) or len(tokens_in(cell)) > len(DECK) // 2 for cell in below):
            return [place]
    return None


def _deck_cell(rows: Rows, rules: Rules) -> Sequence[int] | None:
    """A whole deck in just one cell."""
    cells = {place: cell for place, cell in enumerate(rows[0]) if len(cell) >= len(DECK)}
    places = [place for place, cell in cells.items() if cell[0] not in ",;" and is_whole(tokens_in(cell), rules)]
    decks = [cell for cell in cells.values() if not read_row(0, cell).is_title]
    return places if len(places) == len(decks) == 1 else None


def _card_cells(rows: Rows, rules: Rules) -> Sequence[int] | None:
    """A card in each cell, with something else beside them. Among bare numbers only a heading tells an id."""
    cells, size = rows[0], len(rules.deck)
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


def _number_cell(rows: Rows, rules: Rules) -> Sequence[int] | None:
    """One deal number, unless digits follow it: ms:11,982 is not deal 11."""
    cells = rows[0]
    places = [place for place, cell in enumerate(cells) if is_numbered(cell) and "#" not in cell]
    return places if len(places) == 1 and not "".join(cells[places[0] + 1 :])[:1].isdigit() else None


def _header(above: Rows, cards: Sequence[int]) -> int:
    """The number of the nearest line above the data that has a word over the cards, or 0."""
    for number, cells in reversed([*enumerate(above, 1)]):
        over = cells[cards[0]].strip() if len(cells) > max(*cards, 1) else ""
        if over and not is_numbered(over) and read_row(number, over).is_title:
            return number
    return 0


def _name_column(headings: list[str], cards: Sequence[int]) -> int | None:
    """The column headed `name` or the like, or else the first, unless that holds cards or our own index."""
    headings = [heading.strip().lower() for heading in headings]
    for heading in NAME_HEADINGS:
        if heading in headings:
            return headings.index(heading)
    return 0 if 0 not in cards and headings[:1] != ["index"] else None
