"""Play games with the network, one card deep, and note what each position turned out to be worth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.blind.expectimax import TO_THE_END, Mind, guess, new_mind, search, worth
from osama.blind.features import MOST_ACTIVE, list_features
from osama.blind.network import Network
from osama.compositions import is_safe
from osama.deals.codes import VALUE
from osama.deals.shuffled import RandomDeals
from osama.kernels import Bytes, Ints, helper, kernel
from osama.search.packed import Packed, dealt, from_right, offers, removed, totals_of, undealt
from osama.seeds import TRAINING, below, shuffle, stream_for

TRACE = 0.6  # how much of a later surprise is passed back to each earlier position
EXPLORE = 25  # one choice in this many is made at random

_MOST_PASSES = 3
_NO_WHIM = -1
_PLAYED_BEST = 2  # the column of a pass's notes after the network's two outputs


class Lessons(NamedTuple):
    """Positions as lists of features, and the outlook that each should have."""

    features: NDArray[np.int16]
    counts: Ints
    outlooks: NDArray[np.float64]


def self_play(network: Network, deals: RandomDeals) -> tuple[Lessons, int]:
    """The lessons from some games, and how many were won in the first pass."""
    most = deals.count * 54 * _MOST_PASSES
    lessons = Lessons(np.empty((most, MOST_ACTIVE), np.int16), np.empty(most, np.int64), np.empty((most, 2)))
    decks, mind = VALUE.take(deals.load().decks), new_mind(network, deals.rules)
    count, wins = _self_play(mind, decks, deals.seed, deals.first, np.zeros(54, np.int64), np.zeros((55, 3)), lessons)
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
                    _note_lesson(mind, spot, lessons, count)
                    count += 1
                turn = 64 * number + place
                whim = below(stream, 1000 + turn, 5) if below(stream, turn, EXPLORE) == 0 else _NO_WHIM
                notes[place + 1, _PLAYED_BEST] = whim == _NO_WHIM
                spot = _choose(mind, dealt(spot, stock[place]), whim)
            _pass_back_surprises(lessons.outlooks[start:count], notes)
            size = spot.length
            if size <= 4:
                wins += number == 0
                break
            for place in range(size):
                stock[place] = from_right(spot.row, place)
            shuffle(stock[:size], stream + 1 + number)
    return count, wins


@helper
def _note_lesson(mind: Mind, spot: Packed, lessons: Lessons, row: int) -> None:
    lessons.counts[row] = list_features(spot, mind.target, mind.safe, mind.active, mind.scratch)
    for at in range(lessons.counts[row]):
        lessons.features[row, at] = mind.active[at]
    lessons.outlooks[row, 0], lessons.outlooks[row, 1] = search(mind, spot, 1, False)


@helper
def _pass_back_surprises(outlooks: NDArray[np.float64], notes: NDArray[np.float64]) -> None:
    """A surprise averages to nothing where the network is right, so this adds little noise."""
    for place in range(len(outlooks) - 1, 0, -1):
        for output in range(2):
            surprise = outlooks[place, output] - notes[place, output]
            outlooks[place - 1, output] += TRACE * notes[place, _PLAYED_BEST] * surprise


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
