"""The network's inputs. Each feature is a fact that a position has or lacks, and has one index, which is named here.

    residue   a card's value modulo ten, shifted so that a triplet is whatever sums to 0
    side      LEFT or RIGHT
    place     how many cards lie between a card and its end of the lineup
    outs      the unseen cards that would complete a pair, up to MOST_OUTS
    cascade   a run of safe removals that one more card would set off
    stage     0, 1 or 2, as the stock has up to 8 cards, up to 16, or more

So CARD[1, RIGHT, 7] is the index of "the second card from the right has the residue 7".
"""

import hashlib
from math import prod

import numpy as np

from osama.engine.kernels import Ints

LEFT, RIGHT = range(2)
REACH = 7  # the places at each end that the network sees one by one
NEAR = 3  # the places at each end that it also pairs with those at the other end
MOST_OUTS = 4
LONGEST_LINEUP = 30  # any longer one counts as this long
SHAPE_STOCK, SHAPE_LINEUP = 23, 17  # the largest sizes that SHAPE tells apart
LONGEST_CASCADE = 4
MOST_SIXTEENTHS = 11
BOTH_LEFT, ONE_EACH, BOTH_RIGHT = range(3)

_RESIDUES, _SIDES, _STAGES, _COUNTS = 10, 2, 3, 19
_blocks: dict[str, tuple[int, ...]] = {}


def _block(name: str, *shape: int) -> Ints:
    """The next indexes, as a table of this shape."""
    start = sum(map(prod, _blocks.values()))
    _blocks[name] = shape
    return np.arange(start, start + prod(shape), dtype=np.int64).reshape(shape)


PADDING = int(_block("padding", 1)[0])
"""No fact at all. Its weights are zero."""
STOCK_SIZE = _block("stock size", 55)
LINEUP_LENGTH = _block("lineup length", LONGEST_LINEUP + 1)
SHAPE = _block("stock size, lineup length", SHAPE_STOCK + 1, SHAPE_LINEUP + 1)
GOAL = _block("cards that a win leaves", 2)
UNSEEN = _block("residue, how many are unseen", _RESIDUES, _COUNTS)
IN_PLAY = _block("residue, how many are in play", _RESIDUES, _COUNTS)
CARD = _block("place, side, residue", REACH, _SIDES, _RESIDUES)
PAIR = _block("which two the next card could go with, residue, residue", 3, _RESIDUES, _RESIDUES)
OUTS_AT_END = _block("place of two neighbours, side, stage, outs", REACH, _SIDES, _STAGES, MOST_OUTS + 1)
OUTS_ACROSS = _block("left place, right place, stage, outs", NEAR, NEAR, _STAGES, MOST_OUTS + 1)
TRIPLET_ACROSS = _block("place of two neighbours, place of a third at the other end, side", REACH, REACH, _SIDES)
TRIPLET_AT_END = _block("place of three neighbours, side", REACH, _SIDES)
CASCADE = _block("removals, stage, sixteenths of the stock", LONGEST_CASCADE, _STAGES, MOST_SIXTEENTHS + 1)

FEATURES = sum(map(prod, _blocks.values()))


def layout_hash(*layers: int) -> str:
    """Changes with any feature's name, place or size, or with the sizes of the network's layers."""
    return hashlib.sha256(repr((_blocks, layers)).encode()).hexdigest()[:16]
