"""The learned value of a position: sparse features, two small layers, and two outputs."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.blind.layout import FEATURES, layout_hash
from osama.engine.kernels import Ints, helper, inlined, unsigned
from osama.errors import MalformedError

Floats = NDArray[np.float32]

WIDE, NARROW = 128, 32
SHIPPED = Path(__file__).with_name("network.npz")
LAYOUT = layout_hash(WIDE, NARROW)

_ZERO = np.float32(0)
_STEPS = 512  # to a weight of 1, in whole numbers. Sums may then reach 64, and the strangest lineups give about 40
_CACHE_LINE = 64


class Network(NamedTuple):
    """Weights. The last row of each later layer is its bias; the first layer needs none."""

    first: NDArray[Any]  # FEATURES by WIDE: floats for training, and whole numbers for play
    second: Floats  # WIDE + 1 by NARROW
    last: Floats  # NARROW + 1 by 2

    @classmethod
    def over(cls, flat: Floats) -> "Network":
        """The layers as views of one array of SIZE numbers."""
        first, second, last = np.split(flat, [FEATURES * WIDE, FEATURES * WIDE + (WIDE + 1) * NARROW])
        return cls(first.reshape(-1, WIDE), second.reshape(-1, NARROW), last.reshape(-1, 2))

    def for_play(self) -> "Network":
        """With a first layer of 16-bit whole numbers. Fetching its rows is most of the work, and this halves them."""
        memory = np.zeros(self.first.size + _CACHE_LINE, np.int16)
        start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize  # so that no row straddles more lines than it must
        first = memory[start : start + self.first.size].reshape(self.first.shape)
        first[:] = np.round(self.first * _STEPS)
        second = self.second.copy()
        second[:WIDE] /= _STEPS
        return Network(first, second, self.last)


class Layers(NamedTuple):
    """Working memory, in which `forward` leaves the level of each unit."""

    wide: NDArray[Any]
    narrow: Floats
    firing: Ints  # the wide units that are above zero

    @classmethod
    def of(cls, network: Network) -> "Layers":
        return cls(np.zeros(WIDE + 1, network.first.dtype), np.zeros(NARROW, np.float32), np.zeros(WIDE + 4, np.int64))


SIZE = FEATURES * WIDE + (WIDE + 1) * NARROW + (NARROW + 1) * 2


@cache
def shipped_network() -> Network:
    """The network that comes with the package."""
    return Network.over(load_weights(SHIPPED)).for_play()


def save_weights(path: Path, weights: Floats) -> None:
    """Write them in half precision, with the hash of the layout that they were trained for."""
    with path.open("wb") as file:
        np.savez(file, weights=weights.astype(np.float16), layout=LAYOUT)


def load_weights(path: Path) -> Floats:
    """Raises MalformedError if they were trained for other features or layers, which would make them nonsense."""
    with np.load(path, allow_pickle=False) as stored:
        if stored["layout"] != LAYOUT:
            raise MalformedError(f"{path}: these weights are for another layout of the network; run `make network`")
        return np.asarray(stored["weights"], np.float32)


@helper
def forward(network: Network, active: Ints, count: int, layers: Layers) -> tuple[float, float]:
    """The chance of winning this pass, and the expected passes after it.

    Both layers add their rows four at a time, which quarters the stores.
    """
    _sum_features(network, active, count, layers.wide)
    _sum_firing_units(network, layers)
    last, narrow = network.last, layers.narrow
    odds, passes = last[NARROW, 0], last[NARROW, 1]
    for unit in range(NARROW):
        narrow[unit] = max(narrow[unit], _ZERO)
        odds += narrow[unit] * last[unit, 0]
        passes += narrow[unit] * last[unit, 1]
    return 1 / (1 + np.exp(-np.float64(odds))), np.float64(passes)


@inlined
def _sum_features(network: Network, active: Ints, count: int, wide: NDArray[Any]) -> None:
    first = network.first
    for unit in range(WIDE):
        wide[unit] = 0
    for at in range(0, count, 4):
        a, b = first[unsigned(active[at])], first[unsigned(active[at + 1])]
        c, d = first[unsigned(active[at + 2])], first[unsigned(active[at + 3])]
        for unit in range(WIDE):
            wide[unit] += (a[unit] + b[unit]) + (c[unit] + d[unit])


@inlined
def _sum_firing_units(network: Network, layers: Layers) -> None:
    """Only about one wide unit in six is above zero, and the others add nothing."""
    second, (wide, narrow, firing) = network.second, layers
    count = 0
    for unit in range(WIDE):
        firing[unsigned(count)] = unit
        count += wide[unit] > 0
    for at in range(count, count + 3):
        firing[at] = WIDE  # padding: this extra unit is always zero
    for unit in range(NARROW):
        narrow[unit] = second[WIDE, unit]
    for at in range(0, count, 4):
        i, j, k, m = unsigned(firing[at]), unsigned(firing[at + 1]), unsigned(firing[at + 2]), unsigned(firing[at + 3])
        p, q, r, s = np.float32(wide[i]), np.float32(wide[j]), np.float32(wide[k]), np.float32(wide[m])
        a, b, c, d = second[i], second[j], second[k], second[m]
        for unit in range(NARROW):
            narrow[unit] += (p * a[unit] + q * b[unit]) + (r * c[unit] + s * d[unit])
