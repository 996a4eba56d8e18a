"""CSV and the like with a row for each card.

A table is read this way if its headings say so, or if its rows hold more than cards. Otherwise it is
left to `plain`, which reads the same cards faster.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from osama.deals.deal import BadDeal, is_whole
from osama.deals.formats.boards import RECORD_OF_PLAY
from osama.deals.formats.comments import is_comment
from osama.deals.formats.headings import GROUP, PLAY, says
from osama.deals.formats.rows.card_columns import CardColumns, card_in, find_card_columns
from osama.deals.formats.rows.card_rows import card_row_entries
from osama.deals.formats.rows.row import Row
from osama.deals.formats.tables.delimited import cells_of, delimiters_in, table_rows
from osama.deals.formats.text.lines import read_line
from osama.deals.formats.text.passed_over import PassedOver
from osama.deals.numbered import is_numbered
from osama.deals.reading import Listed, Reading
from osama.errors import ErrorKind, MalformedError, Place
from osama.game.cards import DECK, Card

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
