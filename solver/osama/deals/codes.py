"""Cards as bytes, so that kernels can read and write many decks at once."""

from collections.abc import Iterable

import numpy as np

from osama.deals.deal import Token
from osama.engine.kernels import Bytes, helper
from osama.game.cards import DECK, JOKER, RANKS, TEN, Card

CARDS: tuple[Card, ...] = (JOKER, *DECK, JOKER, *(Card(rank) for rank in range(1, len(RANKS) + 1)))
"""The card that each code stands for. Code 0 is no card: a row of zeros is a deal that was not read."""

_CODES: dict[Token, int] = {card: code for code, card in enumerate(CARDS)}
JOKER_CODE = _CODES[JOKER]
"""Cards with suits come before this code, and the bare card of a rank is this code plus the rank."""

_VALUE = bytes([0, *(card.value for card in CARDS[1:])]).ljust(256)
SPELLING = np.array([list(str(card).encode().ljust(2, b"\0")) for card in CARDS], np.uint8)


def encode(tokens: Iterable[Token]) -> bytes:
    """The codes of some cards. A word that is no card gets 0."""
    return bytes([_CODES.get(token, 0) for token in tokens])


def values_in(decks: Bytes) -> Bytes:
    """The value of each code."""
    return np.frombuffer(bytearray(decks.tobytes()).translate(_VALUE), np.uint8).reshape(decks.shape)


def decode(codes: Bytes) -> tuple[Card, ...]:
    """The cards for a row of codes."""
    return tuple(map(CARDS.__getitem__, codes.tolist()))


# A deck is checked by two sums. Each card with a suit is a bit of the first. The second has four bits for each
# bare rank and for jokers, with tens, the only cards that can number sixteen, at the top. A carry would need
# more cards than the deck has, so the right number of cards with the right sums is the deck.
_PLACES = [*(Card(rank) for rank in range(1, len(RANKS) + 1) if rank != TEN), JOKER, Card(TEN)]
_SUITED_WEIGHT = np.array([0, *(1 << DECK.index(card) if card.suit else 0 for card in CARDS[1:])], np.int64)
_BARE_WEIGHT = np.array([0, *(0 if card.suit else 16 ** _PLACES.index(card) for card in CARDS[1:])], np.int64)
_SIZE, _ALL_SUITED = len(DECK), (1 << len(DECK)) - 1
_A_JOKER, _A_TEN = (16 ** _PLACES.index(card) for card in (JOKER, Card(TEN)))
_ALL_RANKS = sum(16 ** _PLACES.index(Card(card.rank)) for card in DECK)
_ALL_VALUES = sum(16 ** _PLACES.index(Card(card.value)) for card in DECK)


@helper
def is_whole_deck(codes: Bytes, start: int, step: int, size: int, ranks: bool) -> bool:
    """Are the `size` codes from `start`, `step` apart, one deck? With `ranks`, bare values will not do."""
    suited = bare = 0
    for place in range(size):
        code = codes[np.uint64(start + place * step)]
        suited += _SUITED_WEIGHT[code]
        bare += _BARE_WEIGHT[code]
    jokers = size - _SIZE
    others = bare - jokers * _A_JOKER
    if suited:
        return suited == _ALL_SUITED and others == 0
    by_value = others == _ALL_VALUES or bare == _ALL_VALUES + jokers * _A_TEN
    return others == _ALL_RANKS or (by_value and not ranks)
