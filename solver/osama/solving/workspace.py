"""The memory that the rounds of a search share: the path from the start to the present state, and the memo.

The rounds keep their own stack, which is much quicker than calling themselves. depth_first.py explains the words.
"""

from typing import Any, NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable
from osama.engine.kernels import SCATTER, Bytes, Ints, helper, inlined, records, unsigned
from osama.game.rules import Rules
from osama.solving.offers import CardIndex, Offers, new_index

MOST_REMOVALS = 18
ROUND_AGE = 256
"""What each round adds to the age. It is more than any number of removals, so no older entry can pass for new."""

_MEMO_BITS = 12

Frame = Any
"""One state on the path, with these fields:"""
_FRAME = (
    "window",
    "key",  # only where states are tested for safety
    "step",  # the removal being tried from here
    "cards",  # in the full round
    *("front_low", "front_high"),  # in a quick round
    *("rrr", "lrr", "llr", "lll"),  # the offers not yet tried
    *("mask", "further"),  # in the full round: what the offers tried so far have come to
    "twin",  # in the full round
    "slot",  # in the full round: where the memo will hold the state that `step` leads to
)
_ENTRY = (
    "mask",  # the places that the result depends on
    "state",  # under that mask
    "further",  # the most further removals, less the round's age: subtracting it makes earlier rounds' entries expire
)


class Workspace(NamedTuple):
    """The memory of one search, kept between deals."""

    card_index: CardIndex
    safe: SafeTable
    dies_early: bool  # is it worth looking for dead cards long before the end, and for twins?
    path: Any  # a Frame for each depth
    memo: Any  # an entry for each slot
    counters: Ints  # BUDGET and AGE

    @classmethod
    def of(cls, rules: Rules, safe: SafeTable) -> "Workspace":
        # Where Osama is a ten, or there is none, tens are plentiful and a game seldom dies until late.
        dies_early = rules.target != 10
        path, memo = records(MOST_REMOVALS + 2, _FRAME), records(1 << _MEMO_BITS, _ENTRY)
        return cls(new_index(rules), safe, dies_early, path, memo, np.zeros(2, np.int64))


@inlined
def put_aside(frame: Frame, offers: Offers) -> None:
    """Keep a state's untried offers while the search goes below it."""
    frame.rrr, frame.lrr, frame.llr, frame.lll = offers


@inlined
def take_up(frame: Frame) -> Offers:
    """What `put_aside` kept."""
    return frame.rrr, frame.lrr, frame.llr, frame.lll


@inlined
def copy_line(work: Workspace, length: int, line: Bytes) -> None:
    """Write out the steps on the path."""
    for depth in range(length):
        line[depth] = work.path[depth].step


@inlined
def slot_of(word: int) -> int:
    """Where the memo keeps what is known under this word."""
    return unsigned(word * SCATTER) >> unsigned(64 - _MEMO_BITS)  # type: ignore[no-any-return]


@helper
def is_among(key: int, keys: Ints) -> bool:
    found = False
    for other in keys:
        found |= other == key
    return found
