"""A position, about to be dealt to, as the list of features that it has.

Cards are seen as residues modulo ten, shifted so that a triplet is whatever sums to 0; one network
then serves every variant. Multiplying by 3, 7 or 9 maps that game onto itself, so of the four
equivalent positions the network is shown only one.
"""

from itertools import accumulate, product

import numpy as np

from osama.engine.compositions import SafeTable, is_safe
from osama.engine.kernels import Ints, helper
from osama.engine.packed import Packed, count_of, dealt, from_right, has_bit, offers, removed, totals_of
from osama.game.cards import TEN

REACH = 7
"""How many cards at each end the network sees one by one."""
MOST_ACTIVE = 224
SCRATCH = 64

_SIZES = {
    "padding": 1,
    "stock": 55,
    "length": 31,
    "shape": 24 * 18,  # the stock's size with the lineup's length
    "goal": 2,
    "unseen": 10 * 19,
    "in play": 10 * 19,
    "card": 2 * REACH * 10,
    "pair": 3 * 100,  # the two cards that each move would take with the next one
    "outs": (2 * REACH + 9) * 3 * 5,  # for a pair, how many unseen cards complete it
    "triplet": 2 * REACH * REACH + 2 * REACH,  # three cards that could go together once uncovered
    "cascade": 4 * 3 * 12,  # how many unseen cards would set off so many safe removals
}
*_STARTS, FEATURES = accumulate(_SIZES.values(), initial=0)
_, _STOCK, _LENGTH, _SHAPE, _GOAL, _UNSEEN, _IN_PLAY, _CARD, _PAIR, _OUTS, _TRIPLET, _CASCADE = _STARTS

_UNITS = (1, 3, 7, 9)
_BEST_UNIT = np.array(
    [min(_UNITS, key=lambda unit: [unit * card % 10 for card in ends]) for ends in product(range(10), repeat=4)],
    np.int64,
)
_RESIDUE = np.array([[(value + 3 * target) % 10 for value in range(TEN + 1)] for target in range(TEN + 1)], np.int64)
_MOD = np.arange(100, dtype=np.int64) % 10


@helper
def list_features(spot: Packed, target: int, safe: SafeTable, active: Ints, scratch: Ints) -> int:
    """Write the position's features to `active`, padded to a multiple of four, and return their number."""
    length, stock, residue = spot.length, spot.stock, _RESIDUE[target]
    seen = min(length, REACH)
    left, right, unseen, in_play = scratch[:8], scratch[8:16], scratch[16:26], scratch[26:36]
    for place in range(2):
        left[place] = right[place] = 0
    for place in range(seen):
        left[place] = residue[from_right(spot.lineup, length - 1 - place)]
        right[place] = residue[from_right(spot.lineup, place)]
    unit = _BEST_UNIT[1000 * right[0] + 100 * left[0] + 10 * right[1] + left[1]]
    for place in range(seen):
        left[place], right[place] = _MOD[unit * left[place]], _MOD[unit * right[place]]
    for value in range(1, TEN + 1):
        card = _MOD[unit * residue[value]]
        unseen[card] = in_play[card] = count_of(spot, value)
    for place in range(length):
        in_play[_MOD[unit * residue[from_right(spot.lineup, place)]]] += 1

    active[0], active[1] = _STOCK + stock, _LENGTH + min(length, 30)
    active[2], active[3] = _SHAPE + 18 * min(stock, 23) + min(length, 17), _GOAL + (length + stock) % 3
    count = 4
    for card in range(10):
        active[count], active[count + 1] = _UNSEEN + 19 * card + unseen[card], _IN_PLAY + 19 * card + in_play[card]
        count += 2
    for place in range(seen):
        active[count], active[count + 1] = _CARD + 20 * place + left[place], _CARD + 20 * place + 10 + right[place]
        count += 2
    if length >= 2:
        active[count] = _PAIR + 10 * left[0] + left[1]
        active[count + 1] = _PAIR + 100 + 10 * left[0] + right[0]
        active[count + 2] = _PAIR + 200 + 10 * right[0] + right[1]
        count += 3

    stage = 0 if stock <= 8 else 1 if stock <= 16 else 2
    count = _add_outs(active, count, left, right, unseen, length, stage)
    count = _add_triplets(active, count, left, right, length)
    count = _add_cascades(active, count, spot, target, safe, stage)
    while count % 4:
        active[count] = 0
        count += 1
    return count


@helper
def _add_outs(active: Ints, count: int, left: Ints, right: Ints, unseen: Ints, length: int, stage: int) -> int:
    for place in range(min(length, REACH) - 1):
        for side in range(2):
            end = right if side else left
            outs = min(unseen[_MOD[20 - end[place] - end[place + 1]]], 4)
            active[count] = _OUTS + 15 * (2 * place + side) + 5 * stage + outs
            count += 1
    for i in range(3):
        for j in range(min(3, length - 1 - i)):
            outs = min(unseen[_MOD[20 - left[i] - right[j]]], 4)
            active[count] = _OUTS + 15 * (2 * REACH + 3 * i + j) + 5 * stage + outs
            count += 1
    return count


@helper
def _add_triplets(active: Ints, count: int, left: Ints, right: Ints, length: int) -> int:
    seen = min(length, REACH)
    for i in range(seen - 1):
        for j in range(min(seen, length - 2 - i)):
            active[count] = _TRIPLET + 2 * (REACH * i + j)
            count += _MOD[left[i] + left[i + 1] + right[j]] == 0
            active[count] = _TRIPLET + 2 * (REACH * i + j) + 1
            count += _MOD[right[i] + right[i + 1] + left[j]] == 0
    for i in range(seen - 2):
        active[count] = _TRIPLET + 2 * (REACH * REACH + i)
        count += _MOD[left[i] + left[i + 1] + left[i + 2]] == 0
        active[count] = _TRIPLET + 2 * (REACH * REACH + i) + 1
        count += _MOD[right[i] + right[i + 1] + right[i + 2]] == 0
    return count


@helper
def _add_cascades(active: Ints, count: int, spot: Packed, target: int, safe: SafeTable, stage: int) -> int:
    """For runs of at least 1 to 4 removals, the sixteenths of the stock that would set one off."""
    totals = totals_of(target)
    at_least = 0  # a byte for each length of run
    for value in range(1, TEN + 1):
        cards = count_of(spot, value)
        now = dealt(spot, value)
        for run in range(4 if cards else 0):
            legal, move = offers(now, totals), 0
            while legal >> move and not (has_bit(legal, move) and is_safe(safe, removed(now, move).key)):
                move += 1
            if not legal >> move:
                break
            now = removed(now, move)
            at_least += cards << (8 * run)
    for run in range(4):
        share = min(11, (16 * ((at_least >> (8 * run)) & 255) + spot.stock - 1) // spot.stock)
        active[count + run] = _CASCADE + 12 * (3 * run + stage) + share
    return count + 4
