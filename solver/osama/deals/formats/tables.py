"""CSV and the like, turned into `rows`. A table has a row for each deal, or a row for each card."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np

from osama.deals.deal import NEARLY_A_DECK, BadDeal, is_whole
from osama.deals.formats.boards import RECORD_OF_PLAY
from osama.deals.formats.comments import is_comment
from osama.deals.formats.delimited import cells_of, delimiters_in, table_rows, unguarded
from osama.deals.formats.headings import GROUP, PLAY, deal_fields, name_fields, says
from osama.deals.formats.rows import (
    CardColumns,
    Cells,
    DealFields,
    DeckSource,
    Row,
    best_sources,
    card_in,
    card_row_entries,
    find_card_columns,
    numbered_sources,
)
from osama.deals.formats.text.belief import JOKERS_ALONE
from osama.deals.formats.text.lines import read_line
from osama.deals.formats.text.passed_over import PassedOver
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.reading import Listed, Reading, Where
from osama.errors import ErrorKind, MalformedError, Place
from osama.game.cards import DECK, JOKER, Card
from osama.game.rules import Rules

# CSV and TSV with a row for each deal, whose cards are in one column or in a column each.
#
# Headings are believed first: `card 1` to `card 52`, or `deal`. Without any that we know, the first row with
# a whole deck shows the way. The name is in a column headed like `name`, or else in the first.

SAMPLE_LINES = 30


class DealTable(NamedTuple):
    delimiter: str
    fields: DealFields
    name: int | None
    header_line: int  # or 0
    width: int  # of most rows

    def entries(self, lines: Iterable[str], reading: Reading) -> Iterator[Listed]:
        """Raises MalformedError if the table has too few columns of cards."""
        fields, name_column, titles = self.fields, self.name, PassedOver()
        source, header = fields.sources[0], fields.headings
        if 1 < len(source) < len(DECK):
            raise MalformedError(f"the table has {len(source)} columns of cards, and a deck needs {len(DECK)}")
        width = 1 + max(1, *source, name_column or 0)
        for number, cells in table_rows(lines, self.delimiter):
            place: Where = "line", number
            if isinstance(cells, MalformedError):
                yield reading.bad(place, cells)
                continue
            is_usual = len(cells) >= width and number > self.header_line and cells[0][:1].isalnum()
            if cells == header or number == self.header_line or not (is_usual or self._is_deal(number, cells)):
                titles.add(number, " ".join(cells))
                continue
            if len(cells) == 1:  # a deck on a line of its own
                yield place, cells[0], None
                continue
            if not is_usual:
                cells += [""] * (width - len(cells))
            name = "" if name_column is None else unguarded(cells[name_column].strip())
            if len(cells) > self.width and len(source) > 1 and _goes_on(cells, source):
                yield reading.bad(place, "this row has more cards than the table has columns for", name or None)
            else:
                yield fields.entry(place, cells, name or None, reading)
        yield from (reading.bad(("line", number), error) for number, error in titles.decks())

    def share_of_decks(self, lines: Sequence[str], rules: Rules) -> float:
        """What share of the first rows are whole decks?"""
        rows = [cells_of(line, self.delimiter) for line in lines[self.header_line : SAMPLE_LINES] if line.strip()]
        decks = (self.fields.read(self.fields.sources[0], cells)[1] for cells in rows)
        return sum(is_whole(deck, rules) for deck in decks) / max(1, len(rows))

    def _is_deal(self, number: int, cells: Cells) -> bool:
        """Is a row meant as one, and not blank, a comment or a title?"""
        filled = [cell for cell in cells if cell.strip()]
        if not filled or is_comment(cells):
            return False
        if number > self.header_line and len(cells) > 1:
            return True
        line = read_line(" ".join(filled))
        return not line.is_title or is_numbered(line.text)


def find_deal_table(lines: Sequence[str], rules: Rules) -> DealTable | None:
    """The table that begins with these lines, if it has a row for each deal."""
    lines = lines[:SAMPLE_LINES]
    tables = {delimiter: [cells_of(line, delimiter) for line in lines] for delimiter in delimiters_in(lines)}
    for locate in (_numbered_headings, _deal_heading, _deck_cells, _card_cells, _number_cell):
        for number in range(1, len(lines) + 1):
            for delimiter, rows in tables.items():
                cells = rows[number - 1]
                is_row = sum(bool(cell.strip()) for cell in cells) > 1 and not is_comment([lines[number - 1]])
                if is_row and (sources := locate(rows[number - 1 :], rules)):
                    is_header = locate in (_numbered_headings, _deal_heading)
                    header_line = number if is_header else _header_line(rows[: number - 1], sources[0])
                    header = rows[header_line - 1] if header_line else []
                    width = mode(len(cells) for cells in [header, *rows[header_line:]] if len(cells) > 1)
                    return DealTable(
                        delimiter, DealFields(header, sources), _name_column(header, sources), header_line, width
                    )
    return None


def _goes_on(cells: Cells, source: DeckSource) -> bool:
    """Is there a card in the cell after a deck's last?"""
    return any(isinstance(card_in(cell), Card) for cell in cells[max(source) + 1 :][:1])


