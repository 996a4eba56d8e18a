"""The network's own opinion of a view, for strategies that do their own search. Compiled ones can ask for it too."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np
from numba.extending import overload

from osama.blind.expectimax import TO_THE_END
from osama.blind.features import MOST_ACTIVE, Residues, list_features
from osama.blind.layout import REACH
from osama.blind.network import NARROW, WIDE, Layers, Network, forward, shipped_network
from osama.engine.compositions import SafeTable, is_safe, safe_table
from osama.engine.kernels import Ints, helper, kernel
from osama.engine.packed import Packed, count_of, dealt, is_offered, offers, packed, removed, totals_of
from osama.engine.view import View, view_of
from osama.engine.views import Views
from osama.game.cards import TEN
from osama.game.position import PositionLike
from osama.game.rules import Rules

_NETWORK = shipped_network()


def network_chance(view: View | PositionLike) -> float:
    """The chance of winning this pass, as the champion's network rates it with no search. It is 0 for dead cards.

    It takes the best of any removals on offer, and uses no cards that the view sees. Compiled, it takes about a
    microsecond for each of those choices.
    """
    if isinstance(view, Views):
        raise TypeError("network_chance takes one View; for Views, use osama.estimate(views, depth=0, deepen=False)")
    view = view_of(view)
    rules, arrays = view.rules, _arrays(view.rules.targets, view.rules.jokers, threading.get_ident())
    return _unpacked(bytes(view.lineup), bytes(view.unseen), rules.target, *arrays)


@lru_cache(maxsize=64)
def _arrays(targets: tuple[int, ...], jokers: bool, thread: int) -> tuple[Any, ...]:
    """What `_unpacked` works with. Numba takes plain arrays far more quickly than tuples of them."""
    memory = np.zeros(MOST_ACTIVE, np.int64), *Residues.blank(), *Layers.of(_NETWORK)
    return safe_table(Rules(jokers, targets)), *_NETWORK, *memory


@overload(network_chance, strict=False)  # type: ignore[untyped-decorator]
def _compiled(view: Any) -> Any:
    def chance(view: Any) -> float:
        residues = Residues(np.empty((2, REACH), np.int64), np.empty(10, np.int64), np.empty(10, np.int64))
        layers = Layers(np.zeros(WIDE + 1, np.int16), np.empty(NARROW, np.float32), np.empty(WIDE + 4, np.int64))
        active = np.empty(MOST_ACTIVE, np.int64)
        return _chance(view._position, view._around.target, view._around.safe, _NETWORK, active, residues, layers)

    return chance


@kernel
def _unpacked(lineup: bytes, unseen: bytes, target: int, safe: SafeTable, *arrays: Any) -> float:
    network, residues, layers = Network(*arrays[:3]), Residues(*arrays[4:7]), Layers(*arrays[7:])
    return _chance(packed(lineup, unseen), target, safe, network, arrays[3], residues, layers)


@helper
def _chance(
    position: Packed, target: int, safe: SafeTable, network: Network, active: Ints, residues: Residues, layers: Layers
) -> float:
    if not is_safe(safe, position.key):
        return 0.0
    if position.length + position.stock_size <= 4:
        return 1.0  # in a lineup of four, any three cards can be taken together
    best = 0.0
    if position.stock_size > TO_THE_END:
        best = forward(network, active, list_features(position, target, safe, active, residues), layers)[0]
    else:  # the network has not learned the last few cards
        for value in range(1, TEN + 1):
            if count_of(position, value):
                chance = _chance(dealt(position, value), target, safe, network, active, residues, layers)
                best += count_of(position, value) * chance / position.stock_size
    for move in range(4):
        if is_offered(offers(position, totals_of(target)), move):
            best = max(best, _chance(removed(position, move), target, safe, network, active, residues, layers))
    return best
