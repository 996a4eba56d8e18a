"""All randomness: counter-based streams (SplitMix64) that depend only on what they are for.

A stream is named by a seed, a purpose and a game's number, so any game can be made alone, on any
machine. Changing this file changes users' deals; tests pin its output.
"""

import numpy as np

from osama.engine.kernels import Bytes, Ints, helper, high_product, kernel
from osama.errors import MalformedError
from osama.game.defaults import MAX_SEED

DEAL, RESHUFFLE, PLAYER, TRAINING, LAZY_CLOCK, LAST_CARD = range(6)
"""The purposes of streams."""

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def check_seed(seed: int) -> int:
    """The seed, if it is in range."""
    if not 0 <= seed <= MAX_SEED:
        raise MalformedError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed}")
    return seed


@helper
def draw(stream: int, counter: int) -> int:
    """The 64 random bits at a place in a stream, as an int64. They also serve to name a sub-stream."""
    bits = np.uint64(stream) + (np.uint64(counter) + np.uint64(1)) * _STRIDE
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@helper
def stream_for(seed: int, purpose: int, game: int) -> int:
    """The stream that a game uses for one purpose."""
    return draw(draw(draw(seed, 0), purpose), game)


@helper
def reshuffle_stream(seed: int, game: int, pass_number: int, end_state: int) -> int:
    """The stream that orders a later pass. Two players who leave the same cards get the same order."""
    return draw(draw(stream_for(seed, RESHUFFLE, game), pass_number), end_state)


@kernel
def stream_of_player(seed: int, game: int, copy: int) -> int:
    """The stream behind a strategy's `rng`. A second copy of a strategy has one of its own."""
    return draw(stream_for(seed, PLAYER, game), copy)


@helper
def below(stream: int, counter: int, bound: int) -> int:
    """A random integer from 0 to bound - 1, with a bias under bound / 2**64."""
    return high_product(draw(stream, counter), bound)  # type: ignore[no-any-return]


@helper
def shuffle(cards: Bytes | Ints, stream: int) -> None:
    """Shuffle in place (Fisher and Yates)."""
    for last in range(len(cards) - 1, 0, -1):
        other = below(stream, last, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@kernel
def reshuffle(cards: Bytes, seed: int, game: int, pass_number: int, end_state: int) -> None:
    """Turn sorted cards, as codes or values, into the stock of a later pass."""
    shuffle(cards, reshuffle_stream(seed, game, pass_number, end_state))
