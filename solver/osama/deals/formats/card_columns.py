"""The columns of a table that has a row for each card.

    deal,position,rank,suit,points
    1,1,3,C,3

The cards come from the column that says most, with a suit column if they need one. Equally good columns
are the same deck if their headings are words like `card` and `code`, and otherwise each is a deck.
A column that is headed like `deal`, or that changes only once a deck, groups the rows. One that is headed
like `position` orders them.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from osama.deals.deal import Token
from osama.deals.formats.fields import NAME_HEADINGS, Field, Says, equally_best, independent
from osama.deals.notation import SUIT_SPELLINGS, tokens_in
from osama.game.cards import DECK, JOKER, Card

SAMPLE_ROWS = 170
"""Enough to show three decks."""

_LONGEST_CARD = 40
_FILLER = r"(?: ?(?:id|no|nr|num|number|name|index|idx|#))?"
_CARD_WORD = r"cards?|code|name|ranks?|face|values?|number|label|short|long|full|symbol|glyph|text|id|image|title"
_CARD_HEADING = re.compile(rf"(?: ?(?:{_CARD_WORD}))+")
_RANK_HEADING = re.compile(r"(?:card ?)?(?:ranks?|face|number)|card")
_DEAL_HEADING = re.compile(rf"(?:deal|deck|game|shuffle|seed|board|trial|run){_FILLER}")
_POSITION_HEADING = re.compile(rf"(?:\w+ ?)?positions?(?: in \w+)?|(?:card |deck |deal )?pos{_FILLER}")
_ORDER_HEADING = re.compile(rf"(?:\w+ )?(?:order|seq|sequence|place|slot|step|turn|draw|index|idx){_FILLER}|#|n|no|i")


class Source(NamedTuple):
    """Where a card is written."""

    heading: str
    column: int
    suit: int | None

    def card(self, cells: Sequence[str]) -> Token:
        """The row's card, or the text that stands in its place."""
        card = card_in(cells[self.column])
        if self.suit is not None and isinstance(card, Card) and card != JOKER:
            return card_in(f"{card} {cells[self.suit]}")
        return card


class CardColumns(NamedTuple):
    decks: list[list[Source]]  # for each deck in a stretch of rows, its equally good sources
    deal: list[int]
    name: int | None
    position: int | None
    order: int | None  # like a position, unless it turns out to number the cards themselves
    others: list[int]  # of numbers, whose meaning we do not know
    is_headed: bool  # do the headings say that a row is a card?


@lru_cache(maxsize=4096)
def card_in(cell: str) -> Token:
    """The one card in a cell, or else its text."""
    tokens = tokens_in(cell) if len(cell) <= _LONGEST_CARD else []
    return tokens[0] if len(tokens) == 1 and isinstance(tokens[0], Card) else cell


def number_in(cell: str) -> int | None:
    match = re.fullmatch(r"\s*#?([0-9]{1,15})(?:\.0*|\))?\s*", cell)
    return int(match[1]) if match else None


def find_card_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> CardColumns | None:
    """What the columns of some rows hold, or None if no column holds cards. Headings may be empty."""
    columns = dict(enumerate(zip(*rows, strict=True)))
    words = [re.sub(r"[\s_.-]+", " ", heading).strip().lower() for heading in headings]

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [column for column in columns if pattern.fullmatch(words[column])]

    numbers = [column for column, cells in columns.items() if _mostly(number_in(cell) is not None for cell in cells)]
    fields = {column: Field([*map(card_in, cells)], " ".join(cells)) for column, cells in columns.items()}
    position = next((column for column in headed(_POSITION_HEADING) if column in numbers), None)
    ids = [column for column in headed(_DEAL_HEADING) if fields[column].says < Says.RANKS]  # or it is the cards
    fields = {column: field for column, field in fields.items() if field.says and column != position}
    fields = {column: field for column, field in fields.items() if column not in ids} or fields
    if not fields:
        return None

    best = equally_best(fields)
    if fields[best[0]].says < Says.CARDS:
        best = [column for column in best if column in headed(_RANK_HEADING)] or best
    is_headed = any(column in headed(_CARD_HEADING) for column in best) and len(set(words)) == len(words)
    groups = [best] if is_headed else _decks_among(independent(fields), columns)
    used = {column for group in groups for column in group}
    suits = [column for column, cells in columns.items() if _mostly(map(_is_suit, cells))]

    def source(column: int) -> Source:
        suit = min(suits, key=lambda suit: abs(suit - column - 0.1), default=None)
        needs_suit = Says.NUMBERS <= fields[column].says < Says.CARDS and len(suits) >= len(groups)
        return Source(headings[column].strip() or f"column {column + 1}", column, suit if needs_suit else None)

    ids = [column for column in ids if column not in used]
    deal = ids + [column for column in columns if column not in {*used, *ids} and _changes_by_deck(columns[column])]
    named = [column for column in columns if words[column] in NAME_HEADINGS and column not in used]
    deal += [column for column in named if column not in deal and len(set(columns[column])) <= 1 + len(rows) // 26]
    places = [column for column in numbers if column not in {*used, *deal} and _may_number_rows(columns[column])]
    return CardColumns(
        decks=[[source(column) for column in group] for group in groups],
        deal=deal,
        name=next((column for column in [*named, *deal] if column in deal), None),
        position=position,
        order=next((column for column in headed(_ORDER_HEADING) if column in places), None),
        others=[column for column in places if "id" not in words[column].split()],
        is_headed=is_headed,
    )


def _decks_among(fields: dict[int, Field], columns: dict[int, tuple[str, ...]]) -> list[list[int]]:
    """Each column is a deck, unless it spells the cards of an earlier one another way."""
    first: dict[tuple[Token, ...], int] = {}
    return [
        [column]
        for column, field in fields.items()
        if columns[first.setdefault(field.tokens, column)] == columns[column]
    ]


def _is_suit(cell: str) -> bool:
    tokens = tokens_in(cell) if len(cell) <= _LONGEST_CARD else []
    return len(tokens) == 1 and tokens[0] in SUIT_SPELLINGS


def _mostly(flags: Iterable[bool]) -> bool:
    return fmean(flags) > 0.75


def _changes_by_deck(cells: Sequence[str]) -> bool:
    runs = [len(list(run)) for _, run in groupby(cells)]
    return len(runs) > 1 and all(abs(run - len(DECK)) < len(DECK) // 4 for run in runs[:-1])


def _may_number_rows(cells: Sequence[str]) -> bool:
    """Points and strengths take few values."""
    return 2 * len(set(cells)) > min(len(cells), len(DECK))
