"""A view as a few bytes, which a compiled game writes and which can be sent down a pipe.

With the lineup 7 A 5 8 5, on which only LRR is legal, a stock of 2 2 K, and the next card in sight:

    size      of all this, in bytes                   28
    legal     a bit for each move                     2
    length    of the lineup                           5
    unseen    the stock's counts by value, from 0     0 0 2 0 0 0 0 0 0 0 1
    pass      four bytes, the lowest first            1 0 0 0
    key       of the composition, likewise
    lineup                                            7 1 5 8 5
    upcoming  the cards in sight, if any              2
"""

from struct import Struct

from osama.engine.compiled_game import GameState, Setup
from osama.engine.kernels import Bytes, inlined
from osama.engine.packed import count_of, from_right, offers
from osama.engine.view import Rng, View, keyed_view
from osama.game.cards import TEN
from osama.game.rules import MOVES_BY_BITS, Rules

_SIZE, _LEGAL, _LENGTH, _UNSEEN = range(4)
_PASS = _UNSEEN + TEN + 1
_KEY, _LINEUP = _PASS + 4, _PASS + 8
_pass_and_key = Struct("<II").unpack_from


def room_for_a_view(rules: Rules) -> int:
    return _LINEUP + len(rules.deck)


@inlined
def write_view(shown: Bytes, setup: Setup, turn: GameState, sees: int) -> int:
    """Returns how many bytes it has."""
    position = turn.position
    shown[_LEGAL], shown[_LENGTH] = offers(position, setup.totals), position.length
    for value in range(TEN + 1):
        shown[_UNSEEN + value] = count_of(position, value)
    for place in range(4):
        shown[_PASS + place], shown[_KEY + place] = turn.pass_number >> (8 * place), position.key >> (8 * place)
    for place in range(position.length):
        shown[_LINEUP + place] = from_right(position.lineup, position.length - 1 - place)
    upcoming, in_sight = _LINEUP + position.length, min(sees, position.stock_size)
    for place in range(in_sight):
        shown[upcoming + place] = setup.stock[turn.size - position.stock_size + place]
    shown[_SIZE] = size = upcoming + in_sight
    return size


def view_in(shown: bytes, rules: Rules, rng: Rng) -> View:
    numbers = tuple(shown)
    pass_number, key = _pass_and_key(shown, _PASS)
    end = _LINEUP + numbers[_LENGTH]
    lineup, moves, unseen = numbers[_LINEUP:end], MOVES_BY_BITS[numbers[_LEGAL]], numbers[_UNSEEN:_PASS]
    return keyed_view((lineup, moves, unseen, pass_number, rules, rng, numbers[end:]), key)
