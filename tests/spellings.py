"""The ways in which people write a card."""

from osama import Card

RANK_WORDS = ["", *"Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King".split()]  # noqa: SIM905
SUIT_WORDS = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}


def rank(card, ten="T"):
    return str(card)[0].replace("T", ten)


def glyph(card):
    return chr(0x1F0A0 + 16 * "SHDC".index(card.suit) + card.rank + (card.rank > 11))


def symbols(four):
    return lambda card: rank(card, "10") + four["CDHS".index(card.suit)]


SUITED = [
    str,
    glyph,
    symbols("CDHS"),
    symbols("♣♦♥♠"),
    symbols("♧♢♡♤"),
    symbols(["♣\ufe0f", "♦\ufe0f", "❤\ufe0f", "♠\ufe0f"]),
    symbols([" ♣", " ♦", " ♥", " ♠"]),
    lambda card: rank(card, "0") + card.suit,
    lambda card: card.suit + rank(card, "10"),
    lambda card: f"{RANK_WORDS[card.rank]} of {SUIT_WORDS[card.suit]}",
]
# How to write a card, what is read back, and whether cards may be run together.
NOTATIONS = [(write, lambda card: card, write not in SUITED[-4::3]) for write in SUITED] + [
    (rank, lambda card: Card(card.rank), True),
    (lambda card: str(card.rank), lambda card: Card(card.rank), False),
    (lambda card: f"{card.rank}.0", lambda card: Card(card.rank), False),
    (lambda card: str(card.rank if card.rank > 1 else 14), lambda card: Card(card.rank), False),
    (lambda card: str(card.value), lambda card: Card(card.value), False),
]
