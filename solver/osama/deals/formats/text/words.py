"""Any text as a row of words, with what each could mean. `scan` looks for decks in it.

Card(rank='10', suit='clubs')    Card  rank  10  suit  clubs
10_of_clubs.png                  10  of  clubs  png
"""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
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
_STEP_IN_DEPTH = np.isin(np.arange(256), list(b"[({")).astype(np.int64) - np.isin(np.arange(256), list(b"])}"))
_PLACEHOLDER = re.compile(r"""(?<![^\s,'"])[*?]+(?![^\s,'"\]])""")
_MAY_BE_A_JOKER = re.compile(r"[RB]J|J[RBO12]|JK[R12]?|X[X12]?|\w*JOKER\w*")
_HEXADECIMAL = re.compile(rb"[0-9A-Fa-f]+")
_MOST_DIGITS = 18  # that fit in an integer
_LONGEST_CARD = len("cardQueenOfDiamonds")
_FEWEST_RUN_TOGETHER = 10  # fewer cards with nothing between them may be a hash


class Meaning(NamedTuple):
    """What a word could be. Each is 0 if it could not."""

    card: int = 0  # its code
    rank: int = 0
    suit: int = 0  # counting from 1
    number: int = NO_NUMBER
    digits: int = NO_NUMBER  # the number in it, even among letters, as in `card12`
    may_be_joker: bool = False
    case: int = 0  # 1 for capitals, 2 for small letters, and 3 for both
    heads_suit: bool = False
    names_pile: bool = False
    says_play: bool = False


class Words:
    """Each array has an item for each word."""

    def __init__(self, text: str) -> None:
        self._text = text = without_colours(text)
        text = _PLACEHOLDER.sub(" X ", text) if "*" in text or "?" in text else text
        self._split(_NOT_ASCII.sub(_in_ascii, text).encode() if not text.isascii() else text.encode())
        meanings = np.array([_meaning(spelling) for spelling in self._spellings] or [Meaning()], np.int64)

        def each(field: str) -> Any:
            return meanings[:, Meaning._fields.index(field)][self.which]

        self.cards: Ints = each("card")
        self.ranks: Ints = each("rank")
        self.suits: Ints = each("suit")
        self.numbers: Ints = each("number")
        self.cases: Ints = each("case")
        self.heads_suit = each("heads_suit") > 0
        self.names_pile = each("names_pile") > 0
        self.says_play = each("says_play") > 0
        self.digits: Ints = each("digits")
        self.may_be_joker = each("may_be_joker") > 0
        self.has_letters = each("case") > 0
        self.is_value = (self.digits != NO_NUMBER) | (self.ranks > 0) | (self.suits > 0) | (self.cards > 0)
        self.value_places: Ints = np.flatnonzero(self.is_value)
        self.forms: Ints = np.where(self.is_value, -1, self.which)
        """As `which`, but all values are alike."""

    def __len__(self) -> int:
        return len(self.which)

    def spelling(self, place: int) -> str:
        return self._spellings[self.which[place]].decode()  # type: ignore[no-any-return]

    def as_written(self, place: int) -> str:
        """A word, with the number and the sign that make it a label, as in `Player 2:`."""
        word = "*" if self.spelling(place) == "X" and "X" not in self._line_of(place) else self.spelling(place)
        pattern = re.escape(word).replace("z", r"\w")
        found = re.search(rf"(?<![^\W_]){pattern}(?![^\W_])(?: ?[0-9]+(?=:))?[:=]?", self._line_of(place))
        return found[0] if found else word

    def marks_after(self, place: int, end: int) -> str:
        """The brackets between two words."""
        marks = self._letters[self._starts[place] : self._starts[end]].tobytes().decode()
        return " ".join(re.findall(r"[][(){}]+", marks))

    def _line_of(self, place: int) -> str:
        return self._lines[int(self.lines[place])]

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _split(self, text: bytes) -> None:
        spaced = text.translate(_SPACED)
        words = spaced.split()
        self._spellings = list(dict.fromkeys(words))
        if runs := {word: cards for word in self._spellings if len(word) > _LONGEST_CARD and (cards := _apart(word))}:
            self._split(re.sub(rb"[0-9A-Za-z]+", _replacing(runs), text))
            return
        numbered = {spelling: number for number, spelling in enumerate(self._spellings)}
        self.which: Ints = np.fromiter(map(numbered.__getitem__, words), np.int64, len(words))
        """The same for words that are spelled alike."""

        self._letters = letters = np.frombuffer(text, np.uint8)
        is_letter = np.frombuffer(b" " + spaced, np.uint8) != ord(" ")
        self._starts = starts = np.flatnonzero(is_letter[1:] > is_letter[:-1])
        self.lines: Ints = np.searchsorted(np.flatnonzero(letters == ord("\n")), starts)
        marks = np.flatnonzero(_IS_MARK[letters])
        marks_before = np.searchsorted(marks, starts)
        self.distances: Ints = np.arange(len(words)) + marks_before + A_LINE * self.lines
        """How far each word is from the start, in words, brackets and lines. It tells what stands close together."""

        depths = np.cumsum(np.append(0, _STEP_IN_DEPTH[letters[marks]]))
        self.depths: Ints = depths[marks_before]
        """How many brackets are open at each word."""
        self.lows: Ints = self.depths.copy()
        """The fewest that are open between it and the word before."""
        within = marks_before[-1] if len(words) else 0
        np.minimum.at(self.lows, np.searchsorted(starts, marks[:within]), depths[1 : within + 1])


def _in_ascii(match: re.Match[str]) -> str:
    """A suit's symbol becomes its letter. Any other letter becomes one that is in no card, so its word is none."""
    return _SYMBOLS.get(match[0]) or ("z" if match[0].isalnum() else " ")


def _apart(word: bytes) -> bytes | None:
    """A word with spaces between its cards, if it is a long run of cards that have suits."""
    if _HEXADECIMAL.fullmatch(word):
        return None
    cards = [token for token in tokens_in(word.decode()) if isinstance(token, Card)]
    return spell(cards).encode() if sum(bool(card.suit) for card in cards) >= _FEWEST_RUN_TOGETHER else None


def _replacing(words: dict[bytes, bytes]) -> Callable[[re.Match[bytes]], bytes]:
    return lambda match: words.get(match[0], match[0])


@lru_cache(maxsize=4096)
def _meaning(spelling: bytes) -> Meaning:
    word = spelling.decode()
    capitals = word.upper()
    figures = re.sub(r"[^0-9]", "", word)
    digits = int(figures[-_MOST_DIGITS:]) if figures else NO_NUMBER
    if word.isdigit():
        return Meaning(rank=RANK_SPELLINGS.get(word, 0), number=digits, digits=digits)
    if len(word) > _LONGEST_CARD:
        return Meaning(digits=digits, case=3)
    card = _card(capitals.removeprefix("CARD"))
    return Meaning(
        card=card,
        digits=NO_NUMBER if card else digits,
        may_be_joker=bool(_MAY_BE_A_JOKER.fullmatch(capitals)),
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
