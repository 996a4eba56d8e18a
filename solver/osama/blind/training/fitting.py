"""Fit the network to lessons by gradient descent."""

import math

import numpy as np

from osama.blind.features import MOST_ACTIVE
from osama.blind.layout import PADDING
from osama.blind.network import NARROW, SIZE, WIDE, Floats, Layers, Network, forward
from osama.blind.training.self_play import Lessons
from osama.engine.kernels import Ints, kernel
from osama.engine.seeds import TRAINING, below, shuffle, stream_for

BATCH = 512
PASSES_WEIGHT = 0.25


class Learner:
    """A network, and the state of its optimiser."""

    def __init__(self, seed: int) -> None:
        self.weights, self._gradient, self._momentum, self._scale = np.zeros((4, SIZE), np.float32)
        _randomise(self.weights, seed)
        self.network = Network.over(self.weights)
        self._seed, self._steps = seed, 0
        self._scratch = np.zeros(MOST_ACTIVE, np.int64), Layers.of(self.network), Layers.of(self.network)

    def gradient(self, lessons: Lessons, rows: Ints) -> Floats:
        """Of the loss on some lessons. It is cleared by the next step."""
        _add_gradients(self.network, Network.over(self._gradient), lessons, rows, self._scratch)
        return self._gradient

    def study(self, lessons: Lessons, generation: int, rate: float) -> None:
        """Go through the lessons once, in random order."""
        order = np.arange(len(lessons.counts))
        _shuffle(order, self._seed, generation)
        for start in range(0, len(order) - BATCH, BATCH):
            gradient = self.gradient(lessons, order[start : start + BATCH])
            self._steps += 1
            unbiased = rate * math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
            _adam(self.weights, gradient, self._momentum, self._scale, unbiased)
            self.network.first[PADDING] = 0


@kernel
def _add_gradients(
    network: Network,
    gradient: Network,
    lessons: Lessons,
    rows: Ints,
    scratch: tuple[Ints, Layers, Layers],
) -> None:
    """Back-propagate cross-entropy on the chance, and squared error on the passes."""
    active, levels, errors = scratch
    wide, narrow, wide_error, narrow_error = levels.wide, levels.narrow, errors.wide, errors.narrow
    for row in rows:
        count = lessons.counts[row]
        for at in range(count):
            active[at] = lessons.features[row, at]
        chance, passes = forward(network, active, count, levels)
        one = np.float32(chance - lessons.outlooks[row, 0])
        other = np.float32(PASSES_WEIGHT * (passes - lessons.outlooks[row, 1]))
        gradient.last[NARROW, 0] += one
        gradient.last[NARROW, 1] += other
        for unit in range(NARROW):
            gradient.last[unit, 0] += one * narrow[unit]
            gradient.last[unit, 1] += other * narrow[unit]
            narrow_error[unit] = one * network.last[unit, 0] + other * network.last[unit, 1] if narrow[unit] else 0
            gradient.second[WIDE, unit] += narrow_error[unit]
        for at in range(WIDE):
            error, level = np.float32(0), wide[at]
            if level > 0:
                weights, slopes = network.second[at], gradient.second[at]
                for unit in range(NARROW):
                    slopes[unit] += level * narrow_error[unit]
                for unit in range(0, NARROW, 4):
                    error += (weights[unit] * narrow_error[unit] + weights[unit + 1] * narrow_error[unit + 1]) + (
                        weights[unit + 2] * narrow_error[unit + 2] + weights[unit + 3] * narrow_error[unit + 3]
                    )
            wide_error[at] = error
        for at in range(count):
            slopes = gradient.first[active[at]]
            for unit in range(WIDE):
                slopes[unit] += wide_error[unit]


@kernel
def _adam(weights: Floats, gradient: Floats, momentum: Floats, scale: Floats, rate: float) -> None:
    """One step of Adam (Kingma and Ba), which also clears the gradient."""
    step, tiny = np.float32(rate), np.float32(1e-12)  # `tiny` keeps the averages from going subnormal
    for at in range(len(weights)):
        slope = gradient[at] + tiny
        momentum[at] += np.float32(0.1) * (slope - momentum[at])
        scale[at] += np.float32(0.001) * (slope * slope - scale[at])
        weights[at] -= step * momentum[at] / (np.sqrt(scale[at]) + np.float32(1e-3))
        gradient[at] = 0


@kernel
def _randomise(weights: Floats, seed: int) -> None:
    stream = stream_for(seed, TRAINING, 0)
    first_layer = len(weights) - (WIDE + 1) * NARROW - (NARROW + 1) * 2
    for at in range(len(weights)):
        weights[at] = (below(stream, at, 2001) / 1000 - 1) * (0.05 if at < first_layer else 0.2) * (at >= WIDE)


@kernel
def _shuffle(order: Ints, seed: int, generation: int) -> None:
    shuffle(order, stream_for(seed, TRAINING, -1 - generation))
