"""Rows and fields: the one model that tables, sheets and records are read by. A row is either a deal or a card."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from statistics import fmean, mode
from typing import Any, NamedTuple, TypeVar

import numpy as np
from more_itertools import chunked, mark_ends, spy

from osama.deals.codes import encode
from osama.deals.deal import SHARE_OF_NAMED_RANKS, Token
from osama.deals.formats import wrapped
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
from osama.deals.formats.order import Numbering, dealing_order, is_sorted
from osama.deals.formats.text.printed import cards_in
from osama.deals.notation import SUIT_SPELLINGS, tokens_in, without_colours
from osama.deals.reading import Listed, Reading, Where
from osama.errors import NOWHERE, MalformedError, Place
from osama.game.cards import DECK, JOKER, Card
from osama.game.words import quoted

# A row of cells, with one for each heading.

Cells = Sequence[str]


class Row(NamedTuple):
    number: int  # of its line, or its place in a list
    cells: Cells  # one for each heading
    after_break: bool = False  # does a blank line or a title come before it?


def cell_of(value: Any) -> str:
    """A value from a document as a cell. What is empty or holds other values is a blank."""
    return "" if value is None or isinstance(value, list | tuple | dict) else str(value)


# Which field of a record, or column of a table, holds the cards.
#
# A deck has one source of cards: the field that says most. A full name or code beats a rank, and a rank
# beats a bare number. Other fields never become decks. Equally good sources must agree.

K = TypeVar("K")

_JACK = 11
_FEWEST_RANKS = 7
_NUMBERED_HEADING = re.compile(r"(\D*)([0-9]{1,2})\D*")


class Detail(IntEnum):
    """How much a field tells of its cards."""

    NOTHING = 0
    POINTS = 1  # an ace is 11
    VALUES = 2  # 1 to 10
    NUMBERS = 3  # 1 to 13, which may be ranks or strengths
    RANKS = 4  # A, K, Queen
    CARDS = 5  # TD, Ten of Diamonds


class Field:
    """What one field holds for a deck's worth of cards, or more."""

    def __init__(self, tokens: Sequence[Token], text: str, detail: Detail | None = None) -> None:
        self.tokens = tuple(tokens)
        self.detail = _detail(tokens, text) if detail is None else detail

    @classmethod
    def of(cls, text: str) -> "Field":
        return cls(cards_in(text), text)

    @property
    def is_half_a_deck(self) -> bool:
        return bool(self.detail) and len(self.tokens) > len(DECK) // 2

    def alike_places(self) -> list[tuple[int, ...]]:
        """For each rank or word, the places that have it."""
        places = defaultdict(list)
        for place, token in enumerate(self.tokens):
            places[token.rank if isinstance(token, Card) else token].append(place)
        return list(map(tuple, places.values()))

    def describes(self, other: "Field") -> bool:
        """Does this tell less than the other, and only about the same cards, as their points would?"""
        if self.detail >= other.detail or len(self.tokens) != len(other.tokens):
            return False
        pairs = {(card, token) for card, token in zip(other.tokens, self.tokens, strict=True) if isinstance(card, Card)}
        by_rank = {(card.rank, token) for card, token in pairs}
        return len(by_rank) <= len({rank for rank, _ in by_rank}) + 2  # allow for typos


def independent(fields: Mapping[K, Field]) -> dict[K, Field]:
    """The fields, less those that only describe the cards of another."""
    # A field is alike in the same places as the cards that it describes, which spares comparing every pair.
    groups = {key: field.alike_places() for key, field in fields.items()}
    best_with: dict[tuple[int, ...], Field] = {}
    for key in sorted(fields, key=lambda key: fields[key].detail):
        best_with |= dict.fromkeys(groups[key], fields[key])
    any_cards = any(field.detail for field in fields.values())
    return {
        key: field
        for key, field in fields.items()
        if not any(field.describes(best_with[places]) for places in groups[key])
        and (field.detail or not any_cards or len(field.tokens) < len(DECK))
    }


def equally_best(fields: Mapping[K, Field], preferred: Iterable[K] = ()) -> list[K]:
    """The fields that say most. Of those that do not describe another, any `preferred` ones come first."""
    fields = independent(fields)
    fields = {key: fields[key] for key in preferred if key in fields} or fields
    most = max((field.detail for field in fields.values()), default=0)
    return [key for key, field in fields.items() if field.detail == most]


def disagreement(sources: Sequence[tuple[str, Sequence[Token]]]) -> str | None:
    """A message if some named sources, which are equally good, do not all give the same cards."""
    (one, cards), *others = sources
    other = next((name for name, theirs in others if list(theirs) != list(cards)), None)
    return None if other is None else f"{quoted(one)} and {quoted(other)} give different cards; keep only one of them"


def numbered_series(headings: Iterable[str]) -> list[dict[int, int]]:
    """For each series of headings such as `card 1`, `card 2`, the place of each number, in their order."""
    series = defaultdict(list)
    for place, heading in enumerate(headings):
        if match := _NUMBERED_HEADING.fullmatch(heading):
            series[match[1].strip().lower()].append((int(match[2]), place))
    return [dict(sorted(numbers)) for numbers in series.values()]


