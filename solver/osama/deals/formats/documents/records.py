"""The deals in values read from JSON or from Python literals.

A deal is text, a list of cards, or a list with a row for each card. Any other list is searched item by item, and
an object through the fields that `objects` picks. Records with the same keys are then read as a table's rows are:
what the first showed holds for the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from more_itertools import peekable, spy

from osama.deals.batches import Batch
from osama.deals.deal import BadDeal
from osama.deals.formats.boards import board_error
from osama.deals.formats.documents import items
from osama.deals.formats.documents.objects import DealKeys
from osama.deals.formats.documents.values import DEEPEST_NESTING, TOO_DEEP
from osama.deals.formats.headings import DEAL, LIST, name_fields, says
from osama.deals.formats.rows.fields import Detail, Field, disagreement
from osama.deals.reading import SAMPLE_ROWS, Listed, Reading, Where, as_place, parts_of
from osama.errors import NOWHERE, ErrorKind, LimitError, MalformedError, Place
from osama.game.cards import DECK

_MOST_IN_VAIN = 1000
_MOST_SHAPES = 100


class _Shape(NamedTuple):
    """Where records with the same keys have their cards and names, as a table's rows would."""

    cards: str
    names: list[str]
    default_name: str | None
    spares: list[str]  # other fields, which must not turn out to hold decks


class Records:
    """A search through the values of one file."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._shapes: dict[tuple[str, ...], _Shape] = {}
        self._in_vain = 0

    def in_lines(self, lines: Iterable[tuple[int, Any]]) -> Iterator[Listed]:
        """The deals in numbered values, each of which is a deal or holds some, or else each a card."""
        head, lines = spy(lines, SAMPLE_ROWS)
        cards = items.card_items([value for _, value in head], lines, self._reading)
        return self._in_items(lines, None, 0) if cards is None else cards

    def in_value(self, value: Any, place: Place = NOWHERE, name: str | None = None, depth: int = 0) -> Iterator[Listed]:
        """The deals in one value."""
        if depth > DEEPEST_NESTING:
            raise LimitError(TOO_DEEP)
        if isinstance(value, MalformedError):
            yield self._reading.bad(place, value)
        elif isinstance(value, str):
            yield place, value, name
        elif isinstance(value, list | tuple) and value:
            yield from self._in_list(value, place, name, depth)
        elif isinstance(value, dict):
            yield from self._in_object({str(key): item for key, item in value.items()}, place, name, depth)
        elif place != NOWHERE:
            yield self._reading.no_deal(place, name)

    def _in_list(self, values: Sequence[Any], place: Place, name: str | None, depth: int) -> Iterable[Listed]:
        if (text := items.card_list(values)) is not None:
            return [(place, text, name)]
        cards = items.card_items(values[:SAMPLE_ROWS], enumerate(values, 1), self._reading, place, name)
        if cards is not None:
            return cards
        if (text := items.printed_list(values)) is not None:
            return [(place, text, name)]
        if len(values) > 3 and len(DECK) // 2 < items.count_cards(values) <= self._reading.size:
            raise board_error(place)
        return self._in_items(enumerate(values, 1), place, depth + 1)

    def _in_items(self, values: Iterable[tuple[int, Any]], in_list: Place | None, depth: int) -> Iterator[Listed]:
        """The deals in numbered lines, or else in the items of the list at `in_list`."""
        size = self._reading.size
        for number, value in values:
            cards, name = value, None
            shape = self._shapes.get(tuple(value)) if type(value) is dict else None
            if shape and not (shape.spares and any(items.holds_deal(value[key]) for key in shape.spares)):
                cards, name = value[shape.cards], _name_in(value, shape.names) or shape.default_name
            if type(cards) is list:
                cards = items.card_list(cards)
            if type(cards) is str and (len(cards) >= size or ":" in cards):
                self._in_vain = 0
                yield _where(number, in_list), cards, name
                continue
            is_meant = items.holds_deal(value) or (type(value) is dict and "error" in value)
            self._in_vain = 0 if is_meant else self._in_vain + 1
            if self._in_vain > _MOST_IN_VAIN:
                raise MalformedError(f"there are no deals in {_MOST_IN_VAIN:,} items in a row", kind=ErrorKind.NO_DEAL)
            yield from self.in_value(value, as_place(_where(number, in_list)), None, depth)

    def _in_object(self, record: dict[str, Any], place: Place, name: str | None, depth: int) -> Iterable[Listed]:
        names = [[*record][place] for place in name_fields([*record])]
        name = _name_in(record, names) or name
        if (cards := items.card_fields(record, self._reading, place, name)) is not None:
            return cards
        keys = DealKeys(record, place)
        if not keys.all:
            return [] if place == NOWHERE else [self._reading.no_deal(place, name)]

        def called(key: str) -> str | None:
            return name if keys.headed else None if says(key, LIST) else name or key

        found = {key: peekable(self.in_value(record[key], place, called(key), depth + 1)) for key in keys.all}
        fields = {key: self._field(entries.peek(None)) for key, entries in found.items()}
        sources, others = keys.choose(fields)
        if sources and (conflict := disagreement([(key, fields[key].tokens) for key in sources])):
            return [self._reading.bad(place, conflict, name)]
        if len(sources) == 1 and not others and (keys.headed or fields[sources[0]].detail == Detail.CARDS):
            self._learn(record, keys, sources[0], names)
        return chain.from_iterable(found[key] for key in record if key in sources[:1] or key in others)

    def _learn(self, record: dict[str, Any], keys: DealKeys, cards: str, names: list[str]) -> None:
        """Remember a record's shape, unless another of its fields may be a deal in the next."""
        rivals = (key for key in record if key != cards and says(key, DEAL))
        if len(self._shapes) < _MOST_SHAPES and all(type(record[key]) is int for key in rivals):
            spares = [] if keys.headed else [key for key in record if key not in keys.all and key not in names]
            default_name = None if keys.headed or says(cards, LIST) else cards
            self._shapes[tuple(record)] = _Shape(cards, names, default_name, spares)

    def _field(self, first: Listed | None) -> Field:
        """What a field holds, judged by its first deal."""
        if first is None or isinstance(first, BadDeal):
            return Field((), "", Detail.CARDS if first and first.kind != ErrorKind.NO_DEAL else Detail.NOTHING)
        if isinstance(first, tuple) and ":" not in first[1]:
            return Field.of(first[1][: items.LONGEST_DECK])
        batch = next(parts_of([first], self._reading)).part(0, 1).load()
        deal = batch.deal(0)
        if isinstance(deal, BadDeal):
            return Field((), "", Detail.CARDS)
        was_turned = self._reading.bottom_first and isinstance(first, Batch)
        return Field(deal.cards[::-1] if was_turned else deal.cards, str(deal))


def _where(number: int, in_list: Place | None) -> Where:
    if in_list is None:
        return "line", number
    if in_list == NOWHERE:
        return "item", number
    return in_list._replace(items=(*in_list.items, number))


def _name_in(record: dict[str, Any], keys: list[str]) -> str | None:
    for key in keys:
        if isinstance(name := record[key], (str, int, float)):
            return str(name) or None
    return None
