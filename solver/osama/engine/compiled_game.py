"""The game loop, compiled. `plain_game` is its twin.

turn = first_turn(setup, deck, number)
while turn.outcome == PLAYING:
    turn = next_turn(setup, turn, choice)  # a move on offer, or DEAL_ON

`step` goes a card at a time, for a loop that asks for itself whether there `is_a_choice`.
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable, is_safe, safe_table
from osama.engine.kernels import Bytes, Ints, helper, inlined, unsigned
from osama.engine.packed import Packed, dealt, is_offered, offers, removed, sort_into, totals_of, undealt
from osama.engine.seeds import reshuffle_stream, shuffle
from osama.game.rules import OPENING, Rules

PLAYING, WON, LOST, STALLED = range(4)
DEAL_ON = 4
"""The choice of no move, which ends the pass if the stock is out. Moves are 0 to 3."""


class Setup(NamedTuple):
    """What a run of games shares. Threads cannot share one."""

    totals: int  # a bit for each target
    target: int
    goal: int
    seed: int
    max_passes: int
    safe: SafeTable
    stock: Ints  # the values of the pass under way, in dealing order

    @classmethod
    def of(cls, rules: Rules, seed: int, max_passes: int) -> "Setup":
        stock = np.zeros(len(rules.deck), np.int64)
        return cls(totals_of(rules.target), rules.target, rules.goal, seed, max_passes, safe_table(rules), stock)


class GameState(NamedTuple):
    """A moment in a game."""

    position: Packed
    size: int  # the cards that this pass began with
    pass_number: int
    game: int  # its number, which with the seed names its reshuffles
    first_left: int  # the cards that the first pass left
    dead_key: int  # the composition after a fatal move, or 0
    outcome: int


@inlined
def first_turn(setup: Setup, deck: Bytes, game: int) -> GameState:
    """A game from a row of values, dealt up to its first choice."""
    return next_turn(setup, undealt_game(setup, deck, game), DEAL_ON)


@inlined
def next_turn(setup: Setup, turn: GameState, choice: int) -> GameState:
    """Make a choice, and play on to the next."""
    while True:
        turn, choice = step(setup, turn, choice), DEAL_ON
        if turn.outcome != PLAYING or is_a_choice(setup, turn):
            return turn


@inlined
def undealt_game(setup: Setup, deck: Bytes, game: int) -> GameState:
    """A game from a row of values, before any card is dealt."""
    for place in range(len(deck)):
        setup.stock[place] = deck[place]
    return undealt_pass(setup, len(deck), game)


@inlined
def undealt_pass(setup: Setup, size: int, game: int) -> GameState:
    """A first pass of the cards at the front of the stock, before any is dealt."""
    return GameState(undealt(setup.stock, size), size, 1, game, 0, 0, PLAYING)


@inlined
def step(setup: Setup, turn: GameState, choice: int) -> GameState:
    """Make one move, deal one card, or end the pass."""
    position, size, pass_number, game, first_left, dead_key, outcome = turn
    if choice != DEAL_ON:
        position = removed(position, choice)
        if not (dead_key or is_safe(setup.safe, position.key)):
            dead_key = position.key
    elif position.stock_size:
        position = dealt(position, setup.stock[unsigned(size - position.stock_size)])
    else:
        size = position.length
        if pass_number == 1:
            first_left = size
        if dead_key or size == setup.goal or pass_number == setup.max_passes:
            outcome = LOST if dead_key else WON if size == setup.goal else STALLED
        else:
            pass_number += 1
            position = _reshuffled(setup.stock, position, reshuffle_stream(setup.seed, game, pass_number, position.key))
    return GameState(position, size, pass_number, game, first_left, dead_key, outcome)


@helper
def _reshuffled(stock: Ints, position: Packed, stream: int) -> Packed:
    """The start of the next pass. It is seldom needed, so a loop has one copy of it, and compiles sooner."""
    sort_into(stock, position)
    shuffle(stock[: position.length], stream)
    return undealt(stock, position.length)


@inlined
def is_a_choice(setup: Setup, turn: GameState) -> bool:
    """Is the opening over, and a move on offer?"""
    is_opened = turn.size - turn.position.stock_size >= OPENING or turn.position.stock_size == 0
    return is_opened and offers(turn.position, setup.totals) != 0


@inlined
def is_allowed(turn: GameState, totals: int, choice: int) -> bool:
    """Is this choice dealing on, or a move on offer?"""
    return choice == DEAL_ON or is_offered(offers(turn.position, totals), choice)
