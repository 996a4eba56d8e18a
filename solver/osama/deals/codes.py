"""Cards as bytes, so that kernels can read and write many decks at once."""

from collections.abc import Iterable

import numpy as np

from osama.game.cards import DECK, JOKER, RANKS, Card
from osama.game.rules import Rules
from osama.kernels import Bytes, kernel

CARDS: tuple[Card, ...] = (JOKER, *DECK, JOKER, *(Card(rank) for rank in range(1, len(RANKS) + 1)))
"""The card that each code stands for. Code 0 is not used: a row of zeros is a deal that was not read."""

_CODES = {card: code for code, card in enumerate(CARDS)}
_JOKER = _CODES[JOKER]
VALUE = np.array([0, *(card.value for card in CARDS[1:])], np.uint8)
SPELLING = np.array([list(str(card).encode().ljust(2, b"\0")) for card in CARDS], np.uint8)


def _by_letters() -> Bytes:
    codes = np.zeros((256, 256), np.uint8)
    for code in range(1, _JOKER + 1):
        rank, suit = tuple(str(CARDS[code]))
        for first in {rank, rank.lower()}:
            codes[ord(first), [ord(suit), ord(suit.lower())]] = code
    return codes


_BY_LETTERS = _by_letters()
_SPACE = ord(" ")


def encode(cards: Iterable[Card]) -> bytes:
    """The codes of some cards."""
    return bytes(map(_CODES.__getitem__, cards))


def decode(codes: Bytes) -> tuple[Card, ...]:
    """The cards for a row of codes."""
    return tuple(map(CARDS.__getitem__, codes.tolist()))


def clean_decks(lines: list[str], rules: Rules) -> Bytes | None:
    """A row of codes for each line, if every line is a whole deck written like `TD 9h AS`."""
    width = 3 * len(rules.deck)
    if set(map(len, lines)) != {width - 1}:
        return None
    text = np.frombuffer(" ".join([*lines, ""]).encode("ascii", "replace"), np.uint8).reshape(-1, width)
    decks = np.empty((len(lines), len(rules.deck)), np.uint8)
    return decks if _read_clean(text, _BY_LETTERS, decks) else None


@kernel
def _read_clean(text: Bytes, by_letters: Bytes, decks: Bytes) -> bool:
    """With the jokers counted, a row that has every card once has room for nothing else."""
    size = decks.shape[1]
    for row in range(len(decks)):
        seen = jokers = gaps = 0
        for place in range(size):
            code = by_letters[text[row, 3 * place], text[row, 3 * place + 1]]
            decks[row, place] = code
            seen |= 1 << code
            jokers += code == _JOKER
            gaps += text[row, 3 * place + 2] == _SPACE
        if seen & ~(1 << _JOKER) != (1 << _JOKER) - 2 or jokers != size - (_JOKER - 1) or gaps != size:
            return False
    return True
