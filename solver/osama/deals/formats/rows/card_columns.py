"""The columns of a table that has a row for each card.

    deal,position,rank,suit,points
    1,1,3,C,3

The cards come from the column that says most, with a suit column if they need one. Equally good columns
are the same deck if their headings are words like `card` and `code`, and otherwise each is a deck.
A column that is headed like `deal` groups the rows, or failing that one that changes once a deck.
Those that are headed like `position` order them.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from statistics import fmean, mode
from typing import NamedTuple

from osama.deals.deal import Token
from osama.deals.formats.boards import RECORD_OF_PLAY, board_error
from osama.deals.formats.headings import (
    CARD,
    GROUP,
    IDENTITY,
    NAME,
    PILE,
    PLAY,
    RANK,
    SURE_POSITION,
    position_doubt,
    says,
    words_of,
)
from osama.deals.formats.order import is_sorted
from osama.deals.formats.rows.fields import Detail, Field, equally_best, independent
from osama.deals.notation import SUIT_SPELLINGS, tokens_in, without_colours
from osama.errors import NOWHERE, MalformedError
from osama.game.cards import DECK, JOKER, Card

_LONGEST_CARD = 40
_TIME = re.compile(r"\s*((?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{1,2}:[0-9]{2}:[0-9]{2})(?:[.,]([0-9]+))?\S*\s*")

Column = tuple[str, ...]


class Source(NamedTuple):
    """Where a card is written."""

    heading: str
    column: int
    suit: int | None

    def card(self, cells: Sequence[str]) -> Token:
        """The row's card, or the text that stands in its place."""
        card = card_in(cells[self.column])
        if self.suit is None or not isinstance(card, Card) or card == JOKER:
            return card
        return JOKER if card_in(cells[self.suit]) == JOKER else card_in(f"{card} {_bare(cells[self.suit])}")


class NumberColumn(NamedTuple):
    """A column that may order the cards."""

    heading: str
    doubt: int | None  # as `position_doubt` gives it
    column: int


class CardColumns(NamedTuple):
    decks: list[list[Source]]  # for each deck in a stretch of rows, its equally good sources
    deal: list[int]  # the first names it
    numbers: list[NumberColumn]
    is_headed: bool  # do the headings say that a row is a card?

    @property
    def positions(self) -> list[int]:
        """The columns that are headed like positions, the surest first."""
        headed = sorted((each.doubt, each.heading, each.column) for each in self.numbers if each.doubt is not None)
        return [column for _, _, column in headed]


@lru_cache(maxsize=4096)
def card_in(cell: str) -> Token:
    """The one card in a cell, or else its text."""
    tokens = tokens_in(_bare(cell)) if len(cell) <= _LONGEST_CARD else []
    return tokens[0] if len(tokens) == 1 and isinstance(tokens[0], Card) else cell


def number_in(cell: str) -> float | None:
    """A time is the number that its digits make, which rises as it does."""
    if time := _TIME.fullmatch(cell):
        return float(re.sub(r"[^0-9]", "", time[1]) + "." + (time[2] or "0"))
    match = re.fullmatch(r"\s*[#(\[]?(-?[0-9]{1,15}(?:\.[0-9]*)?)(?:[)\]]|st|nd|rd|th)?\s*", cell)
    return float(match[1]) if match else None


def find_card_columns(headings: Sequence[str], rows: Sequence[Sequence[str]], one_deck: bool) -> CardColumns | None:
    """What the columns of some rows hold, or None if none holds cards. With `one_deck`, a row is just one card.

    Raises MalformedError if they are another game's piles or tricks.
    """
    columns = dict(enumerate(zip(*rows, strict=True)))
    words = list(map(words_of, headings))
    names = [heading.strip() or f"column {column + 1}" for column, heading in enumerate(headings)]
    if not (fields := _card_fields(columns, words)):
        return None

    best = equally_best(fields)
    for meaning in (RANK, CARD) if fields[best[0]].detail < Detail.CARDS else ():
        best = [column for column in best if says(words[column], meaning)] or best
    suits = [column for column, cells in columns.items() if _mostly(map(_is_suit, cells))]
    is_headed = any(says(words[column], CARD) for column in best) and len(set(words)) == len(words)
    groups = [best] if is_headed or one_deck or len(suits) == 1 else _decks_among(fields, best, columns)

    def source(column: int) -> Source:
        suit = min(suits, key=lambda suit: abs(suit - column - 0.1), default=None)  # the nearest, or else the next
        needs_suit = Detail.NUMBERS <= fields[column].detail < Detail.CARDS and len(suits) >= len(groups)
        return Source(names[column], column, suit if needs_suit else None)

    decks = [[source(column) for column in group] for group in groups]
    used = {column for group in groups for column in group}
    rest = {column: cells for column, cells in columns.items() if column not in used}
    deal = _deal_columns(rest, words, [decks[0][0].card(cells) for cells in rows[: len(DECK)]])
    numbers = []
    for column, cells in rest.items():
        doubt, is_varied = position_doubt(words[column]), column not in deal and _is_varied(cells)
        if (
            (is_varied and not says(words[column], IDENTITY))
            if doubt is None
            else (is_varied or _is_sure(doubt, cells))
        ):
            numbers.append(NumberColumn(names[column], doubt, column))
    found = CardColumns(decks, deal, numbers, is_headed)
    if not found.positions:
        _refuse_other_games(rest, words)
    return found


