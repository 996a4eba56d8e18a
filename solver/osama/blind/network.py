"""The learned value of a position: sparse features, two small layers, and two outputs."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.blind.layout import FEATURES, layout_hash
from osama.engine.kernels import Ints, helper
from osama.errors import MalformedError

Floats = NDArray[np.float32]

WIDE, NARROW = 128, 32
SHIPPED = Path(__file__).with_name("network.npz")
LAYOUT = layout_hash(WIDE, NARROW)

_ZERO = np.float32(0)


class Network(NamedTuple):
    """Weights. The last row of each later layer is its bias; the first layer needs none."""

    first: Floats  # FEATURES by WIDE
    second: Floats  # WIDE + 1 by NARROW
    last: Floats  # NARROW + 1 by 2

    @classmethod
    def over(cls, flat: Floats) -> "Network":
        """The layers as views of one array of SIZE numbers."""
        first, second, last = np.split(flat, [FEATURES * WIDE, FEATURES * WIDE + (WIDE + 1) * NARROW])
        return cls(first.reshape(-1, WIDE), second.reshape(-1, NARROW), last.reshape(-1, 2))


SIZE = FEATURES * WIDE + (WIDE + 1) * NARROW + (NARROW + 1) * 2


@cache
def shipped_network() -> Network:
    """The network that comes with the package."""
    return Network.over(load_weights(SHIPPED))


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
def forward(network: Network, active: Ints, count: int, wide: Floats, narrow: Floats) -> tuple[float, float]:
    """The chance of winning this pass, and the expected passes after it. The layers are left in the arrays.

    Rows are added four at a time, which quarters the stores.
    """
    first, second, last = network
    for unit in range(WIDE):
        wide[unit] = 0
    for at in range(0, count, 4):
        a, b, c, d = first[active[at]], first[active[at + 1]], first[active[at + 2]], first[active[at + 3]]
        for unit in range(WIDE):
            wide[unit] += (a[unit] + b[unit]) + (c[unit] + d[unit])
    for unit in range(WIDE):
        wide[unit] = max(wide[unit], _ZERO)
    for unit in range(NARROW):
        narrow[unit] = second[WIDE, unit]
    for at in range(0, WIDE, 4):
        p, q, r, s = wide[at], wide[at + 1], wide[at + 2], wide[at + 3]
        a, b, c, d = second[at], second[at + 1], second[at + 2], second[at + 3]
        for unit in range(NARROW):
            narrow[unit] += (p * a[unit] + q * b[unit]) + (r * c[unit] + s * d[unit])
    odds, passes = last[NARROW, 0], last[NARROW, 1]
    for unit in range(NARROW):
        narrow[unit] = max(narrow[unit], _ZERO)
        odds += narrow[unit] * last[unit, 0]
        passes += narrow[unit] * last[unit, 1]
    return 1 / (1 + np.exp(-np.float64(odds))), np.float64(passes)
