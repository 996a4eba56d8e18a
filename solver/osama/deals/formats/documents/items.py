"""Cards in lists and objects.

    ["3C", "TC", ...]                       [3, 10, ...]
    [["3", "C"], ["10", "C"], ...]          [{"rank": 3, "suit": "C", "position": 1}, ...]
    {"rank": [3, ...], "suit": ["C", ...]}  {"card 1": "3C", "card 2": "TC", ...}

All but the first two are turned into `rows`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from more_itertools import spy

from osama.deals.deal import NEARLY_A_DECK
from osama.deals.formats.documents.values import DEEPEST_NESTING, TOO_DEEP
from osama.deals.formats.headings import SUIT, says
from osama.deals.formats.rows.card_columns import card_in, find_card_columns
from osama.deals.formats.rows.card_rows import card_row_entries
from osama.deals.formats.rows.deal_rows import DealFields, best_sources, numbered_sources
from osama.deals.formats.rows.row import Row, cell_of
from osama.deals.formats.text.lines import read_line
from osama.deals.formats.text.printed import cards_in, lines_with_decks
from osama.deals.numbered import is_numbered
from osama.deals.reading import SAMPLE_ROWS, Listed, Reading
from osama.deals.sources import LONGEST_LINE
from osama.errors import LimitError, Place
from osama.game.cards import DECK, Card, spell

LONGEST_DECK = 2000
"""In characters, however its cards are spelled."""

_LONGEST_CARD = len("Queen of Diamonds")
_MOST_FIELDS = 8  # of a card that is written as a list
_HALF_A_DECK = len(DECK) // 2
_CONTAINERS = (list, tuple, dict)


def card_list(values: Sequence[Any]) -> str | None:
    """The text of a list, if most of its items are meant as single cards."""
    if len(DECK) <= len(values) <= len(DECK) + 2:  # the usual lists, quickly
        try:
            text = " ".join(values)
        except TypeError:
            text = str(values)[1:-1] if {*map(type, values)} <= {int, float} else ":"
        if len(text) < 7 * len(values) and ":" not in text and all(values):
            return text
    if is_printed(values) and (printed := printed_list(values)):
        return printed
    sample = values[:SAMPLE_ROWS]
    return _marked(values[:LONGEST_LINE]) if 2 * sum(map(_is_short, sample)) > len(sample) else None


def printed_list(values: Sequence[Any]) -> str | None:
    """The cards of a list, if the scan finds one in each item, as it does in the name of a picture."""
    if not NEARLY_A_DECK <= len(values) <= len(DECK) + 4 or holds_deal(values[0]):
        return None
    cards = cards_in(str(values))
    return spell(cards) if all(isinstance(card, Card) for card in cards) and len(cards) >= NEARLY_A_DECK else None  # type: ignore[arg-type]


def is_printed(value: Any) -> bool:
    """Is this a list of texts that are neither cards nor deals, though each may have a card printed in it?"""
    if not isinstance(value, list | tuple) or not value:
        return False
    return isinstance(first := value[0], str) and isinstance(card_in(first), str) and not holds_deal(first)


def is_one_deal(value: Any) -> bool:
    """Is this at most one deck, as opposed to a collection of deals?"""
    if isinstance(value, list | tuple):
        return len(value) < 1.5 * len(DECK) and not any(map(holds_deal, value[:3]))
    return isinstance(value, str) and not (is_numbered(value) and any(mark in value for mark in ("-", "..", "\u2013")))


def holds_deal(value: Any, depth: int = 0) -> bool:
    """Is this meant as a deal, or does it hold one, as opposed to notes and numbers?"""
    if depth > DEEPEST_NESTING:
        raise LimitError(TOO_DEEP)
    if isinstance(value, str):
        if len(value) < 4 or is_numbered(value):
            return len(value) >= 4
        line = read_line(value[:LONGEST_DECK])
        return (len(line.tokens) > 3 and not line.is_title) or (
            len(value) > len(DECK) * 2 and bool(lines_with_decks(value))
        )
    if not isinstance(value, _CONTAINERS):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return len(inner) > _HALF_A_DECK or any(holds_deal(each, depth + 1) for each in inner)


def count_cards(value: Any, depth: int = 0) -> int:
    """How many cards a pile or a few piles have. For anything bigger it is only more than a deck."""
    if isinstance(value, str):
        return sum(isinstance(token, Card) for token in read_line(value[:LONGEST_DECK]).tokens) + 99 * (":" in value)
    if isinstance(value, list | tuple) and depth < 3:
        total = 0
        for each in value[:SAMPLE_ROWS]:
            if (total := total + count_cards(each, depth + 1)) > len(DECK) + 2:
                break
        return total
    return int(isinstance(value, int) or (depth > 1 and _has_suit(value)))


def card_items(
    sample: Sequence[Any],
    items: Iterable[tuple[int, Any]],
    reading: Reading,
    in_list: Place | None = None,
    name: str | None = None,
) -> Iterator[Listed] | None:
    """The deals in numbered items, if those in a sample are each one card."""
    objects = [item for item in sample if isinstance(item, dict)]
    lists = [item for item in sample if isinstance(item, list | tuple) and len(item) <= _MOST_FIELDS]
    found = (
        objects if 2 * len(objects) > len(sample) else lists if len(lists) > max(_HALF_A_DECK, len(sample) / 2) else []
    )
    if not found or any(holds_deal(item) and not _has_suit(item) for item in found[:3]):
        return None
    rows = [_cells(item) for item in found]
    keys = list(dict.fromkeys(key for row in rows for key in row))[: len(DECK)]
    headings = keys if objects else [""] * len(keys)
    if not objects and not any(isinstance(card_in(cell), Card) for cell in rows[0].values()):  # a row of headings
        headings, rows, items = [rows[0].get(key, "") for key in keys], rows[1:], islice(items, 1, None)

    def cells(row: dict[str, str]) -> list[str]:
        return [row.get(key, row.get("value", "") if key == "rank" else "") for key in keys]

    columns = find_card_columns(headings, list(map(cells, rows)), one_deck=True) if keys else None
    if columns is None or not (len(found) > _HALF_A_DECK or _has_suit(found[0])):
        return None
    all_rows = (Row(number, cells(_cells(item))) for number, item in items)
    return card_row_entries(all_rows, columns, reading, in_list, name)


def card_fields(record: dict[str, Any], reading: Reading, place: Place, name: str | None) -> Iterator[Listed] | None:
    """The deals in an object that has a field for each card, or a list for each column of a table."""
    cells = [cell_of(value) or "?" for value in record.values()]
    if sources := [source for source in numbered_sources(list(record)) if card_list([cells[at] for at in source])]:
        return iter([DealFields(list(record), best_sources(sources, [cells])).entry(place, cells, name, reading)])
    lists = {
        key: [*value.values()] if isinstance(value, dict) else value  # a data frame saves a column as an object
        for key, value in record.items()
        if isinstance(value, list | dict) and len(value) > _HALF_A_DECK
    }
    if len(lists) < 2 or len(set(map(len, lists.values()))) > 1 or not all(map(card_list, lists.values())):
        return None
    sample, rows = spy((list(map(cell_of, row)) for row in zip(*lists.values(), strict=True)), SAMPLE_ROWS)
    columns = find_card_columns(list(lists), sample, one_deck=False)
    if columns is None or len(columns.decks) > 1:
        return None
    is_table = columns.deal or columns.positions or columns.decks[0][0].suit is not None
    numbered = (Row(number, cells) for number, cells in enumerate(rows, 1))
    return card_row_entries(numbered, columns, reading, place, name) if is_table else None


def _cells(item: Any, depth: int = 0) -> dict[str, str]:
    """A card's fields as text, with those of any object inside it."""
    fields = item.items() if isinstance(item, dict) else enumerate(item) if isinstance(item, list | tuple) else ()
    cells: dict[str, str] = {}
    for key, value in fields:
        if isinstance(value, dict) and depth < 2:
            cells |= {f"{key} {inner}": text for inner, text in _cells(value, depth + 1).items()}
        else:
            cells[str(key)] = cell_of(value)
    return cells


def _has_suit(item: Any) -> bool:
    return isinstance(item, dict) and any(says(str(key), SUIT) for key in item)


def _is_short(value: Any) -> bool:
    text = "" if isinstance(value, _CONTAINERS) else str(value).strip()
    return 0 < len(text) <= _LONGEST_CARD and not is_numbered(text)


def _marked(values: Sequence[Any]) -> str:
    """A list as text. What is too long for a card is cut short, and what is no text is a question mark."""
    texts = ("" if isinstance(value, _CONTAINERS) else str(value).strip() for value in values)
    return " ".join(text[:_LONGEST_CARD] if text and not is_numbered(text) else "?" for text in texts)