def _refuse_other_games(columns: dict[int, Column], words: list[str]) -> None:
    """Rows that go trick by trick, or pile by pile, are not in dealing order."""
    for column, cells in columns.items():
        runs = [cell for cell, _ in groupby(cells[: len(DECK)])]
        if says(words[column], PLAY) and len(runs) > 1:
            raise MalformedError(RECORD_OF_PLAY)
        if says(words[column], PILE) and 1 < len(runs) == len(set(runs)) < len(DECK) // 2:
            raise board_error(NOWHERE)


def _card_fields(columns: dict[int, Column], words: list[str]) -> dict[int, Field]:
    """The columns that hold cards. Small numbers under `deal` or `position` only look as if they do."""
    fields = {column: Field([*map(card_in, cells)], " ".join(cells)) for column, cells in columns.items()}
    fields = {column: field for column, field in fields.items() if field.detail}

    def is_label(column: int) -> bool:
        deck = fields[column].tokens[: len(DECK)]
        is_dealt = len(set(deck)) >= 10 and not is_sorted(deck) and len(set(map(deck.count, deck))) <= 2
        has_label = says(words[column], GROUP) or position_doubt(words[column]) is not None
        return has_label and not is_dealt and len(set(deck)) < len(DECK) // 2

    return {column: field for column, field in fields.items() if not is_label(column)} or fields


def _decks_among(fields: dict[int, Field], best: list[int], columns: dict[int, Column]) -> list[list[int]]:
    """Each column is a deck, unless it only counts, or spells the cards of an earlier one another way."""
    first: dict[tuple[Token, ...], int] = {}
    return [
        [column]
        for column, field in independent(fields).items()
        if (column in best or not is_sorted(field.tokens))
        and columns[first.setdefault(field.tokens, column)] == columns[column]
    ]


def _deal_columns(columns: dict[int, Column], words: list[str], first_cards: list[Token]) -> list[int]:
    def numbers_the_cards(cells: Column) -> bool:
        return len(set(cells[: len(DECK)])) == len(first_cards) and len(set(map(first_cards.count, first_cards))) <= 2

    headed = [column for column in columns if says(words[column], GROUP) and not numbers_the_cards(columns[column])]
    named = [
        column
        for column, cells in columns.items()
        if says(words[column], NAME) and len(set(cells) - {""}) <= 1 + len(cells) // (len(DECK) // 2)
    ]
    return named + headed or [column for column, cells in columns.items() if _changes_by_deck(cells)]


def _changes_by_deck(cells: Column) -> bool:
    runs = [len(list(run)) for _, run in groupby(cells)]
    return len(runs) == len(set(cells)) > 1 and len(cells) > 1.5 * len(DECK) and mode(runs) - len(DECK) in (0, 2)


def _is_sure(doubt: int, cells: Column) -> bool:
    return doubt <= SURE_POSITION and _mostly(number_in(cell) is not None for cell in cells)


def _is_varied(cells: Column) -> bool:
    """Points, strengths and flags take few values."""
    return 2 * len(set(cells)) > min(len(cells), len(DECK))


def _is_suit(cell: str) -> bool:
    tokens = tokens_in(_bare(cell)) if len(cell) <= _LONGEST_CARD else []
    return len(tokens) == 1 and tokens[0] in SUIT_SPELLINGS


@lru_cache(maxsize=256)
def _bare(cell: str) -> str:
    """`Suit.CLUBS`, as an enumeration prints it, without the name of that or any colours."""
    return re.sub(r"(?i)^(?:rank|suit|card)\.", "", without_colours(cell))


def _mostly(flags: Iterable[bool]) -> bool:
    return fmean(flags) > 0.75
