"""Packed positions as the rows of an array, and the kernels that do the work of `Views` on them."""

from typing import Any

from numpy.typing import NDArray

from osama.engine.compiled_game import DEAL_ON
from osama.engine.compositions import SafeTable, is_safe
from osama.engine.kernels import Bytes, Flags, Ints, inlined, kernel
from osama.engine.packed import Packed, count_of, dealt, from_right, has_bit, is_offered, offers, packed, removed, taken
from osama.engine.seeds import below
from osama.game.cards import TEN

LENGTH, UNSEEN, STOCK_SIZE, KEY = range(4, 8)
"""The words of a row after the four of its lineup."""
WORDS = 8

Small = NDArray[Any]  # of small whole numbers


@inlined
def position_in(row: Ints) -> Packed:
    return Packed((row[0], row[1], row[2], row[3]), row[LENGTH], row[UNSEEN], row[STOCK_SIZE], row[KEY])


@inlined
def store(row: Ints, position: Packed) -> None:
    row[0], row[1], row[2], row[3] = position.lineup
    row[LENGTH], row[UNSEEN] = position.length, position.unseen
    row[STOCK_SIZE], row[KEY] = position.stock_size, position.key


@kernel
def pack(lineups: Bytes, lengths: Ints, unseen: Bytes, rows: Ints) -> None:
    for at in range(len(rows)):
        store(rows[at], packed(lineups[at, : lengths[at]], unseen[at]))  # type: ignore[arg-type]


@kernel
def write_lineups(rows: Ints, is_reversed: bool, lineups: Small) -> None:
    for at in range(len(rows)):
        position = position_in(rows[at])
        for place in range(position.length):
            lineups[at, place if is_reversed else position.length - 1 - place] = from_right(position.lineup, place)


@kernel
def write_unseen(rows: Ints, with_lineup: bool, counts: Small) -> None:
    for at in range(len(rows)):
        position = position_in(rows[at])
        for value in range(1, TEN + 1):
            counts[at, value] = count_of(position, value)
        for place in range(position.length if with_lineup else 0):
            counts[at, from_right(position.lineup, place)] += 1


@kernel
def write_masks(rows: Ints, totals: int, masks: Flags) -> None:
    for at in range(len(rows)):
        legal = offers(position_in(rows[at]), totals)
        for move in range(DEAL_ON):
            masks[at, move] = has_bit(legal, move)
        masks[at, DEAL_ON] = True


@kernel
def write_safety(rows: Ints, safe: SafeTable, flags: Flags) -> None:
    for at in range(len(rows)):
        flags[at] = is_safe(safe, rows[at, KEY])


@kernel
def make_moves(rows: Ints, totals: int, moves: Ints, triplets: Small) -> None:
    """Where a move is on offer, note its triplet and make it."""
    for at in range(len(rows)):
        position = position_in(rows[at])
        if is_offered(offers(position, totals), moves[at]):
            triplets[at, 0], triplets[at, 1], triplets[at, 2] = taken(position, moves[at])
            store(rows[at], removed(position, moves[at]))


@kernel
def deal_values(rows: Ints, values: Ints) -> None:
    """Where the stock holds a value, deal it."""
    for at in range(len(rows)):
        position = position_in(rows[at])
        if 1 <= values[at] <= TEN and count_of(position, values[at]):
            store(rows[at], dealt(position, values[at]))


@kernel
def draw_below(rng_states: Ints, games: Ints, bounds: Ints, numbers: Ints) -> None:
    """The next number of each game's stream. A state is the stream, and how many numbers it has given."""
    for at in range(len(games)):
        state = rng_states[games[at]]
        state[1] += 1
        numbers[at] = below(state[0], state[1], bounds[at])
