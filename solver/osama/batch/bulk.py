"""Write the records of a whole batch in one kernel, since Python takes longer over that than the work itself.

What was found is a *table* of small numbers, with a row for each deal. A *template* is a record with blanks for the
values that differ from deal to deal, and each blank is spelled from that row, by picking a word for each number:

    {"index": INDEX, "won": false, "turned": TURNED, "cycle": "CYCLE"}     with the row  48, 3, 11, 0, 0
    {"index": 7, "won": false, "turned": 48, "cycle": "3 J"}               since 0 picks an empty word

The kernel knows nothing of formats. It gets a template as *pieces*, each a column and a list of words of at most
eight bytes, so that it can copy any word in one go. Fixed text is a piece whose words are all the same.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from osama.batch.records import TITLE_WIDTH, Format, Record, csv_cell, spelled_names, title_of
from osama.deals.batches import Batch
from osama.deals.codes import CARDS
from osama.engine.kernels import Bytes, Ints, inlined, kernel, unsigned

BULK_FORMATS = "jsonl", "csv", "table"

_WORD_BYTES, _WORDS = 8, 256
_INDEX, _OWN_TEXT = -1, -2  # in place of a column: the deal's index, and its name or title or whole record
_LONGEST_INDEX = 20
_ZERO = ord("0")


class Pick(NamedTuple):
    """The word that a deal's number in this column picks."""

    column: int
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Blank:
    """A value that differs from deal to deal. Text must need no escapes, and JSON must hold a quotation mark."""

    parts: tuple[str | Pick, ...]
    kind: Literal["number", "text", "json"] = "text"

    @classmethod
    def number(cls, column: int) -> "Blank":
        return cls((Pick(column, tuple(map(str, range(_WORDS)))),), "number")

    @classmethod
    def listing(cls, columns: Iterable[int], words: Iterable[object]) -> "Blank":
        """Words with spaces between. The first word is for the number 1, since 0 is nothing."""
        first = ("", *map(str, words))
        later = tuple(word and f" {word}" for word in first)
        return cls(tuple(Pick(column, later if place else first) for place, column in enumerate(columns)))

    @classmethod
    def cards(cls, columns: Iterable[int]) -> "Blank":
        return cls.listing(columns, CARDS[1:])

    def reworded(self, change: Callable[[str], str]) -> "Blank":
        def changed(part: str | Pick) -> str | Pick:
            return change(part) if isinstance(part, str) else Pick(part.column, tuple(map(change, part.words)))

        return replace(self, parts=tuple(map(changed, self.parts)))


Cells = list[Any]
"""A row of a table for people, as text and blanks."""


def padded(value: Any, spec: str) -> Any:
    """`format(value, spec)`, which a blank of one word can stand in for."""
    return value.reworded(lambda word: format(word, spec)) if isinstance(value, Blank) else format(value, spec)


class _Pieces(NamedTuple):
    """Of all the templates, one after another."""

    columns: Ints
    first_words: Ints
    starts: Ints  # the first piece of each template, and then the end of the last
    words: Ints  # the bytes of each, the first of them lowest
    lengths: Bytes


class BulkWriter:
    """For some kinds of findings, such as those of a win and of a loss, which have blanks among their values."""

    def __init__(
        self,
        kinds: Sequence[Record],
        format: Format,
        columns: Sequence[str],
        row: Callable[[Record], Cells],
        file: str | None = None,
    ) -> None:
        self._format, self._file = format, file
        own, index = Blank((Pick(_OWN_TEXT),), "number"), Blank((Pick(_INDEX),), "number")
        templates: list[Cells] = [[own]]  # for a record that is given whole; and then two for each kind
        for findings in kinds:
            for name in ({}, {"name": own}):
                record = {"index": index, **findings, **name, **({"file": file} if file else {})}
                if format == "table":
                    templates.append([own, " ", *row(record), "\n"])
                else:
                    templates.append(_as_json(record) if format == "jsonl" else _as_csv(record, columns))
        self._pieces = _in_pieces(templates)

    def text(self, batch: Batch, table: Bytes, kinds: Ints, given: dict[int, str]) -> bytes:
        """The batch's records. Each row has one of the kinds, unless its whole text is `given`."""
        own = self._own_texts(batch)
        is_named = np.fromiter(map(bool, own), np.int64) if batch.names else 0
        templates = 1 + 2 * kinds.astype(np.int64) + is_named
        for row, text in given.items():
            own[row], templates[row] = text, 0
        own_text = np.frombuffer("\0".join([*own, ""]).encode(), np.uint8)
        own_starts = np.concatenate(([0], np.flatnonzero(own_text == 0) + 1))
        longest = _WORD_BYTES * np.diff(self._pieces.starts).max() + _LONGEST_INDEX
        room = np.empty(len(batch) * longest + len(own_text), np.uint8)
        return room[: _write(room, self._pieces, templates, table, own_text, own_starts, batch.first)].tobytes()

    def _own_texts(self, batch: Batch) -> list[str]:
        if self._format != "table":
            return spelled_names(batch.names, self._format) if batch.names else [""] * len(batch)
        indexes = range(batch.first, batch.first + len(batch))
        if not (batch.names or self._file):
            return [str(index).ljust(TITLE_WIDTH) for index in indexes]
        names = batch.names or [None] * len(batch)
        return [
            title_of(index, self._file, name).ljust(TITLE_WIDTH) for index, name in zip(indexes, names, strict=True)
        ]


