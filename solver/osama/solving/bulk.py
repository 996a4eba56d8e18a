"""Write the records of a whole batch in one kernel, since Python takes longer over that than the search."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from osama.batch.records import Format, Record, spelled_names
from osama.deals.batches import Batch
from osama.deals.codes import SPELLING
from osama.engine.kernels import Bytes, Ints, inlined, kernel
from osama.game.rules import Move

Specimen = Callable[[Format, Record, bool], str]

_MOVE_NAMES = np.array([list(move.name.encode()) for move in Move], np.uint8)
_FIELDS = {"index": 111111, "deal": "DEAL", "cards_left": 222222, "line": "LINE", "name": "NAME", "detours": 333333}
"""What a specimen has in place of each field that differs from deal to deal."""
_INDEX, _DEAL, _LEFT, _LINE, _OWN, _DETOURS, _END = range(7)
_BLANK = re.compile('(111111)|(DEAL)|(222222)|(LINE)|("?NAME"?)|(333333)')
_LONGEST_FIELDS = 30 + 3 * 54 + 2 * 7 * 18
_SPACE, _COLON, _ZERO = b" :0"


class Found(NamedTuple):
    """For each deal of a batch: its encoded line, the number of steps in that, and its detours if it was graded."""

    lines: Bytes
    lengths: Ints
    detours: Ints


class _Texts(NamedTuple):
    """Pieces of text, one after another."""

    text: Bytes
    starts: Ints

    @classmethod
    def of(cls, pieces: list[str]) -> "_Texts":
        text = np.frombuffer("\0".join([*pieces, ""]).encode(), np.uint8)
        return cls(text, np.concatenate(([0], np.flatnonzero(text == 0) + 1)))


class _Pieces(NamedTuple):
    fixed: _Texts  # of all the templates, one after another
    fields: Ints  # what follows each fixed piece
    own: _Texts  # for each deal: its name, or its whole record
    templates: Ints  # for each deal: its first fixed piece


def bulk_text(
    batch: Batch, found: Found, format: Format, specimen: Specimen, texts: dict[int, str], file: str | None
) -> bytes:
    """The text of a batch's records, of which some rows' `texts` are given.

    The rest are filled into what `specimen` writes for a deal that is winnable or not, so the two cannot drift apart.
    """
    fixed, fields, firsts = _templates(specimen, format, file)
    own = spelled_names(batch.names, format) if batch.names else [""] * len(batch)
    is_named = np.fromiter(map(bool, own), np.int64) if batch.names else 0
    templates = firsts[2 * is_named + (found.lengths == len(batch.rules.deck) // 3)]
    for row, text in texts.items():
        own[row], templates[row] = text, firsts[-1]
    pieces = _Pieces(fixed, fields, _Texts.of(own), templates)
    longest = _LONGEST_FIELDS + np.diff(fixed.starts[firsts]).max()
    room = np.empty(len(batch) * longest + len(pieces.own.text), np.uint8)
    return room[: _write(room, pieces, batch.first, batch.decks, found)].tobytes()


@lru_cache(maxsize=8)
def _templates(specimen: Specimen, format: Format, file: str | None) -> tuple[_Texts, Ints, Ints]:
    """The fixed pieces, the field after each, and where each template begins. The last is for a given text."""
    fixed: list[str] = []
    fields, firsts = [], []
    stand_in, spelled_file = spelled_names(["FILE", file], format)
    for name, winnable in product((None, _FIELDS["name"]), (False, True)):
        firsts.append(len(fixed))
        text = specimen(format, _FIELDS | {"name": name, "file": file and "FILE"}, winnable)
        fixed += [piece.replace(stand_in, spelled_file) for piece in _BLANK.split(text)[:: _END + 1]]
        fields += [*((blank.lastindex or 0) - 1 for blank in _BLANK.finditer(text)), _END]
    return _Texts.of([*fixed, "", ""]), np.array([*fields, _OWN, _END]), np.array([*firsts, len(fixed)])


@kernel
def _write(text: Bytes, pieces: _Pieces, first: int, decks: Bytes, found: Found) -> int:
    at = 0
    for row in range(len(decks)):
        piece, field = pieces.templates[row], _INDEX
        while field != _END:
            at, field, piece = _put(text, at, pieces.fixed, piece), pieces.fields[piece], piece + 1
            if field == _DEAL:
                at = _put_cards(text, at, decks[row])
            elif field == _LINE:
                at = _put_line(text, at, found.lines[row, : found.lengths[row]])
            elif field == _OWN:
                at = _put(text, at, pieces.own, row)
            elif field != _END:
                left = decks.shape[1] - 3 * found.lengths[row]
                at = _put_number(
                    text, at, first + row if field == _INDEX else left if field == _LEFT else found.detours[row]
                )
    return at


@inlined
def _put(text: Bytes, at: int, pieces: _Texts, piece: int) -> int:
    start = pieces.starts[np.uint64(piece)]
    length = pieces.starts[np.uint64(piece + 1)] - 1 - start
    for place in range(length):
        text[np.uint64(at + place)] = pieces.text[np.uint64(start + place)]
    return at + length  # type: ignore[no-any-return]


@inlined
def _put_cards(text: Bytes, at: int, deck: Bytes) -> int:
    for code in deck:
        suit = SPELLING[code, 1]
        text[np.uint64(at)], text[np.uint64(at + 2)] = SPELLING[code, 0], _SPACE
        text[np.uint64(at + 1)] = suit or _SPACE
        at += 2 + (suit > 0)
    return at - 1


@inlined
def _put_line(text: Bytes, at: int, steps: Bytes) -> int:
    for step in steps:
        dealt, move = step >> 2, step & 3
        text[np.uint64(at)] = _ZERO + dealt // 10
        at += dealt >= 10
        text[np.uint64(at)], text[np.uint64(at + 1)] = _ZERO + dealt % 10, _COLON
        for letter in range(3):
            text[np.uint64(at + 2 + letter)] = _MOVE_NAMES[move, letter]
        text[np.uint64(at + 5)] = _SPACE
        at += 6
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
