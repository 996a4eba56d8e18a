"""Play games with the network, one card deep, and note what each position turned out to be worth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.blind.expectimax import TO_THE_END, Workspace, guess, new_workspace, search, worth
from osama.blind.features import MOST_ACTIVE, list_features
from osama.blind.network import Network
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON, GameState, Setup, step, undealt_pass
from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, Ints, helper, kernel
from osama.engine.packed import Packed, from_right, has_bit, offers, removed
from osama.engine.seeds import TRAINING, below, shuffle, stream_for

TRACE = 0.6  # how much of a later surprise is passed back to each earlier position
EXPLORE = 25  # one choice in this many is made at random

_MOST_PASSES = 3
_NO_EXPLORING = -1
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
    decks, work = values_in(deals.load().decks), new_workspace(network, deals.rules)
    count, wins = _self_play(work, Setup.of(deals.rules, deals.seed, 1), decks, deals.first, np.zeros((55, 3)), lessons)
    return Lessons(*(array[:count] for array in lessons)), wins  # type: ignore[arg-type]


@kernel
def _self_play(
    work: Workspace, setup: Setup, decks: Bytes, first: int, notes: NDArray[np.float64], lessons: Lessons
) -> tuple[int, int]:
    """Fill in a lesson for each position dealt to. Returns their number, and the first passes won."""
    count = wins = 0
    for row in range(len(decks)):
        size, stream = decks.shape[1], stream_for(setup.seed, TRAINING, first + row)
        for place in range(size):
            setup.stock[place] = decks[row, place]
        for number in range(_MOST_PASSES):
            turn, start = undealt_pass(setup, size, 0), count
            for place in range(size):
                if turn.position.stock_size > TO_THE_END:
                    notes[place, 0], notes[place, 1] = guess(work, turn.position)
                    _note_lesson(work, turn.position, lessons, count)
                    count += 1
                draw = 64 * number + place
                explore_move = below(stream, 1000 + draw, 5) if below(stream, draw, EXPLORE) == 0 else _NO_EXPLORING
                notes[place + 1, _PLAYED_BEST] = explore_move == _NO_EXPLORING
                turn = _remove(work, setup, step(setup, turn, DEAL_ON), explore_move)
            _pass_back_surprises(lessons.outlooks[start:count], notes)
            size = turn.position.length
            if size <= 4:
                wins += number == 0
                break
            for place in range(size):
                setup.stock[place] = from_right(turn.position.lineup, place)
            shuffle(setup.stock[:size], stream + 1 + number)
    return count, wins


@helper
def _note_lesson(work: Workspace, position: Packed, lessons: Lessons, row: int) -> None:
    lessons.counts[row] = list_features(position, work.target, work.safe, work.active, work.residues)
    for at in range(lessons.counts[row]):
        lessons.features[row, at] = work.active[at]
    lessons.outlooks[row, 0], lessons.outlooks[row, 1] = search(work, position, 1, False)


@helper
def _pass_back_surprises(outlooks: NDArray[np.float64], notes: NDArray[np.float64]) -> None:
    """A surprise averages to nothing where the network is right, so this adds little noise."""
    for place in range(len(outlooks) - 1, 0, -1):
        for output in range(2):
            surprise = outlooks[place, output] - notes[place, output]
            outlooks[place - 1, output] += TRACE * notes[place, _PLAYED_BEST] * surprise


@helper
def _remove(work: Workspace, setup: Setup, turn: GameState, explore_move: int) -> GameState:
    """Remove while that looks best. An `explore_move` is made instead if it is safe, and is the last."""
    while explore_move != DEAL_ON and offers(turn.position, setup.totals):
        best, most = DEAL_ON, worth(search(work, turn.position, 0, False))
        for move in range(4):
            after = removed(turn.position, move)
            if has_bit(offers(turn.position, setup.totals), move) and is_safe(work.safe, after.key):
                if move == explore_move:
                    return step(setup, turn, move)
                value = worth(search(work, after, 0, True))
                if value >= most:
                    best, most = move, value
        if best == DEAL_ON:
            break
        turn = step(setup, turn, best)
    return turn
