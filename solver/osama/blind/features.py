"""A position, about to be dealt to, as the list of features that it has. layout.py names them, and explains the words.

Cards are seen as residues, so one network serves every variant. Multiplying every residue by 3, 7 or 9 maps the
game onto itself, so of the four equivalent positions the network is shown only one.
"""

from typing import NamedTuple

import numpy as np

from osama.blind import layout
from osama.blind.layout import LEFT, REACH, RIGHT
from osama.engine.compositions import SafeTable, is_safe
from osama.engine.kernels import Ints, helper, inlined
from osama.engine.packed import Packed, count_of, dealt, from_right, has_bit, offers, removed, totals_of
from osama.game.cards import TEN

MOST_ACTIVE = 224

_NO_MOVE = -1
_UNITS = np.array([1, 3, 7, 9], np.int64)
_FOUR_RESIDUES = np.moveaxis(np.indices((10, 10, 10, 10)), 0, -1)
_BEST_UNIT = _UNITS[np.argmin([unit * _FOUR_RESIDUES % 10 @ (1000, 100, 10, 1) for unit in _UNITS], axis=0)]
"""By the four outermost residues: the multiplier that puts them first in dictionary order."""
_RESIDUE = np.array([[(value + 3 * target) % 10 for value in range(TEN + 1)] for target in range(TEN + 1)], np.int64)
"""By the lowest target and a value. Three cards gain 9 * target, which turns a target into a multiple of ten."""
_LAST_DIGIT = np.arange(100, dtype=np.int64) % 10


class Residues(NamedTuple):
    """A position as the network sees it. This is working memory, which `list_features` fills in."""

    ends: Ints  # by side and place
    unseen: Ints  # counts by residue
    in_play: Ints

    @classmethod
    def blank(cls) -> "Residues":
        return cls(np.zeros((2, REACH), np.int64), np.zeros(10, np.int64), np.zeros(10, np.int64))


@helper
def list_features(position: Packed, target: int, safe: SafeTable, active: Ints, residues: Residues) -> int:
    """Write the position's features to `active`, padded to a multiple of four, and return their number."""
    length, stock_size = position.length, position.stock_size
    stage = 0 if stock_size <= 8 else 1 if stock_size <= 16 else 2
    _fill_in(residues, position, target)
    count = _add_sizes(active, 0, length, stock_size)
    count = _add_cards(active, count, residues, length)
    count = _add_outs(active, count, residues, length, stage)
    count = _add_triplets(active, count, residues.ends, length)
    count = _add_cascades(active, count, position, target, safe, stage)
    while count % 4:
        count = _add(active, count, layout.PADDING)
    return count


@inlined
def _fill_in(residues: Residues, position: Packed, target: int) -> None:
    ends, length, residue = residues.ends, position.length, _RESIDUE[target]
    for place in range(2):
        ends[LEFT, place] = ends[RIGHT, place] = 0  # for a lineup of under two cards
    for place in range(min(length, REACH)):
        ends[LEFT, place] = residue[from_right(position.lineup, length - 1 - place)]
        ends[RIGHT, place] = residue[from_right(position.lineup, place)]

    unit = _BEST_UNIT[ends[RIGHT, 0], ends[LEFT, 0], ends[RIGHT, 1], ends[LEFT, 1]]
    for place in range(min(length, REACH)):
        for side in (LEFT, RIGHT):
            ends[side, place] = _LAST_DIGIT[unit * ends[side, place]]
    for value in range(1, TEN + 1):
        card = _LAST_DIGIT[unit * residue[value]]
        residues.unseen[card] = residues.in_play[card] = count_of(position, value)
    for place in range(length):
        residues.in_play[_LAST_DIGIT[unit * residue[from_right(position.lineup, place)]]] += 1


@inlined
def _add(active: Ints, count: int, feature: int, holds: bool = True) -> int:
    """Add a feature if it holds. It is written either way, which spares the processor a branch to guess."""
    active[count] = feature
    return count + holds


