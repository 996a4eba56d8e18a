"""Train the network behind `osama.estimate` by self-play: `python -m osama.training`.

Each generation plays games with the current network, a card deep, and then fits the network to what the
search found (temporal differences). The same seed gives the same weights on any number of cores.
"""

import argparse
import math
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.batch.workers import in_order
from osama.blind.expectimax import TO_THE_END, Mind, guess, new_mind, search, worth
from osama.blind.features import MOST_ACTIVE, list_features
from osama.blind.network import NARROW, SHIPPED, SIZE, WIDE, Floats, Network, forward
from osama.compositions import is_safe
from osama.deals.codes import VALUE
from osama.deals.shuffled import RandomDeals
from osama.game.rules import STANDARD, Rules
from osama.kernels import Bytes, Ints, helper, kernel
from osama.search.packed import Packed, dealt, from_right, offers, removed, totals_of, undealt
from osama.seeds import TRAINING, below, shuffle, stream_for

SEED = 900_001
GENERATIONS = 1200
GAMES = 800  # in each generation
BATCH = 512
LEARNING_RATE = 2e-3
TRACE = 0.6  # how much of a later surprise is passed back to each earlier position
EXPLORE = 25  # one choice in this many is made at random

_VARIANTS = [Rules(targets=(low, low + 10, low + 20)) for low in range(1, 10)]
_VARIANTS += [Rules(jokers=True)] * 2 + [Rules(jokers=True, targets=(5, 15, 25))]
_MOST_PASSES = 3
_PASSES_WEIGHT = 0.25


class Lessons(NamedTuple):
    """Positions as lists of features, and the outlook that each should have."""

    features: NDArray[np.int16]
    counts: Ints
    outlooks: NDArray[np.float64]