def _detail(tokens: Sequence[Token], text: str) -> Detail:
    cards = [token for token in tokens if isinstance(token, Card) and token != JOKER]
    ranks = {card.rank for card in cards}
    if 2 * len(cards) <= len(tokens):
        return Detail.NOTHING
    if 2 * sum(bool(card.suit) for card in cards) > len(cards):
        return Detail.CARDS
    if len(ranks) < min(_FEWEST_RANKS, len(cards) // 2):
        return Detail.NOTHING
    if len(re.findall("[AJQK]", text.upper())) > SHARE_OF_NAMED_RANKS * len(cards):
        return Detail.RANKS
    return Detail.NUMBERS if max(ranks) > _JACK else Detail.POINTS if _JACK in ranks else Detail.VALUES


# Rows that hold a deal each, from a table or from records. Its cards are in one field, or in a field each.

DeckSource = Sequence[int]
"""The fields that hold a deal's cards, in dealing order."""


class DealFields:
    """Where the rows under some headings have their cards."""

    def __init__(self, headings: Cells, sources: Sequence[DeckSource]) -> None:
        """The sources are equally good, so they must agree."""
        self.headings, self.sources = headings, sources
        self._pick, self._is_spread = itemgetter(*sources[0]), len(sources[0]) > 1

    def entry(self, where: Where, cells: Cells, name: str | None, reading: Reading) -> Listed:
        """A row's deal."""
        if len(self.sources) > 1 and (conflict := disagreement([self.read(each, cells) for each in self.sources])):
            return reading.bad(where, conflict, name)
        return where, " ".join(self._pick(cells)) if self._is_spread else self._pick(cells), name

    def read(self, source: DeckSource, cells: Cells) -> tuple[str, list[Token]]:
        """What messages call a source, and the cards that a row has there."""
        heading = self.headings[source[0]].strip() if source[0] < len(self.headings) else ""
        return heading or f"column {source[0] + 1}", cards_in(_text(cells, source))


def best_sources(
    sources: Sequence[DeckSource], rows: Sequence[Cells], preferred: Sequence[int] = ()
) -> list[DeckSource]:
    """The best of some sources, judged on the first of these rows in which most of them have cards."""
    fields = [{at: Field.of(_text(cells, source)) for at, source in enumerate(sources)} for cells in rows]
    found = [{at: field for at, field in row.items() if field.is_half_a_deck} for row in fields]
    fullest = max(found, key=len, default={})
    if not fullest or (preferred and fullest.keys().isdisjoint(preferred)):
        return [sources[preferred[0] if preferred else 0]]
    return [sources[at] for at in equally_best(fullest, preferred)]


def numbered_sources(headings: Cells, fewest: int = len(DECK)) -> list[DeckSource]:
    """Each series of at least so many headings like `card 1` to `card 52`, in the order of their numbers."""
    return [[*places.values()] for places in numbered_series(headings) if len(places) >= fewest]


def _text(cells: Cells, source: DeckSource) -> str:
    return " ".join(cells[column] for column in source if column < len(cells))


# The columns of a table that has a row for each card.
#
#     deal,position,rank,suit,points
#     1,1,3,C,3
#
# The cards come from the column that says most, with a suit column if they need one. Equally good columns
# are the same deck if their headings are words like `card` and `code`, and otherwise each is a deck.
# A column that is headed like `deal` groups the rows, or failing that one that changes once a deck.
# Those that are headed like `position` order them.

_LONGEST_CARD = 40
_TIME = re.compile(r"\s*((?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{1,2}:[0-9]{2}:[0-9]{2})(?:[.,]([0-9]+))?\S*\s*")

Column = tuple[str, ...]


class CardSource(NamedTuple):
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
    decks: list[list[CardSource]]  # for each deck in a stretch of rows, its equally good sources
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
    match = re.fullmatch(r"\s*(?:[A-Za-z]+ )?[#(\[]?(-?[0-9]{1,15}(?:\.[0-9]*)?)(?:[)\]]|st|nd|rd|th)?\s*", cell)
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

    def source(column: int) -> CardSource:
        suit = min(suits, key=lambda suit: abs(suit - column - 0.1), default=None)  # the nearest, or else the next
        needs_suit = Detail.NUMBERS <= fields[column].detail < Detail.CARDS and len(suits) >= len(groups)
        return CardSource(names[column], column, suit if needs_suit else None)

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


# Tables and lists with a row for each card.
#
# Rows with the same deal are one deck, wherever they stand. Without a deal column, a deck ends where a
# position comes round again; and without positions, where `wrapped` says. A position orders a deck's cards.

MOST_ROWS_HELD = 1_000_000
"""While a deal waits for the rest of its rows."""
_ROWS_A_STRETCH, _ROWS_AHEAD = 20_000, 2_000


def card_row_entries(
    rows: Iterable[Row],
    columns: CardColumns,
    reading: Reading,
    in_list: Place | None = None,
    name: str | None = None,
) -> Iterator[Listed]:
    """The deals in some rows. They are lines, or else the items of the list at `in_list`."""
    for group in _by_deal(rows, columns.deal, reading.size) if columns.deal else [rows]:
        for deck, is_clear in _decks(group, columns, reading.size):
            where = _place_of(deck[0].number, deck[-1].number, in_list)
            called = (columns.deal and deck[0].cells[columns.deal[0]].strip()) or name
            if is_clear:
                yield from _entries(deck, columns, reading, where, called)
            else:
                advice = "" if columns.deal else "; add a column headed deal that says which each card belongs to"
                yield from reading.bad_decks(where, wrapped.unclear_error(len(deck), advice), len(deck), called)


def _place_of(first: int, last: int, in_list: Place | None) -> Place:
    if in_list is None:
        return Place(line=first, last_line=last)
    return in_list._replace(items=(*in_list.items, first), last_item=last)


def _by_deal(rows: Iterable[Row], deal: list[int], size: int) -> Iterator[Iterable[Row]]:
    """The rows of each deal, in the order in which the deals begin."""
    waiting: dict[tuple[str, ...], list[Row]] = {}
    held = 0
    for key, run in groupby(_filled_down(rows, deal), lambda row: tuple(row.cells[column].strip() for column in deal)):
        some, all_rows = spy(run, _ROWS_A_STRETCH)
        if len(some) == _ROWS_A_STRETCH and not waiting:  # this is no one deal, so it need not be held
            yield all_rows
            continue
        waiting.setdefault(key, []).extend(some := list(all_rows))
        held += len(some)
        while waiting and (len(waiting[oldest := next(iter(waiting))]) >= size or held > MOST_ROWS_HELD):
            held -= len(waiting[oldest])
            yield waiting.pop(oldest)
    yield from waiting.values()


def _filled_down(rows: Iterable[Row], deal: list[int]) -> Iterator[Row]:
    """A deal may be named only on its first row, as merged cells are saved."""
    above: Sequence[str] = ()
    for row in rows:
        if above and not all(row.cells[column] for column in deal):
            row = row._replace(cells=[cell or (above[at] if at in deal else "") for at, cell in enumerate(row.cells)])
        above = row.cells
        yield row


def _decks(rows: Iterable[Row], columns: CardColumns, size: int) -> Iterator[tuple[list[Row], bool]]:
    """The rows of each deck, and whether it is clear that they are one."""
    held: list[Row] = []
    for _, is_last, stretch in mark_ends(chunked(rows, _ROWS_A_STRETCH)):
        held += stretch
        if is_last and len(held) <= 1.25 * size and (len(held) <= size or columns.deal):
            yield held, True
            return
        done = 0
        for start, stop, kind in _by_position(held, columns, size) or _by_cards(held, columns, size, not is_last):
            if is_last or start < len(held) - _ROWS_AHEAD:
                yield held[start:stop], kind != wrapped.UNCLEAR
                done = stop
        del held[:done]


def _by_position(rows: list[Row], columns: CardColumns, size: int) -> list[list[int]]:
    """Pieces in which no position comes twice, if each is about a deck."""
    if not columns.positions:
        return []
    column = columns.positions[0]
    pieces, seen = [[0, 0, wrapped.WHOLE]], set[str]()
    for row in rows:
        if (position := row.cells[column].strip()) in seen:
            pieces.append([pieces[-1][1], pieces[-1][1], wrapped.WHOLE])
            seen.clear()
        seen.add(position)
        pieces[-1][1] += 1
    lengths = [stop - start for start, stop, _ in pieces]
    return pieces if all(length == size for length in lengths[:-1]) and lengths[-1] <= size else []


def _by_cards(rows: list[Row], columns: CardColumns, size: int, goes_on: bool) -> list[list[int]]:
    codes = np.frombuffer(bytearray(encode(columns.decks[0][0].card(row.cells) for row in rows)), np.uint8)
    breaks_before = wrapped.running_total(np.array([row.after_break for row in rows]))
    never = np.zeros(len(rows), np.bool_)
    cards = wrapped.Rows(codes, np.arange(len(rows) + 1), breaks_before, never, never, size, goes_on)
    return wrapped.cut(cards).tolist()  # type: ignore[no-any-return]


def _entries(
    rows: list[Row], columns: CardColumns, reading: Reading, place: Place, name: str | None
) -> Iterator[Listed]:
    try:
        rows, unordered = _in_order(rows, columns), None
    except MalformedError as error:
        unordered = error
    for sources in columns.decks:
        where = place._replace(column=sources[0].column + 1) if len(columns.decks) > 1 else place
        readings = [(source.heading, [source.card(row.cells) for row in rows]) for source in sources]
        error_here = unordered or disagreement(readings)
        yield reading.bad(where, error_here, name) if error_here else reading.deck(where, readings[0][1], name)


def _in_order(rows: list[Row], columns: CardColumns) -> list[Row]:
    if not columns.numbers:
        return rows
    numberings = [
        Numbering(heading, doubt, [number_in(row.cells[column]) for row in rows])
        for heading, doubt, column in columns.numbers
    ]
    cards = [columns.decks[0][0].card(row.cells) for row in rows]
    return [rows[place] for place in dealing_order(cards, numberings)]