def _as_json(record: Record) -> Cells:
    parts: Cells = []
    for field, value in record.items():
        parts.append(f"{', ' if parts else '{'}{json.dumps(field)}: ")
        if isinstance(value, Blank):
            parts += ['"', value, '"'] if value.kind == "text" else [value]
        else:
            parts.append(json.dumps(value))
    return [*parts, "}\n"]


def _as_csv(record: Record, columns: Sequence[str]) -> Cells:
    parts: Cells = []
    for value in map(record.get, columns):
        if isinstance(value, Blank) and value.kind == "json":
            parts += ['"', value.reworded(lambda word: word.replace('"', '""')), '"', ","]
        else:
            parts += [value if isinstance(value, Blank) else csv_cell(value), ","]
    return [*parts[:-1], "\n"]


def _in_pieces(templates: Sequence[Cells]) -> _Pieces:
    columns, first_words, starts = list[int](), list[int](), [0]
    places: dict[tuple[bytes, ...], int] = {}  # of each list of words, among them all
    cut = cache(_in_short_words)
    for template in templates:
        for column, words in _picks(template):
            for short in cut(words):
                columns.append(column)
                first_words.append(_WORDS * places.setdefault(short, len(places)))
        starts.append(len(columns))
    words_in_order = np.array([*places], f"S{_WORD_BYTES}").ravel()
    lengths = np.char.str_len(words_in_order).astype(np.uint8)
    return _Pieces(np.array(columns), np.array(first_words), np.array(starts), words_in_order.view("<i8"), lengths)


def _picks(template: Cells) -> Iterator[Pick]:
    fixed = ""
    for part in (part for cell in template for part in (cell.parts if isinstance(cell, Blank) else [cell])):
        if isinstance(part, str):
            fixed += part
            continue
        yield from [Pick(0, (fixed,) * _WORDS), part] if fixed else [part]
        fixed = ""
    if fixed:
        yield Pick(0, (fixed,) * _WORDS)


def _in_short_words(words: tuple[str, ...]) -> list[tuple[bytes, ...]]:
    """The first eight bytes of each word, then the next eight of each, and so on."""
    whole = [word.encode() for word in words] + [b""] * (_WORDS - len(words))
    starts = range(0, max(1, *map(len, whole)), _WORD_BYTES)
    return [tuple(word[start : start + _WORD_BYTES] for word in whole) for start in starts]


@kernel
def _write(text: Bytes, pieces: _Pieces, templates: Ints, table: Bytes, own: Bytes, starts: Ints, first: int) -> int:
    """Fill in a template for each row. Like each `_put` below, it returns where the text now ends."""
    at = 0
    for row in range(len(table)):
        for piece in range(pieces.starts[templates[row]], pieces.starts[templates[row] + 1]):
            column = pieces.columns[unsigned(piece)]
            if column >= 0:
                word = unsigned(pieces.first_words[unsigned(piece)] + table[unsigned(row), unsigned(column)])
                at = _put_word(text, at, pieces.words[word], pieces.lengths[word])
            elif column == _INDEX:
                at = _put_number(text, at, first + row)
            else:
                at = _put_text(text, at, own[starts[row] : starts[row + 1] - 1])
    return at


@inlined
def _put_word(text: Bytes, at: int, word: int, length: int) -> int:
    """All eight bytes are written, and the next word goes over those that were not needed."""
    for place in range(_WORD_BYTES):
        text[unsigned(at + place)] = word >> (8 * place)
    return at + length


@inlined
def _put_text(text: Bytes, at: int, own: Bytes) -> int:
    for place in range(len(own)):
        text[unsigned(at + place)] = own[unsigned(place)]
    return at + len(own)


@inlined
def _put_number(text: Bytes, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    return end
