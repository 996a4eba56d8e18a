"""Write the records of a whole batch in one kernel, since Python takes longer over that than the search."""

import re
from collections.abc import Callable

import numpy as np

from osama.batch.records import Record
from osama.deals.batches import Batch
from osama.deals.codes import SPELLING
from osama.game.rules import Move
from osama.kernels import Bytes, Ints, helper, kernel

_MOVE_NAMES = np.array([list(move.name.encode()) for move in Move], np.uint8)
_BLANKS = {"index": 111111, "deal": "DEAL", "cards_left": 222222, "line": "LINE"}
_LONGEST_FIELDS = 20 + 3 * 54 + 2 + 7 * 18
_SPACE, _COLON, _ZERO = b" :0"


def bulk_text(batch: Batch, lines: Bytes, lengths: Ints, written: Callable[[Record], str]) -> bytes:
    """The text that `written` would give for each deal's findings, which must have no name and no error.

    The fixed parts are cut from what it writes for a specimen, so the two ways cannot drift apart.
    """
    blank = re.compile("|".join(map(str, _BLANKS.values())))
    parts = [blank.split(written(_BLANKS | {"winnable": winnable})) for winnable in (False, True)]
    width = max(len(part) for part in parts[0] + parts[1]) + 1
    fixed = np.array([[list(part.encode().ljust(width, b"\0")) for part in five] for five in parts], np.uint8)
    text = np.empty(len(batch) * (_LONGEST_FIELDS + 5 * width), np.uint8)
    return text[: _write(text, fixed, batch.first, batch.decks, lines, lengths)].tobytes()


@kernel
def _write(text: Bytes, fixed: Bytes, first: int, decks: Bytes, lines: Bytes, lengths: Ints) -> int:
    at = 0
    size = decks.shape[1]
    for row in range(len(decks)):
        parts = fixed[int(lengths[row] == size // 3)]
        at = _put_number(text, _put(text, at, parts[0]), first + row)
        at = _put(text, at, parts[1])
        for place in range(size):
            rank, suit = SPELLING[decks[row, place], 0], SPELLING[decks[row, place], 1]
            text[at], text[at + 1] = rank, suit
            at += 3 if suit else 2
            text[at - 1] = _SPACE
        at = _put_number(text, _put(text, at - 1, parts[2]), size - 3 * lengths[row])
        at = _put(text, at, parts[3])
        for step in range(lengths[row]):
            dealt, move = lines[row, step] >> 2, lines[row, step] & 3
            text[at] = _ZERO + dealt // 10
            at += dealt >= 10
            text[at], text[at + 1] = _ZERO + dealt % 10, _COLON
            for letter in range(3):
                text[at + 2 + letter] = _MOVE_NAMES[move, letter]
            text[at + 5] = _SPACE
            at += 6
        at = _put(text, at - (lengths[row] > 0), parts[4])
    return at


@helper
def _put(text: Bytes, at: int, part: Bytes) -> int:
    length = 0
    while part[length]:
        text[at + length] = part[length]
        length += 1
    return at + length


@helper
def _put_number(text: Bytes, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    return end
