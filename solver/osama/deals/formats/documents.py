"""JSON, JSON Lines and Python literals: parsing them, and then finding the deals in their values."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from more_itertools import peekable, spy

from osama.deals.batches import Batch
from osama.deals.deal import NEARLY_A_DECK, BadDeal
from osama.deals.formats.boards import board_error, names_pile
from osama.deals.formats.headings import DEAL, LIST, SUIT, name_fields, says
from osama.deals.formats.rows import (
    DealFields,
    Detail,
    Field,
    Row,
    best_sources,
    card_in,
    card_row_entries,
    cell_of,
    disagreement,
    equally_best,
    find_card_columns,
    independent,
    numbered_sources,
)
from osama.deals.formats.text.lines import read_line
from osama.deals.formats.text.passed_over import PassedOver
from osama.deals.formats.text.printed import cards_in, lines_with_decks
from osama.deals.numbered import is_numbered
from osama.deals.reading import SAMPLE_ROWS, Listed, Reading, Where, as_place, parts_of
from osama.deals.sources import LONGEST_LINE, each_line
from osama.errors import NOWHERE, ErrorKind, LimitError, MalformedError, Place
from osama.game.cards import DECK, Card, spell

# Parsing the text into values.
#
# A file with a whole value on its first line, and another after it, is streamed a line at a time. Any other
# is one document. Comments, and a code fence with whatever lies outside it, are passed over.

LARGEST_DOCUMENT = 32_000_000
LARGEST_LITERAL = 1_000_000  # Python's parser takes hundreds of bytes for each character
MOST_CONTAINERS = 2_000_000
DEEPEST_NESTING = 20
TOO_DEEP = f"the JSON is nested more than {DEEPEST_NESTING} deep"

_BETWEEN = r"(?:\s*+(?:;|(?:#|//|```).*+|/\*(?s:.*?)\*/))*+\s*+"
_PREAMBLE = re.compile(rf"(?P<prose>(?:[^\[{{\n]{{0,200}}\n){{0,20}}?(?=```))?{_BETWEEN}(?:\w+ *= *(?=\[[\[{{(]|\{{))?")
_GAP = re.compile(_BETWEEN)
# Lists of bare cards, like [3C, TC], ['3C', 'TC'] or NumPy's [[3 10 ..., are plain text.
_OPENING = re.compile(r"""\{\s*(?:["}]|'[^'\n]*'\s*:)|\[\s*["\[{\]]|[\[(]\s*\((?=[^()]*['"])(?:[^(),]*,){2}""")
_MATRIX = re.compile(r"\[\[(?: *[0-9.]+ ){3}")
# A first line that leaves nothing open for the second, and a second that opens a value of its own.
_VALUE_A_LINE = re.compile(r'[\[{(].*[^\s,:\[{(][ \t]*\n\s*[\[{(]|\{".*\n\{".*\}[ \t]*(\n\s*\{|\s*$)')
_PROSE = re.compile(r"\n[A-Za-z][^\[\]{}0-9]{0,500}")
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_LITERAL_PARTS = re.compile(
    r"""(?x) "(?:[^"\\\n]|\\.)*+"? | [bu]?'(?:[^'\\\n]|\\.)*+'? | (?:\#|//).* | /\*(?s:.*?)\*/ | [0-9][\w.+-]*
    | true | false | null | True | False | None | NaN | Infinity | (?P<name> [A-Za-z_]\w* | [=<] )"""
)
_CLOSED = re.compile(r"[\]}]\s*\n(?=[`A-Za-z])")  # what follows is a fence or prose
_LOOKED_AT = 300
_ONLY_IN_PYTHON = ("'", "(", "True", "False", "None")
_decode = json.JSONDecoder().raw_decode


def is_document(head: str) -> bool:
    """Does a file that begins like this hold JSON, or Python's lists and dictionaries?"""
    start = _start(head)
    return bool(_OPENING.match(head, start)) and not _MATRIX.match(head, start)


def is_code(head: str) -> bool:
    """Does what seems a document begin with names outside quotes, as JavaScript's objects and `Card(...)` do?"""
    start = _start(head)
    closed = _CLOSED.search(head, start, start + _LOOKED_AT)
    end = closed.end() if closed else start + _LOOKED_AT
    return any(part["name"] and part.end() < end for part in _LITERAL_PARTS.finditer(head, start, end))


def has_value_a_line(head: str) -> bool:
    return bool(_VALUE_A_LINE.match(head, _start(head)))


def value_lines(head: str, blocks: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """The number and value of each line. A broken line has a MalformedError as its value. `blocks` include `head`."""
    start = _start(head)
    skipped, fences = head.count("\n", 0, start), re.findall(r"(?m)^```.*\n", head[:start])
    in_fence, in_prose, prose = True, False, PassedOver()
    prose.add(1, head[:start])
    for number, line in enumerate(each_line(blocks), 1):
        if number <= skipped:
            continue
        try:
            value, end = _decode(line)
            if end + 1 == len(line):
                yield number, value
                continue
        except (ValueError, RecursionError):
            pass
        if line.startswith("```"):
            in_fence = not in_fence
            in_prose = bool(fences) and not (in_fence and line == fences[0])
        elif in_prose:
            prose.add(number, line)
        elif not _GAP.fullmatch(line):
            try:
                yield from ((number, value) for value in _values(line.removesuffix("\n")))
            except MalformedError as error:
                yield number, error
    yield from prose.decks()


def document_values(blocks: Iterable[str]) -> list[Any]:
    """The values in one document: usually just one."""
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > LARGEST_DOCUMENT:
            raise LimitError(f"a JSON document may have {LARGEST_DOCUMENT:,} characters; use JSON Lines for more")
    text = "".join(parts)
    if _containers(text) > MOST_CONTAINERS and _containers(_STRING.sub("", text)) > MOST_CONTAINERS:
        raise LimitError(f"a JSON document may have {MOST_CONTAINERS:,} lists and objects; use JSON Lines for more")
    prose = PassedOver()
    if "```" in text[: _start(text)]:
        text = "".join(_fenced(text, prose))
    return [*_values(text), *(error.at(Place(line=number)) for number, error in prose.decks())]


def _fenced(text: str, prose: PassedOver) -> Iterator[str]:
    """The text with all but the documents in its code fences left blank."""
    number = 1
    for place, piece in enumerate(re.split(r"(?m)^```.*", text)):
        if place % 2 and is_document(piece):
            yield piece
        else:
            prose.add(number, piece)
            yield "\n" * piece.count("\n")
        number += piece.count("\n")


def _start(text: str) -> int:
    return match.end() if (match := _PREAMBLE.match(text)) else 0


def _containers(text: str) -> int:
    return text.count("[") + text.count("{")


def _values(text: str) -> list[Any]:
    try:
        return _json_values(text)
    except json.JSONDecodeError as error:
        if (literal := _literal(text)) is not None:
            return literal
        if len(text) > LARGEST_LITERAL and text.startswith(_ONLY_IN_PYTHON, error.pos):
            raise LimitError(f"a Python literal may have {LARGEST_LITERAL:,} characters; save it as JSON") from None
        place = Place(line=error.lineno if "\n" in text else None, column=error.colno)
        raise MalformedError(f"broken JSON at {place}: {_json_fault(text, error)}", place=place) from None


def _json_fault(text: str, error: json.JSONDecodeError) -> str:
    """Some of Python's own messages stop short, since it means to add the place."""
    if error.msg.startswith("Unterminated") or error.pos >= len(text.rstrip()):
        return "it ends too soon, and may have been cut off"
    return error.msg.removesuffix(" at")


def _json_values(text: str) -> list[Any]:
    decoder = json.JSONDecoder(parse_int=_integer) if re.search("[0-9]{100}", text) else json.JSONDecoder()
    values, at = [], _start(text)
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = gap.end() if (gap := _GAP.match(text, at)) else at
            if at < len(text) and text[at] not in "[{":
                if _PROSE.fullmatch(text, at - 1):
                    break
                raise json.JSONDecodeError("Extra data", text, at)
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    return values


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits


def _literal(text: str) -> list[Any] | None:
    """The value of a Python literal, in a list, or None if the text is not one."""
    if "'" in text and '"' not in text and "\\" not in text:
        with suppress(json.JSONDecodeError):
            return _json_values(text.replace("'", '"'))  # most are JSON but for their quotes, and that is far quicker
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text[_start(text) :])] if len(text) <= LARGEST_LITERAL else None
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None


# Cards in lists and objects.
#
#     ["3C", "TC", ...]                       [3, 10, ...]
#     [["3", "C"], ["10", "C"], ...]          [{"rank": 3, "suit": "C", "position": 1}, ...]
#     {"rank": [3, ...], "suit": ["C", ...]}  {"card 1": "3C", "card 2": "TC", ...}
#
# All but the first two are turned into `rows`.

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


# Which fields of an object hold its deals.
#
#     {"name": "Monday", "cards": [...], "values": [...]}     a record, which is one deal as a table's row is
#     {"Monday": [...], "Tuesday": [...]}                     a deal in each field, named by its key
#     {"deck1": [...], "deck2": [...]}                        the same, without names
#
# An object is a record if it has a field like `deal`. So is one that has a name or a place in a list, unless it holds
# three different decks. A record's cards are picked by the same rule as a row's.

_MOST_DECKS_IN_A_RECORD = 2


class DealKeys:
    """The keys of an object whose values are meant as deals. Raises MalformedError on a board laid out in piles."""

    def __init__(self, record: dict[str, Any], place: Place) -> None:
        self._record, self._place = record, place
        held = [key for key, value in record.items() if holds_deal(value)]
        self.headed = _headed(record, held)
        """Those like `deal`."""
        self._single = {key for key in {*held, *self.headed} if is_one_deal(record[key])}
        """Those that hold at most one deck."""
        if lists := [key for key in held if says(key, LIST) and key not in self._single]:
            # Beside a list of deals, a field like `deck` is a legend of the cards.
            held, self.headed = [key for key in held if key not in self.headed or key in lists], []
        if self.headed:
            self.all = self.headed + [key for key in held if key not in self.headed and key in self._single]
        else:
            _refuse_board(record, held, place)
            self.all = [] if any(record[key] for key in record if key.lower() == "error") else held

    def choose(self, fields: dict[str, Field]) -> tuple[list[str], list[str]]:
        """Given each key's first deck: the equally good sources of a record's cards, and the keys to read besides."""
        meant = {key for key in fields if fields[key].detail or key in self.headed or key in self._single}
        meant -= self._retold(fields)
        kept = independent({key: field for key, field in fields.items() if key in meant})
        is_numbered = [key[-1].isdigit() for key in self.headed]
        if not (all(is_numbered) or kept.keys().isdisjoint(self.headed)):
            kept = {key: field for key, field in kept.items() if key in self.headed}
        decks = {key: field for key, field in kept.items() if key in self._single}
        if any(is_numbered) or not self._is_record(decks):
            return [], list(kept or fields)
        return equally_best(decks), [key for key in kept or fields if key not in decks]

    def _retold(self, fields: dict[str, Field]) -> set[str]:
        """The keys that only the scan can read and that repeat another's deck, as a list of its pictures does."""
        printed = {key for key in fields if is_printed(self._record[key])}
        spelled = {field.tokens for key, field in fields.items() if key not in printed}
        return {key for key in printed if fields[key].tokens in spelled}

    def _is_record(self, decks: dict[str, Field]) -> bool:
        is_one_thing = self._place != NOWHERE or any(key.lower() in ("name", "id") for key in self._record)
        different = {field.tokens for field in decks.values()}
        return bool(self.headed) or (is_one_thing and len(different) <= _MOST_DECKS_IN_A_RECORD)


def _headed(record: dict[str, Any], held: list[str]) -> list[str]:
    """If none of them holds a deal they still count, to be reported; but not a mere word beside a deal."""
    headed = [key for key in record if says(key, DEAL) and isinstance(record[key], str | list | tuple | dict)]
    return [key for key in headed if key in held] or [key for key in headed if not (held and _is_word(record[key]))]


def _refuse_board(record: dict[str, Any], held: list[str], place: Place) -> None:
    piles = {key: count_cards(value) for key, value in record.items() if names_pile(key) or _is_piles(value)}
    is_a_deck = any(key in held and count >= len(DECK) for key, count in piles.items())
    if _HALF_A_DECK < sum(piles.values()) <= len(DECK) + 2 and not is_a_deck:
        raise board_error(place)


def _is_piles(value: Any) -> bool:
    """Is this a list of several short lists of cards, whatever it is called?"""
    is_lists = isinstance(value, list) and 3 < len(value) < _HALF_A_DECK and all(type(pile) is list for pile in value)
    return is_lists and count_cards(value) > _HALF_A_DECK and any(str in map(type, pile) for pile in value)


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) < _HALF_A_DECK


# The deals in values read from JSON or from Python literals.
#
# A deal is text, a list of cards, or a list with a row for each card. Any other list is searched item by item, and
# an object through the fields that `DealKeys` picks. Records with the same keys are then read as a table's rows are:
# what the first showed holds for the rest.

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
        cards = card_items([value for _, value in head], lines, self._reading)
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
        if (text := card_list(values)) is not None:
            return [(place, text, name)]
        cards = card_items(values[:SAMPLE_ROWS], enumerate(values, 1), self._reading, place, name)
        if cards is not None:
            return cards
        if (text := printed_list(values)) is not None:
            return [(place, text, name)]
        if len(values) > 3 and len(DECK) // 2 < count_cards(values) <= self._reading.size:
            raise board_error(place)
        return self._in_items(enumerate(values, 1), place, depth + 1)

    def _in_items(self, values: Iterable[tuple[int, Any]], in_list: Place | None, depth: int) -> Iterator[Listed]:
        """The deals in numbered lines, or else in the items of the list at `in_list`."""
        size = self._reading.size
        for number, value in values:
            cards, name = value, None
            shape = self._shapes.get(tuple(value)) if type(value) is dict else None
            if shape and not (shape.spares and any(holds_deal(value[key]) for key in shape.spares)):
                cards, name = value[shape.cards], _name_in(value, shape.names) or shape.default_name
            if type(cards) is list:
                cards = card_list(cards)
            if type(cards) is str and (len(cards) >= size or ":" in cards):
                self._in_vain = 0
                yield _where(number, in_list), cards, name
                continue
            is_meant = holds_deal(value) or (type(value) is dict and "error" in value)
            self._in_vain = 0 if is_meant else self._in_vain + 1
            if self._in_vain > _MOST_IN_VAIN:
                raise MalformedError(f"there are no deals in {_MOST_IN_VAIN:,} items in a row", kind=ErrorKind.NO_DEAL)
            yield from self.in_value(value, as_place(_where(number, in_list)), None, depth)

    def _in_object(self, record: dict[str, Any], place: Place, name: str | None, depth: int) -> Iterable[Listed]:
        names = [[*record][place] for place in name_fields([*record])]
        name = _name_in(record, names) or name
        if (cards := card_fields(record, self._reading, place, name)) is not None:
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
            return Field.of(first[1][:LONGEST_DECK])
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
