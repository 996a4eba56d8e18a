"""Write the records of a whole batch in one kernel, since Python takes longer over that than the search."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from osama.batch.records import Format, Record, record_of, spelled_names
from osama.deals.batches import Batch
from osama.deals.codes import SPELLING
from osama.engine.kernels import Bytes, Ints, helper, kernel
from osama.game.rules import Move

_MOVE_NAMES = np.array([list(move.name.encode()) for move in Move], np.uint8)
_BLANKS = {"index": 111111, "deal": "DEAL", "cards_left": 222222, "line": "LINE"}
_BLANK = re.compile('111111|DEAL|222222|LINE|"?NAME"?')
_PARTS = 6  # round the four blanks and a name
_LONGEST_FIELDS = 20 + 3 * 54 + 2 + 7 * 18
_SPACE, _COLON, _ZERO = b" :0"


class _Texts(NamedTuple):
    """Pieces of text, one after another."""

    text: Bytes
    starts: Ints

    @classmethod
    def of(cls, pieces: list[str]) -> "_Texts":
        text = np.frombuffer("\0".join([*pieces, ""]).encode(), np.uint8)
        return cls(text, np.concatenate(([0], np.flatnonzero(text == 0) + 1)))


def bulk_text(batch: Batch, lines: Bytes, lengths: Ints, format: Format, written: Callable[[Record], str]) -> bytes:
    """The text that `written` would give for each deal's record.

    The fixed parts are cut from what it writes for specimens, so the two ways cannot drift apart.
    """
    fixed = []
    for name in ({}, {"name": "NAME"}):
        for winnable in (False, True):
            parts = _BLANK.split(written(_BLANKS | {"winnable": winnable} | name))
            fixed += parts + [""] * (_PARTS - len(parts))
    own = spelled_names(batch.names, format) if batch.names else [""] * len(batch)
    for row in batch.errors:
        own[row] = written(record_of(batch.first + row, batch.deal(row), {}))
    texts = _Texts.of(fixed), _Texts.of(own)
    text = np.empty(len(batch) * (_LONGEST_FIELDS + sum(map(len, fixed[-_PARTS:]))) + len(texts[1].text), np.uint8)
    return text[: _write(text, *texts, batch.first, batch.decks, lines, lengths)].tobytes()


@kernel
def _write(text: Bytes, fixed: _Texts, own: _Texts, first: int, decks: Bytes, lines: Bytes, lengths: Ints) -> int:
    """`own` has each deal's name if any, or the whole record of a deal that was not read."""
    at, size = 0, decks.shape[1]
    for row in range(len(decks)):
        if decks[row, 0] == 0:
            at = _put(text, at, own, row)
            continue
        is_named, is_won = own.starts[row + 1] - own.starts[row] > 1, lengths[row] == size // 3
        part = _PARTS * (2 * is_named + is_won)
        at = _put_number(text, _put(text, at, fixed, part), first + row)
        at = _put_cards(text, _put(text, at, fixed, part + 1), decks[row])
        at = _put_number(text, _put(text, at, fixed, part + 2), size - 3 * lengths[row])
        at = _put_line(text, _put(text, at, fixed, part + 3), lines[row, : lengths[row]])
        at = _put(text, _put(text, _put(text, at, fixed, part + 4), own, row), fixed, part + 5)
    return at


@helper
def _put(text: Bytes, at: int, pieces: _Texts, piece: int) -> int:
    start = pieces.starts[piece]
    length = pieces.starts[piece + 1] - 1 - start
    for place in range(length):
        text[np.uint64(at + place)] = pieces.text[np.uint64(start + place)]
    return at + length  # type: ignore[no-any-return]


@helper
def _put_cards(text: Bytes, at: int, deck: Bytes) -> int:
    for code in deck:
        rank, suit = SPELLING[code, 0], SPELLING[code, 1]
        text[np.uint64(at)], text[np.uint64(at + 1)] = rank, suit
        at += 3 if suit else 2
        text[np.uint64(at - 1)] = _SPACE
    return at - 1


@helper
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


@helper
def _put_number(text: Bytes, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    return end