# Each of these looks for the sources of cards in the first of some rows.


def _numbered_headings(rows: Sequence[Cells], rules: Rules) -> list[DeckSource]:
    """Headings such as `card 1` to `card 52`, in any order."""
    series = numbered_sources(rows[0], NEARLY_A_DECK)
    whole = [source for source in series if len(source) >= len(DECK)]
    is_mistyped_deck = sum(cell.strip().isdecimal() for cell in rows[0]) > len(DECK) // 2 and not whole
    return best_sources(whole or series, rows[1:]) if series and not is_mistyped_deck else []


def _deal_heading(rows: Sequence[Cells], rules: Rules) -> list[DeckSource]:
    """A heading such as `deal` over cards, or beside `error` as in our own records."""
    headings = [cell.strip().lower() for cell in rows[0]]
    headed = []
    for column in deal_fields(rows[0]):
        below = [cells[column] for cells in rows[1:] if len(cells) > max(column, 1)]
        if "error" in headings or any(is_numbered(cell) or len(tokens_in(cell)) > len(DECK) // 2 for cell in below):
            headed.append(column)
    return best_sources([[column] for column in range(len(headings))], rows[1:], headed) if headed else []


def _deck_cells(rows: Sequence[Cells], rules: Rules) -> list[DeckSource]:
    """A whole deck in a cell."""
    cells = {column: cell for column, cell in enumerate(rows[0]) if len(cell) >= len(DECK)}
    is_found = any(cell[0] not in ",;" and is_whole(tokens_in(cell), rules) for cell in cells.values())
    return best_sources([[column] for column in cells], rows[:1]) if is_found else []


def _card_cells(rows: Sequence[Cells], rules: Rules) -> list[DeckSource]:
    """A card in each cell, with something else beside them. Among bare numbers only a heading tells an id."""
    cells, size = rows[0], len(rules.deck)
    if sum(bool(cell.strip()) for cell in cells) <= size or any(cell.lstrip().startswith("#") for cell in cells):
        return []
    tokens = [found[0] if len(found) == 1 else "" for found in map(tokens_in, cells)]
    for start in range(min(len(cells) - size + 1, 3 * size)):
        deck, others = tokens[start : start + size], tokens[:start] + tokens[start + size :]
        beside = [*cells[:start][-1:], *cells[start + size :][:1]]
        suited = any(isinstance(token, Card) and token.suit for token in deck)
        like_cards = (isinstance(token, Card) and (token == JOKER or bool(token.suit) == suited) for token in others)
        if is_whole(deck, rules) and not any(like_cards) and not any(map(JOKERS_ALONE.fullmatch, beside)):
            return [range(start, start + size)]
    return []


def _number_cell(rows: Sequence[Cells], rules: Rules) -> list[DeckSource]:
    """One deal number, unless digits follow it: ms:11,982 is not deal 11."""
    cells = rows[0]
    columns = [column for column, cell in enumerate(cells) if is_numbered(cell) and "#" not in cell]
    return [columns] if len(columns) == 1 and not "".join(cells[columns[0] + 1 :])[:1].isdigit() else []


def _header_line(above: Sequence[Cells], source: DeckSource) -> int:
    """The number of the nearest line above the data that has a word over the cards, or 0."""
    for number, cells in reversed([*enumerate(above, 1)]):
        over = cells[source[0]].strip() if len(cells) > max(*source, 1) else ""
        if over and not is_numbered(over) and read_line(over).is_title:
            return number
    return 0


def _name_column(header: Cells, sources: list[DeckSource]) -> int | None:
    """The column headed `name` or the like, or else the first, unless that holds cards or our own index."""
    if named := name_fields(header):
        return named[0]
    is_our_index = bool(header) and header[0].strip().lower() == "index"
    return None if is_our_index or any(0 in source for source in sources) else 0


# CSV and the like with a row for each card.
#
# A table is read this way if its headings say so, or if its rows hold more than cards. Otherwise it is
# left to `plain`, which reads the same cards faster.

_SHARE_OF_TYPOS = 1 / 8  # of a column of cards. With more rows than this like `7,3C`, the 7 is a column of its own
_NO_CARD = re.compile(r"(?i)[\s:-]*$|\W*(?:total|sum)\b")  # the rule in a Markdown table, or a closing total


class CardTable(NamedTuple):
    delimiter: str
    width: int
    header: list[str]
    columns: CardColumns

    def entries(self, lines: Iterable[str], reading: Reading) -> Iterator[Listed]:
        titles = PassedOver()
        yield from card_row_entries(self._rows(lines, titles), self.columns, reading)
        yield from (reading.bad(("line", number), error) for number, error in titles.decks())

    def is_doubtful(self, is_dump: bool, lines: Sequence[str], reading: Reading) -> bool:
        """May its first lines only happen to line up? So they may if nothing heads them, and they give no deck."""
        is_headed = self.columns.is_headed or any(says(heading, GROUP) for heading in self.header)
        if self.delimiter == " " and (is_dump or not is_headed):  # the words of a log line up, as do a dump's
            return True
        if is_headed or is_dump:
            return not is_headed
        try:
            entries = list(self.entries(lines, reading))
        except MalformedError:
            return True
        kinds = [entry.kind for entry in entries if isinstance(entry, BadDeal)]
        return len(kinds) == len(entries) and kinds[:1] != [ErrorKind.MALFORMED]  # as an error of order would be

    def _rows(self, lines: Iterable[str], titles: PassedOver) -> Iterator[Row]:
        after_break, (_, column, suit) = False, self.columns.decks[0][0]
        is_above_header = bool(self.header)
        for number, cells in table_rows(lines, self.delimiter):
            if isinstance(cells, MalformedError):
                raise cells.at(Place(line=number))
            has_card = max(column, suit or 0) < len(cells) and isinstance(card_in(cells[column]), Card)
            is_above_header = is_above_header and not has_card
            if (
                is_above_header
                or cells == self.header
                or is_comment(cells)
                or not (has_card or self._is_mistyped(cells))
            ):
                titles.add(number, " ".join(cells))
                after_break = True
            else:
                yield Row(number, cells + [""] * (self.width - len(cells)), after_break)
                after_break = False

    def _is_mistyped(self, cells: list[str]) -> bool:
        """Is a row without a card meant to have one, and not a title?"""
        text = " ".join(cells)
        if _NO_CARD.match(text) or (text.strip().isdecimal() and len(cells) < self.width):  # that is a count
            return False
        is_filled = self.delimiter != " " and len(cells) == self.width and sum(map(bool, cells)) > 1
        return is_filled or is_numbered(text) or not read_line(text).is_title


def find_card_table(lines: Sequence[str], reading: Reading) -> CardTable | None:
    """The table that begins with these lines, if it has a row for each card."""
    for delimiter in delimiters_in(lines, len(DECK) // 2, "| "):
        rows = [cells for line in lines if any(cells := cells_of(line, delimiter)) and not is_comment(cells)]
        rows = [cells for cells in rows if not _NO_CARD.match(" ".join(cells))]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width > 1 and 2 * count > len(DECK) and all(len(cells) < width + len(DECK) // 4 for cells in rows):
            header, body = _header_and_body([cells for cells in rows if len(cells) == width])
            columns = find_card_columns(header or [""] * width, body, one_deck=False) if body else None
            if columns and _is_needed(columns, header, body, delimiter, reading):
                _refuse_play(columns, body)
                return CardTable(delimiter, width, header, columns)
            if columns:
                break
    return None


def _refuse_play(columns: CardColumns, body: list[list[str]]) -> None:
    """Lines like `East plays 3D` line up as a table's rows do."""
    if not columns.positions and 2 * sum(any(says(cell, PLAY) for cell in cells) for cells in body) > len(body):
        raise MalformedError(RECORD_OF_PLAY)


def _header_and_body(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The header is the last row before the cards begin, or numbers the columns as a data frame does."""
    kinds = np.array([[_kind(cell) for cell in cells] for cells in rows])
    usual = np.median(kinds, axis=0).round()
    for place, cells in enumerate(rows):
        filled = [cell for cell in cells if cell]
        is_numbering = len(filled) > 1 and filled == [str(number) for number in range(len(filled))]
        if 2 * (kinds[place] == usual)[usual > 0].sum() >= max(1, (usual > 0).sum()) and not is_numbering:
            header = rows[place - 1] if place else []
            return header, [cells for cells in rows[place:] if cells != header]
    return [], []


def _kind(cell: str) -> int:
    """0 for no card, 1 for a bare one, and 2 for one with its suit."""
    return 1 + bool(card.suit) if isinstance(card := card_in(cell), Card) else 0


def _is_needed(
    columns: CardColumns, header: list[str], body: list[list[str]], delimiter: str, reading: Reading
) -> bool:
    """Are these rows really cards of a deck, and would `plain` read them wrongly?"""
    sources = [source for deck in columns.decks for source in deck]
    used = {source.column for source in sources} | {source.suit for source in sources}
    has_more = len(used - {None}) < len(body[0])
    if len(columns.decks) > 1:
        downward = sum(
            is_whole([each.card(cells) for cells in body[: reading.size]], reading.rules) for each in sources
        )
        return 2 * downward > len(sources) and (has_more or not read_line(" ".join(header)).is_title)
    if columns.is_headed or columns.positions or (header and columns.deal):
        return has_more or len(sources) > 1 or reading.rules.jokers  # a joker may have any rank
    misread = sum(len(read_line(delimiter.join(cells)).tokens) != 1 for cells in body)
    return misread > _SHARE_OF_TYPOS * len(body)
