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
"""Codes 1 to 52 are the cards with suits. A *bare* card, which has only a rank, is JOKER_CODE plus that rank."""

_VALUE = bytes([0, *(card.value for card in CARDS[1:])]).ljust(256)
SPELLING = np.array([list(str(card).encode().ljust(2, b"\0")) for card in CARDS], np.uint8)


def encode(tokens: Iterable[Token]) -> bytes:
    """The codes of some cards. A word that is no card gets 0."""
    return bytes([_CODES.get(token, 0) for token in tokens])


def values_in(decks: Bytes) -> Bytes:
    """The value of each code."""
    return np.frombuffer(bytearray(decks.data).translate(_VALUE), np.uint8).reshape(decks.shape)


def decode(codes: Bytes) -> tuple[Card, ...]:
    """The cards for a row of codes."""
    return tuple(map(CARDS.__getitem__, codes.tolist()))


# A deck is checked by adding up its cards' weights, in two sums. In the first, each card with a suit is one bit.
# In the second, each bare rank and the joker is a hexadecimal digit that counts its cards. Only tens can number
# sixteen, so they have the top digit. Any other way to reach the same sums needs a carry, and so more cards:
# the right number of cards with the right sums can only be the deck.
_DIGITS = [*(Card(rank) for rank in range(1, len(RANKS) + 1) if rank != TEN), JOKER, Card(TEN)]


def _suited_weight(card: Card) -> int:
    return 1 << DECK.index(card) if card.suit else 0


def _bare_weight(card: Card) -> int:
    return 0 if card.suit else 1 << (4 * _DIGITS.index(card))


_SUITED_WEIGHT = np.array([0, *map(_suited_weight, CARDS[1:])], np.int64)
_BARE_WEIGHT = np.array([0, *map(_bare_weight, CARDS[1:])], np.int64)
_SIZE = len(DECK)
_A_JOKER, _A_TEN = _bare_weight(JOKER), _bare_weight(Card(TEN))
_ALL_SUITED = sum(map(_suited_weight, DECK))
_ALL_RANKS = sum(_bare_weight(Card(card.rank)) for card in DECK)
_ALL_VALUES = sum(_bare_weight(Card(card.value)) for card in DECK)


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
    # A list of values may give its jokers as two more tens.
    by_value = others == _ALL_VALUES or bare == _ALL_VALUES + jokers * _A_TEN
    return others == _ALL_RANKS or (by_value and not ranks)
