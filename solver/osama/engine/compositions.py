"""Compositions as integer keys, and a table that tells safe from dead in one look-up.

A key is the sum of its cards' weights: 1 for a ten, 32 for an ace, 32 * 5 for a 2, 32 * 25 for a 3, and so on. So
its low five bits count the tens, and the rest counts the other values in base five. The key of A 2 2 T T T is
32 * 11 + 3.

The table has a word for each count of the other values. Bit t of that word says whether those cards are safe
together with t tens.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from osama.engine.kernels import Ints, helper, kernel
from osama.game.cards import TEN, values_of
from osama.game.rules import Rules

SafeTable = NDArray[np.uint32]

_TEN_BITS = 5
_TENS = (1 << _TEN_BITS) - 1
WEIGHT = (0, *(5**place << _TEN_BITS for place in range(TEN - 1)), 1)
WEIGHTS = np.array(WEIGHT, np.int64)  # the same, for kernels


def key_of(values: Iterable[int]) -> int:
    """The key of some cards from one deck. For the cards that a pass leaves, this is its end-state key."""
    return sum(map(WEIGHT.__getitem__, values))


def counts_of(keys: Ints) -> Ints:
    """The composition that each key stands for, one a row."""
    counts = np.zeros((len(keys), TEN + 1), np.int64)
    counts[:, 1:TEN], counts[:, TEN] = keys[:, None] // WEIGHTS[1:TEN] % 5, keys & _TENS
    return counts


def all_compositions(rules: Rules) -> tuple[Ints, NDArray[np.bool_]]:
    """Every composition that is the deck less some triplets, one a row, and whether each is safe."""
    deck, discards = key_of(values_of(rules.deck)), _table(rules, 0)
    words = np.flatnonzero(discards)
    places, tens = np.nonzero(discards[words, None] >> np.arange((deck & _TENS) + 1, dtype=np.uint32) & 1)
    keys = deck - (words[places] << _TEN_BITS | tens)
    return counts_of(keys), (safe_table(rules)[keys >> _TEN_BITS] >> (keys & _TENS) & 1).astype(bool)


@helper
def is_safe(table: SafeTable, key: int) -> bool:
    """Is the composition with this key safe?"""
    return bool((table[key >> _TEN_BITS] >> (key & _TENS)) & 1)


def safe_table(rules: Rules, values: Sequence[int] | None = None) -> SafeTable:
    """The table for all that play can leave of these cards, by default the whole deck.

    Raises IllegalError if one deck lacks them, since their key would lie outside the table.
    """
    if values is not None:
        rules.check_values(values)
    last = rules.osama if values is None else rules.last_value(values)
    return _table(rules, 0 if rules.jokers else WEIGHT[last or 0])


@lru_cache(maxsize=12)
def safe_words(targets: tuple[int, ...], jokers: bool) -> SafeTable:
    """The whole deck's table, for loops in Python: it is quicker to find, and quicker to index."""
    return cast(SafeTable, safe_table(Rules(jokers, targets)).data)


@lru_cache(maxsize=12)
def _table(rules: Rules, won: int) -> SafeTable:
    table = np.zeros(5 ** (TEN - 1), np.uint32)
    table[won >> _TEN_BITS] = 1 << (won & _TENS)
    keys = [key_of(triplet) for triplet in rules.triplets]
    nibbles = [sum(16 ** (value - 1) for value in triplet if value < TEN) for triplet in rules.triplets]
    _grow(table, np.array(keys, np.int64), np.array(nibbles, np.int64))
    table.flags.writeable = False
    return table


@kernel
def _grow(table: SafeTable, triplet_keys: Ints, triplet_nibbles: Ints) -> None:
    """Add triplets to safe compositions in every way. That never lowers a word's index, so one sweep does."""
    for index in range(len(table)):
        if table[index] == 0:
            continue
        if triplet_nibbles[-1] == 0:  # three tens are a triplet, and stay within this word
            for _ in range(_TENS // 3):
                table[index] |= table[index] << 3
        # A nibble for each value, starting at 3, so that a fifth card sets the nibble's high bit.
        nibbles, rest = 0x333333333, index
        for place in range(TEN - 1):
            nibbles += (rest % 5) << (4 * place)
            rest //= 5
        for triplet in range(len(triplet_keys)):
            if ((nibbles + triplet_nibbles[triplet]) & 0x888888888) == 0:
                key = triplet_keys[triplet]
                table[index + (key >> _TEN_BITS)] |= table[index] << (key & _TENS)
