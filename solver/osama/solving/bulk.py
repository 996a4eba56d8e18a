"""Write the records of a whole batch in one kernel, since Python takes longer over that than the search.

A *template* is a record with blanks for the values that differ from deal to deal. As text, it is fixed pieces with a
blank after each:

    {"index": INDEX, "deal": "DEAL", "winnable": true, "cards_left": CARDS_LEFT, "line": "LINE"}
"""

import json
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from osama.batch.records import Format, Record, csv_cell, spelled_names
from osama.deals.batches import Batch
from osama.deals.codes import SPELLING
from osama.engine.kernels import Bytes, Ints, inlined, kernel, unsigned
from osama.game.rules import Move
from osama.solving.fields import Asked
from osama.solving.offers import dealt_at, move_at


class Blank(IntEnum):
    """What the kernel writes after a fixed piece."""

    INDEX = 0
    DEAL = 1
    CARDS_LEFT = 2
    LINE = 3
    DETOURS = 4
    OWN_TEXT = 5  # the deal's name; or its whole record, where no template fits
    END = 6


_STEPS = [f"{dealt_at(step)}:{Move(move_at(step)).name} " for step in range(256)]
_STEP_LENGTH = np.array([len(step) for step in _STEPS], np.uint8)
_STEP_ROOM = 8  # so many bytes are copied at once; the next step is written over those that were not needed
_STEP_SPELLING = np.array([list(step.encode().ljust(_STEP_ROOM)) for step in _STEPS], np.uint8)
_LONGEST_BLANKS = 30 + 3 * 54 + 2 * 7 * 18  # the numbers, a deck, and a line twice over
_SPACE, _ZERO = b" 0"


class Found(NamedTuple):
    """For each deal of a batch: its encoded line, the number of steps in that, and its detours if it was graded."""

    lines: Bytes
    lengths: Ints
    detours: Ints

    def part(self, start: int, stop: int) -> "Found":
        return Found(self.lines[start:stop], self.lengths[start:stop], self.detours[start:stop])


class _Texts(NamedTuple):
    """Pieces of text, one after another."""

    text: Bytes
    starts: Ints

    @classmethod
    def of(cls, pieces: list[str]) -> "_Texts":
        text = np.frombuffer("\0".join([*pieces, ""]).encode(), np.uint8)
        return cls(text, np.concatenate(([0], np.flatnonzero(text == 0) + 1)))


class _Templates(NamedTuple):
    """All of a run's templates, one after another."""

    fixed: _Texts
    blanks: Ints  # one after each fixed piece
    firsts: Ints  # the first piece of each template: by whether the deal has a name, and whether it is winnable
    given: int  # the first piece of a template that is just the deal's own text


def bulk_text(
    batch: Batch, found: Found, asked: Asked, format: Format, texts: dict[int, str], file: str | None
) -> bytes:
    """The text of a batch's records, of which some rows' `texts` are given."""
    templates = _templates(asked, format, file)
    own = spelled_names(batch.names, format) if batch.names else [""] * len(batch)
    is_named = np.fromiter(map(bool, own), np.int64) if batch.names else 0
    is_winnable = (found.lengths == len(batch.rules.deck) // 3).astype(np.int64)
    first_pieces = templates.firsts[is_named, is_winnable]
    for row, text in texts.items():
        own[row], first_pieces[row] = text, templates.given
    own_texts = _Texts.of(own)
    longest = _LONGEST_BLANKS + np.diff(templates.fixed.starts[[*templates.firsts.flat, templates.given]]).max()
    room = np.empty(len(batch) * longest + len(own_texts.text), np.uint8)
    return room[: _write(room, templates, first_pieces, own_texts, batch.first, batch.decks, found)].tobytes()


@lru_cache(maxsize=8)
def _templates(asked: Asked, format: Format, file: str | None) -> _Templates:
    fixed: list[str] = []
    blanks: list[Blank] = []
    firsts = np.zeros((2, 2), np.int64)
    for is_named, is_winnable in np.ndindex(2, 2):
        findings = asked.first_pass(Blank.DEAL, bool(is_winnable), Blank.CARDS_LEFT, Blank.LINE, Blank.DETOURS)
        record: Record = {"index": Blank.INDEX, **findings}
        record |= {"name": Blank.OWN_TEXT} if is_named else {}
        record |= {"file": file} if file else {}
        firsts[is_named, is_winnable], piece = len(fixed), ""
        for part in _as_json(record) if format == "jsonl" else _as_csv(record, asked.columns):
            if isinstance(part, Blank):
                fixed.append(piece)
                blanks.append(part)
                piece = ""
            else:
                piece += part
    return _Templates(_Texts.of([*fixed, "", ""]), np.array([*blanks, Blank.OWN_TEXT, Blank.END]), firsts, len(fixed))


def _as_json(record: Record) -> list[str | Blank]:
    parts: list[Any] = []
    for field, value in record.items():
        parts.append(f"{', ' if parts else '{'}{json.dumps(field)}: ")
        if value is Blank.DEAL or value is Blank.LINE:
            parts += ['"', value, '"']
        else:
            parts.append(value if isinstance(value, Blank) else json.dumps(value))
    return [*parts, "}\n", Blank.END]


def _as_csv(record: Record, columns: list[str]) -> list[str | Blank]:
    parts: list[Any] = []
    for value in map(record.get, columns):
        parts += [value if isinstance(value, Blank) else csv_cell(value), ","]
    return [*parts[:-1], "\n", Blank.END]


@kernel
def _write(
    text: Bytes, templates: _Templates, first_pieces: Ints, own: _Texts, first: int, decks: Bytes, found: Found
) -> int:
    """Fill in a template for each deal. Like each `_put` below, it returns where the text now ends."""
    at = 0
    for row in range(len(decks)):
        for piece in range(first_pieces[row], len(templates.blanks)):
            at, blank = _put(text, at, templates.fixed, piece), templates.blanks[piece]
            if blank == Blank.END:
                break
            if blank == Blank.DEAL:
                at = _put_cards(text, at, decks[row])
            elif blank == Blank.LINE:
                at = _put_line(text, at, found.lines[row, : found.lengths[row]])
            elif blank == Blank.OWN_TEXT:
                at = _put(text, at, own, row)
            elif blank == Blank.INDEX:
                at = _put_number(text, at, first + row)
            elif blank == Blank.CARDS_LEFT:
                at = _put_number(text, at, decks.shape[1] - 3 * found.lengths[row])
            else:
                at = _put_number(text, at, found.detours[row])
    return at


@inlined
def _put(text: Bytes, at: int, pieces: _Texts, piece: int) -> int:
    start = pieces.starts[unsigned(piece)]
    length = pieces.starts[unsigned(piece + 1)] - 1 - start
    for place in range(length):
        text[unsigned(at + place)] = pieces.text[unsigned(start + place)]
    return at + length  # type: ignore[no-any-return]


@inlined
def _put_cards(text: Bytes, at: int, deck: Bytes) -> int:
    for code in deck:
        suit = SPELLING[code, 1]
        text[unsigned(at)], text[unsigned(at + 2)] = SPELLING[code, 0], _SPACE
        text[unsigned(at + 1)] = suit or _SPACE
        at += 2 + (suit > 0)
    return at - 1


@inlined
def _put_line(text: Bytes, at: int, steps: Bytes) -> int:
    for step in steps:
        for place in range(_STEP_ROOM):
            text[unsigned(at + place)] = _STEP_SPELLING[step, place]
        at += _STEP_LENGTH[step]
    return at - (len(steps) > 0)


@inlined
def _put_number(text: Bytes, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    return end
