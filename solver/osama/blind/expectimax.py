"""Expectimax over the unseen cards, with the network at the leaves.

A position's *outlook* is a pair: the chance of winning this pass, and the expected passes after it.
"""

from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.blind.features import MOST_ACTIVE, Residues, list_features
from osama.blind.network import Layers, Network, forward
from osama.blind.odds import exact_chance
from osama.engine.compositions import SafeTable, is_safe, key_of, safe_table
from osama.engine.kernels import SCATTER, Ints, helper, kernel, unsigned
from osama.engine.packed import Packed, count_of, dealt, gathered, has_bit, hash_of, offers, packed, removed, totals_of
from osama.game.cards import TEN, Card, composition, values_of
from osama.game.position import Position
from osama.game.rules import Rules

Outlook = tuple[float, float]
Doubles = NDArray[np.float64]

PASS_COST = 0.02
"""What one more expected pass costs, in chance of winning this one. It is small: it breaks near ties."""
TO_THE_END = 3
"""With this few cards unseen, searching to the end is as quick as asking the network."""

UNLIMITED = 2**62

_GUESS_COST = 150  # asking the network takes as long as this many states
_MEMO_BITS = 14
_GUESS_BITS = 14
_GUESS = np.dtype([("position", np.int64), ("chance", np.float32), ("passes", np.float32)], align=True)


class Workspace(NamedTuple):
    """What one search needs. Threads cannot share one."""

    network: Network
    target: int
    safe: SafeTable
    small_keys: Ints  # the end states whose expected passes are known exactly, sorted
    small_passes: Doubles
    memo_keys: Ints
    memo_passes: Doubles
    budget: Ints  # one number: the states that may still be searched
    known: Ints  # for each size of the stock, the value of its top card, or 0 if that has not been seen
    active: Ints
    residues: Residues
    layers: Layers
    guesses: Any  # what the network said lately, in a slot for each position
    pass_cost: float


def new_workspace(network: Network, rules: Rules, counts_passes: bool = True) -> Workspace:
    """Fresh memory for searches with a network that will not change.

    Unless it `counts_passes`, only the chances in its outlooks mean anything, and it is quicker to make.
    """
    small_keys, small_passes = _small_end_states(rules) if counts_passes else (np.zeros(0, np.int64), np.zeros(1))
    return Workspace(
        network=network,
        target=rules.target,
        safe=safe_table(rules),
        small_keys=small_keys,
        small_passes=small_passes,
        memo_keys=np.zeros(1 << _MEMO_BITS, np.int64),
        memo_passes=np.zeros(1 << _MEMO_BITS),
        budget=np.array([UNLIMITED]),
        known=np.zeros(len(rules.deck) + 1, np.int64),
        active=np.zeros(MOST_ACTIVE, np.int64),
        residues=Residues.blank(),
        layers=Layers.of(network),
        guesses=np.zeros(1 << _GUESS_BITS, _GUESS),
        pass_cost=PASS_COST if counts_passes else 0.0,
    )


@lru_cache(maxsize=12)
def _small_end_states(rules: Rules) -> tuple[Ints, Doubles]:
    """The exact expected passes from two triplets and Osama.

    Any safe removal wins such a pass, so one that fails leaves the same cards: the wait is geometric.
    """
    deck = composition(values_of(rules.deck))
    passes = {}
    for one, other in combinations_with_replacement(rules.triplets, 2):
        values = [*one, *other, *filter(None, [rules.osama])]
        if all(values.count(value) <= deck[value] for value in values):
            passes[key_of(values)] = float(1 / exact_chance(Position((), tuple(map(Card, values)), 0, rules)))
    keys = sorted(passes)
    return np.array(keys, np.int64), np.array([passes[key] for key in keys])


@helper
def worth(outlook: Outlook, pass_cost: float = PASS_COST) -> float:
    """The one number that the player maximises."""
    return outlook[0] - pass_cost * outlook[1]


@helper
def search(work: Workspace, position: Packed, depth: int, may_remove: bool) -> Outlook:
    """The outlook of a safe position, `depth` unseen cards deep, if we deal on or, if we may, remove first.

    Once the budget is spent it looks no deeper, and tries only the first safe move.
    """
    work.budget[0] -= 1
    if position.length + position.stock_size <= 4 and (may_remove or position.stock_size or position.length <= 1):
        return 1.0, 0.0  # in a lineup of four, any three cards can be taken together
    if position.stock_size == 0:
        best = 0.0, passes_from(work, position)
    elif count_of(position, work.known[position.stock_size]) and work.budget[0] >= 0:
        best = search(work, dealt(position, work.known[position.stock_size]), depth, True)
    elif (depth <= 0 and position.stock_size > TO_THE_END) or work.budget[0] < 0:
        best = guess(work, position)
    else:
        chance = passes = 0.0
        for value in range(1, TEN + 1):
            cards = count_of(position, value)
            if cards:
                outlook = search(work, dealt(position, value), depth - 1, True)
                chance, passes = chance + cards * outlook[0], passes + cards * outlook[1]
        best = chance / position.stock_size, passes / position.stock_size
    legal = offers(position, totals_of(work.target)) if may_remove else 0
    for move in range(4 if legal else 0):
        if has_bit(legal, move) and is_safe(work.safe, removed(position, move).key):
            outlook = search(work, removed(position, move), depth, may_remove)
            if worth(outlook, work.pass_cost) > worth(best, work.pass_cost):
                best = outlook
            if work.budget[0] < 0:
                break
    return best


@helper
def guess(work: Workspace, position: Packed) -> Outlook:
    """The network's outlook if we deal on. One that is remembered costs the budget as much as a new one."""
    work.budget[0] -= _GUESS_COST
    name = hash_of(position)
    entry = work.guesses[unsigned(name) >> unsigned(64 - _GUESS_BITS)]
    if entry.position != name:
        count = list_features(position, work.target, work.safe, work.active, work.residues)
        entry.position = name
        entry.chance, entry.passes = forward(work.network, work.active, count, work.layers)
    return np.float64(entry.chance), np.float64(entry.passes)


@helper
def passes_from(work: Workspace, position: Packed) -> float:
    """The expected further passes when one ends with this lineup, memoized on the end-state key."""
    if position.length <= 4:
        return 1.0
    slot = ((position.key * SCATTER) >> 40) & (len(work.memo_keys) - 1)
    if work.memo_keys[slot] != position.key:
        work.memo_keys[slot] = position.key
        if position.length <= 7:
            work.memo_passes[slot] = work.small_passes[_place_of(position.key, work.small_keys)]
        else:
            work.memo_passes[slot] = 1 + guess(work, gathered(position))[1]
    return work.memo_passes[slot]  # type: ignore[no-any-return]


@helper
def _place_of(key: int, keys: Ints) -> int:
    """As `np.searchsorted`, which takes a quarter of a second to compile."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@kernel
def outlook_of(work: Workspace, lineup: bytes, unseen: bytes, depth: int, may_remove: bool) -> Outlook:
    """`search`, from a lineup of values and the stock's counts."""
    return search(work, packed(lineup, unseen), depth, may_remove)