def train(seed: int = SEED, generations: int = GENERATIONS, jobs: int | None = None) -> Floats:
    """The weights, as one array. Prints the first-pass rate of self-play as it goes."""
    weights, gradient, momentum, scale = np.zeros((4, SIZE), np.float32)
    _randomise(weights, seed)
    network, steps, wins, games = Network.over(weights), 0, 0, 0
    for generation in range(generations):
        variant = _VARIANTS[generation % len(_VARIANTS)]
        shares = [(STANDARD, GAMES // 2), (STANDARD, GAMES * 3 // 8), (variant, GAMES // 8)]
        deals = [
            RandomDeals(count, seed, rules, 1 + (3 * generation + part) * GAMES)
            for part, (rules, count) in enumerate(shares)
        ]
        played = list(in_order(partial(_play, network), deals, jobs))
        lessons = Lessons(*map(np.concatenate, zip(*(lessons for lessons, _ in played), strict=True)))
        order = np.arange(len(lessons.counts))
        _shuffle(order, seed, generation)
        rate = LEARNING_RATE * min(1, (generation + 1) / 5) * (1 + math.cos(math.pi * generation / generations)) / 2
        for start in range(0, len(order) - BATCH, BATCH):
            _add_gradients(network, Network.over(gradient), lessons, order[start : start + BATCH], new_scratch())
            steps += 1
            _adam(weights, gradient, momentum, scale, rate * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps))
            network.first[0] = 0  # the feature that pads lists
        wins, games = wins + played[0][1] + played[1][1], games + GAMES * 7 // 8
        if (generation + 1) % 100 == 0:
            print(
                f"Generation {generation + 1} of {generations}: {wins / games:.2%} of {games:,} first passes",
                flush=True,
            )
            wins = games = 0
    return weights


def new_scratch() -> tuple[Ints, Floats, Floats, Floats, Floats]:
    layers = (np.zeros(size, np.float32) for size in (WIDE, NARROW, WIDE, NARROW))
    return np.zeros(MOST_ACTIVE, np.int64), *layers  # type: ignore[return-value]


def _play(network: Network, deals: RandomDeals) -> tuple[Lessons, int]:
    most = deals.count * 54 * _MOST_PASSES
    lessons = Lessons(np.empty((most, MOST_ACTIVE), np.int16), np.empty(most, np.int64), np.empty((most, 2)))
    decks, mind = VALUE.take(deals.load().decks), new_mind(network, deals.rules)
    count, wins = _self_play(mind, decks, deals.seed, deals.first, np.zeros(54, np.int64), np.zeros((54, 4)), lessons)
    return Lessons(*(array[:count] for array in lessons)), wins  # type: ignore[arg-type]


@kernel
def _self_play(
    mind: Mind, decks: Bytes, seed: int, first: int, stock: Ints, notes: NDArray[np.float64], lessons: Lessons
) -> tuple[int, int]:
    """Fill in a lesson for each position dealt to. Returns their number, and the first passes won."""
    count = wins = 0
    for row in range(len(decks)):
        size, stream = decks.shape[1], stream_for(seed, TRAINING, first + row)
        for place in range(size):
            stock[place] = decks[row, place]
        for number in range(_MOST_PASSES):
            spot, start = undealt(stock, size), count
            for place in range(size):
                if spot.stock > TO_THE_END:
                    notes[place, 0], notes[place, 1] = guess(mind, spot)
                    lessons.counts[count] = list_features(spot, mind.target, mind.safe, mind.active, mind.scratch)
                    for at in range(lessons.counts[count]):
                        lessons.features[count, at] = mind.active[at]
                    lessons.outlooks[count, 0], lessons.outlooks[count, 1] = search(mind, spot, 1, False)
                    count += 1
                explores = below(stream, 64 * number + place, EXPLORE) == 0
                notes[place + 1 if place + 1 < size else 0, 2] = not explores
                spot = _choose(
                    mind, dealt(spot, stock[place]), below(stream, 1000 + 64 * number + place, 5) if explores else -1
                )
            # Pass each surprise back. It averages to nothing if the network is right, so it adds little noise.
            for place in range(count - start - 1, 0, -1):
                for output in range(2):
                    surprise = lessons.outlooks[start + place, output] - notes[place, output]
                    lessons.outlooks[start + place - 1, output] += TRACE * notes[place, 2] * surprise
            size = spot.length
            if size <= 4:
                wins += number == 0
                break
            for place in range(size):
                stock[place] = from_right(spot.row, place)
            shuffle(stock[:size], stream + 1 + number)
    return count, wins


@helper
def _choose(mind: Mind, spot: Packed, whim: int) -> Packed:
    """Remove while that looks best. A whim from 0 to 3 makes that move if it is safe, and 4 declines."""
    while True:
        legal = offers(spot, totals_of(mind.target))
        if not legal or whim == 4:
            return spot
        best, most = spot, worth(search(mind, spot, 0, False))
        for move in range(4):
            after = removed(spot, move)
            if legal >> move & 1 and is_safe(mind.safe, after.key):
                value = worth(search(mind, after, 0, True))
                if move == whim:
                    return after
                if value >= most:
                    best, most = after, value
        if best.length == spot.length:
            return spot
        spot = best


@kernel
def _add_gradients(
    network: Network,
    gradient: Network,
    lessons: Lessons,
    rows: Ints,
    scratch: tuple[Ints, Floats, Floats, Floats, Floats],
) -> None:
    """Back-propagate cross-entropy on the chance, and squared error on the passes."""
    active, wide, narrow, wide_error, narrow_error = scratch
    for row in rows:
        count = lessons.counts[row]
        for at in range(count):
            active[at] = lessons.features[row, at]
        chance, passes = forward(network, active, count, wide, narrow)
        one = np.float32(chance - lessons.outlooks[row, 0])
        other = np.float32(_PASSES_WEIGHT * (passes - lessons.outlooks[row, 1]))
        gradient.last[NARROW, 0] += one
        gradient.last[NARROW, 1] += other
        for unit in range(NARROW):
            gradient.last[unit, 0] += one * narrow[unit]
            gradient.last[unit, 1] += other * narrow[unit]
            narrow_error[unit] = one * network.last[unit, 0] + other * network.last[unit, 1] if narrow[unit] else 0
            gradient.second[WIDE, unit] += narrow_error[unit]
        for at in range(WIDE):
            error, level = np.float32(0), wide[at]
            if level:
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--generations", type=int, default=GENERATIONS)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    options = parser.parse_args()
    np.save(options.output, train(options.seed, options.generations, options.jobs).astype(np.float16))
