"""Any text as a row of words, with what each could mean. `scan` looks for decks in it.

Card(rank='10', suit='clubs')    Card  rank  10  suit  clubs
10_of_clubs.png                  10  of  clubs  png
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, encode
from osama.deals.formats import headings
from osama.deals.notation import GLYPHS, RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS, tokens_in, without_colours
from osama.engine.kernels import Ints
from osama.game.cards import SUITS, Card, spell

NO_NUMBER = -1
A_LINE = 1000
"""A new line parts two words as far as this many words would."""

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SYMBOLS = {symbol: f" {suit} " for symbol, suit in SUIT_SYMBOLS.items()} | {
    glyph: f" {spell(card for card in tokens_in(glyph) if isinstance(card, Card))} " for glyph in GLYPHS
}
_SUIT_WORDS = SUIT_SPELLINGS | {"DIAMS": "D"}  # as HTML has it
_SPACED = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_IS_MARK = np.isin(np.arange(256), list(b"[](){}|/:="))
_LONGEST_CARD = len("cardQueenOfDiamonds")
_FEWEST_RUN_TOGETHER = 10  # fewer cards with nothing between them may be a hash


class Meaning(NamedTuple):
    """What a word could be. Each is 0 if it could not."""

    card: int = 0  # its code
    rank: int = 0
    suit: int = 0  # counting from 1
    number: int = NO_NUMBER
    case: int = 0  # 1 for capitals, 2 for small letters, and 3 for both
    heads_suit: bool = False
    names_pile: bool = False
    says_play: bool = False


class Words:
    """Each array has an item for each word."""

    def __init__(self, text: str) -> None:
        text = without_colours(text)
        self._split(_NOT_ASCII.sub(_in_ascii, text).encode() if not text.isascii() else text.encode())
        meanings = np.array([_meaning(spelling) for spelling in self._spellings] or [Meaning()], np.int64)

        def each(field: str) -> Any:
            return meanings[:, Meaning._fields.index(field)][self._which]

        self.cards: Ints = each("card")
        self.ranks: Ints = each("rank")
        self.suits: Ints = each("suit")
        self.numbers: Ints = each("number")
        self.cases: Ints = each("case")
        self.heads_suit = each("heads_suit") > 0
        self.names_pile = each("names_pile") > 0
        self.says_play = each("says_play") > 0

    def __len__(self) -> int:
        return len(self._which)

    def spelling(self, place: int) -> str:
        return self._spellings[self._which[place]].decode()  # type: ignore[no-any-return]

    def are_alike(self, places: Ints) -> bool:
        return bool((self._which[places] == self._which[places[0]]).all())

    def _split(self, text: bytes) -> None:
        spaced = text.translate(_SPACED)
        words = spaced.split()
        self._spellings = list(dict.fromkeys(words))
        if runs := {word: cards for word in self._spellings if len(word) > _LONGEST_CARD and (cards := _apart(word))}:
            self._split(re.sub(rb"[0-9A-Za-z]+", _replacing(runs), text))
            return
        numbered = {spelling: number for number, spelling in enumerate(self._spellings)}
        self._which = np.fromiter(map(numbered.__getitem__, words), np.int64, len(words))

        letters = np.frombuffer(text, np.uint8)
        is_letter = np.frombuffer(b" " + spaced, np.uint8) != ord(" ")
        starts = np.flatnonzero(is_letter[1:] > is_letter[:-1])
        self.lines: Ints = np.searchsorted(np.flatnonzero(letters == ord("\n")), starts)
        marks_before = np.searchsorted(np.flatnonzero(_IS_MARK[letters]), starts)
        self.distances: Ints = np.arange(len(words)) + marks_before + A_LINE * self.lines
        """How far each word is from the start, in words, brackets and lines. It tells what stands close together."""


def _in_ascii(match: re.Match[str]) -> str:
    """A suit's symbol becomes its letter. Any other letter becomes one that is in no card, so its word is none."""
    return _SYMBOLS.get(match[0]) or ("z" if match[0].isalnum() else " ")


def _apart(word: bytes) -> bytes | None:
    """A word with spaces between its cards, if it is a long run of cards that have suits."""
    cards = [token for token in tokens_in(word.decode()) if isinstance(token, Card)]
    return spell(cards).encode() if sum(bool(card.suit) for card in cards) >= _FEWEST_RUN_TOGETHER else None


def _replacing(words: dict[bytes, bytes]) -> Callable[[re.Match[bytes]], bytes]:
    return lambda match: words.get(match[0], match[0])


@lru_cache(maxsize=4096)
def _meaning(spelling: bytes) -> Meaning:
    word = spelling.decode()
    capitals = word.upper()
    if word.isdigit():
        return Meaning(rank=RANK_SPELLINGS.get(word, 0), number=int(word) if len(word) < 16 else NO_NUMBER)
    if len(word) > _LONGEST_CARD:
        return Meaning()
    return Meaning(
        card=_card(capitals.removeprefix("CARD")),
        rank=RANK_SPELLINGS.get(capitals, 0),
        suit=SUITS.index(_SUIT_WORDS[capitals]) + 1 if capitals in _SUIT_WORDS else 0,
        case=1 if word.isupper() else 2 if word.islower() else 3,
        heads_suit=headings.says(word, headings.SUIT),
        names_pile=headings.says(word, headings.PILE),
        says_play=headings.says(word, headings.PLAY),
    )


def _card(word: str) -> int:
    """The code of the card that a word spells, with its suit. Among other words, `X` or `Jo` is no joker."""
    if word in ("JK", "JOKER", "REDJOKER", "BLACKJOKER"):
        return JOKER_CODE
    tokens = tokens_in(word)
    return encode(tokens)[0] if len(tokens) == 1 and isinstance(tokens[0], Card) and tokens[0].suit else 0