@inlined
def _add_sizes(active: Ints, count: int, length: int, stock_size: int) -> int:
    shape = layout.SHAPE[min(stock_size, layout.SHAPE_STOCK), min(length, layout.SHAPE_LINEUP)]
    count = _add(active, count, layout.STOCK_SIZE[stock_size])
    count = _add(active, count, layout.LINEUP_LENGTH[min(length, layout.LONGEST_LINEUP)])
    count = _add(active, count, shape)
    return _add(active, count, layout.GOAL[(length + stock_size) % 3])


@inlined
def _add_cards(active: Ints, count: int, residues: Residues, length: int) -> int:
    ends = residues.ends
    for card in range(10):
        count = _add(active, count, layout.UNSEEN[card, residues.unseen[card]])
        count = _add(active, count, layout.IN_PLAY[card, residues.in_play[card]])
    for place in range(min(length, REACH)):
        for side in (LEFT, RIGHT):
            count = _add(active, count, layout.CARD[place, side, ends[side, place]])
    if length >= 2:
        count = _add(active, count, layout.PAIR[layout.BOTH_LEFT, ends[LEFT, 0], ends[LEFT, 1]])
        count = _add(active, count, layout.PAIR[layout.ONE_EACH, ends[LEFT, 0], ends[RIGHT, 0]])
        count = _add(active, count, layout.PAIR[layout.BOTH_RIGHT, ends[RIGHT, 0], ends[RIGHT, 1]])
    return count


@inlined
def _add_outs(active: Ints, count: int, residues: Residues, length: int, stage: int) -> int:
    ends = residues.ends
    for place in range(min(length, REACH) - 1):
        for side in (LEFT, RIGHT):
            outs = _outs(residues, ends[side, place], ends[side, place + 1])
            count = _add(active, count, layout.OUTS_AT_END[place, side, stage, outs])
    for left in range(layout.NEAR):
        for right in range(min(layout.NEAR, length - 1 - left)):
            outs = _outs(residues, ends[LEFT, left], ends[RIGHT, right])
            count = _add(active, count, layout.OUTS_ACROSS[left, right, stage, outs])
    return count


@inlined
def _outs(residues: Residues, one: int, other: int) -> int:
    return min(residues.unseen[_LAST_DIGIT[20 - one - other]], layout.MOST_OUTS)


@inlined
def _add_triplets(active: Ints, count: int, ends: Ints, length: int) -> int:
    """Three cards that could go together once they are uncovered."""
    seen = min(length, REACH)
    for place in range(seen - 1):
        for other in range(min(seen, length - 2 - place)):
            for side in (LEFT, RIGHT):
                total = ends[side, place] + ends[side, place + 1] + ends[1 - side, other]
                count = _add(active, count, layout.TRIPLET_ACROSS[place, other, side], _LAST_DIGIT[total] == 0)
    for place in range(seen - 2):
        for side in (LEFT, RIGHT):
            total = ends[side, place] + ends[side, place + 1] + ends[side, place + 2]
            count = _add(active, count, layout.TRIPLET_AT_END[place, side], _LAST_DIGIT[total] == 0)
    return count


@inlined
def _add_cascades(active: Ints, count: int, position: Packed, target: int, safe: SafeTable, stage: int) -> int:
    """How much of the stock would set off at least one safe removal if it came next, at least two, and so on."""
    totals = totals_of(target)
    at_least = 0  # a byte for each of those counts
    for value in range(1, TEN + 1):
        cards, now = count_of(position, value), dealt(position, value)
        for removal in range(layout.LONGEST_CASCADE if cards else 0):
            move = _first_safe_move(now, totals, safe)
            if move == _NO_MOVE:
                break
            now = removed(now, move)
            at_least += cards << (8 * removal)
    for removal in range(layout.LONGEST_CASCADE):
        cards = (at_least >> (8 * removal)) & 255
        sixteenths = (16 * cards + position.stock_size - 1) // position.stock_size  # rounded up
        count = _add(active, count, layout.CASCADE[removal, stage, min(sixteenths, layout.MOST_SIXTEENTHS)])
    return count


@inlined
def _first_safe_move(position: Packed, totals: int, safe: SafeTable) -> int:
    legal, move = offers(position, totals), 0
    while legal >> move:
        if has_bit(legal, move) and is_safe(safe, removed(position, move).key):
            return move
        move += 1
    return _NO_MOVE
