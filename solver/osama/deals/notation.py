"""The grammar of cards.

    text = word, with any separators between
    word = card+
    card = rank ["of"] suit | suit rank | rank | joker

Case is ignored, suit symbols and playing-card glyphs count as the letters that they stand for,
and a suit that is a word by itself joins its rank. An ace may be 14, and 3.0 is 3.

This is the referee for the compiled `tokenizer`, and reads whatever that declines.
"""

import re
import unicodedata
from functools import lru_cache
from operator import itemgetter

from osama.deals.deal import Token
from osama.errors import MalformedError
from osama.game.cards import DECK, JOKER, RANKS, TEN, Card
from osama.game.rules import Rules
from osama.game.words import quoted

_RANK_NAMES = ["ACE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "TEN", "JACK", "QUEEN", "KING"]
RANK_SPELLINGS = {"0": TEN, "14": 1, "DEUCE": 2} | {
    spelling: rank
    for rank, (letter, name) in enumerate(zip(RANKS, _RANK_NAMES, strict=True), 1)
    for spelling in (letter, name, str(rank), f"{rank:02}")
}
SUIT_SPELLINGS = {
    spelling: name[0] for name in ("CLUB", "DIAMOND", "HEART", "SPADE") for spelling in (name + "S", name, name[0])
}
JOKER_SPELLINGS = {"JK", "JO", "JKR", "JOKER", "X", "XX", "*"}

# 11 to 14 and 01 to 09 are one card only if no other rank touches them: 11 is a jack, but 911 is 9 A A.
_RANK = rf"{'|'.join(_RANK_NAMES)}|DEUCE|10|(?<![0-9AJQKT])(?:1[1-4]|0[1-9])(?![0-9AJQKT])|[0-9ATJQK]"
_SUIT = "|".join(SUIT_SPELLINGS)
# JK is a jack and a king unless it stands alone or among suited cards.
_JOKER = r"JOKER|(?<=[CDHS])JK|^JK(?=(?:JK)?..?[CDHS]|[CDHS]..)"
_CARD = re.compile(rf"{_JOKER}|({_RANK})(?:(?:OF)?({_SUIT}))?|({_SUIT})({_RANK})")
_COLOURED_JOKER = re.compile(r"(?:RED|BLACK|BIG|LITTLE)[ _]?JOKER")
_WORD = re.compile(r"""[^\s,;:.|/\\_()\[\]{}<>"'\-\u2010-\u2015\u2018-\u201f\xb7\u2022\u2192]+""")
_COLOUR = re.compile(r"(?:\x1b|\\x1[bB]|\\u001[bB]|\\033|\\e|\^\[)\[[0-9;]*[A-Za-z]")
_DECIMAL = re.compile(r"(?<![^\W_])(?<!\.)[0-9]{1,2}\.(?:0+|[0-9]+E\+0[01])(?![^\W_]|\.)")

_SHAPE = re.compile(r"(?:(?:BLACK|WHITE|HEAVY|MEDIUM|SMALL) )*(CLUB|DIAMOND|HEART|SPADE)(?: SUIT)?")
SUIT_SYMBOLS = {
    symbol: shape[1][0]
    for symbol in map(chr, (*range(0x25A0, 0x27C0), *range(0x2B00, 0x2B30)))  # Unicode's shapes, symbols and dingbats
    if (shape := _SHAPE.fullmatch(unicodedata.name(symbol, "")))
}
"""Every symbol that Unicode calls a club, a diamond, a heart or a spade, such as ♦, ♢ and ◇."""
MAY_HAVE_SUITS = re.compile(
    r"(?<![A-Z])[AJQKT]?[CDHS][AJQKT]?(?![A-Z])|CLUB|DIAM|HEART|SPADE|SUIT|[^\x00-\x7f]", re.IGNORECASE | re.ASCII
)
"""A text in which this finds nothing has no deck with suits."""
_GLYPH_NAMES = {chr(code): unicodedata.name(chr(code), "").split()[2:] for code in range(0x1F0A0, 0x1F0E0)}
GLYPHS = {glyph: "JOKER" for glyph, words in _GLYPH_NAMES.items() if "JOKER" in words} | {
    glyph: " ".join(words) for glyph, words in _GLYPH_NAMES.items() if words and words[0] in _RANK_NAMES
}
_CLEAN = {str(card): card for card in (*DECK, JOKER)}
_CLEAN_WORDS = {False: set(map(str, DECK)), True: set(_CLEAN)}  # without jokers, and with them
_INVISIBLE = "\ufe0e\ufe0f\ufeff\u200b\u200e\u200f\x1a"
_SYMBOLS = str.maketrans(
    SUIT_SYMBOLS | dict.fromkeys(_INVISIBLE, "") | {glyph: f" {name} " for glyph, name in GLYPHS.items()}
)


def tokens_in(text: str) -> list[Token]:
    """The cards in some text, in order. A word that is not made of cards stays as a string."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_SYMBOLS))
    text = text.upper()
    if "JOKER" in text:
        text = _COLOURED_JOKER.sub("JOKER", text)
    if "." in text:
        text = _DECIMAL.sub(_whole_number, text)
    return [token for word in _joined(_WORD.findall(text)) for token in _word(word)]


def without_colours(text: str) -> str:
    """The text with a space for each of a terminal's colour codes, whether it is raw or spelled out."""
    return _COLOUR.sub(" ", text) if "\x1b" in text or "\\" in text or "^[" in text else text


def parse_cards(text: str) -> tuple[Card, ...]:
    """Any number of cards, in any notation. Raises MalformedError, quoting a word that is no card."""
    cards = []
    for token in tokens_in(text):
        if isinstance(token, str):
            raise MalformedError(f"{quoted(token)} is not a card")
        cards.append(token)
    return tuple(cards)


def clean_deck(text: str, rules: Rules) -> tuple[Card, ...] | None:
    """The cards, if the text is a whole deck just as we would write it. That is far quicker to tell than to read."""
    words = text.split(" ")
    if len(words) != len(rules.deck) or set(words) != _CLEAN_WORDS[rules.jokers]:
        return None
    if rules.jokers and words.count(str(JOKER)) != 2:  # then some other card is there twice
        return None
    return itemgetter(*words)(_CLEAN)  # type: ignore[no-any-return]


def _whole_number(decimal: re.Match[str]) -> str:
    """Write 3.0 as 3. A fraction stays as it is, and so does 0.0, which is two tens with a stop between them."""
    number = float(decimal[0])
    return str(int(number)) if number.is_integer() and number else decimal[0]


def _joined(words: list[str]) -> list[str]:
    """The words, with each lone suit joined to the rank before it, or after it if the text begins with a suit."""
    if SUIT_SPELLINGS.keys().isdisjoint(words):
        return words
    suit_first = next(word in SUIT_SPELLINGS for word in words if word in SUIT_SPELLINGS or word in RANK_SPELLINGS)
    left, right = (SUIT_SPELLINGS, RANK_SPELLINGS) if suit_first else (RANK_SPELLINGS, SUIT_SPELLINGS)
    joined: list[str] = []
    for word in words:
        if word in right and joined and joined[-1] in left:
            joined[-1] += word
        elif word != "OF":
            joined.append(word)
    return joined


def _word(word: str) -> tuple[Token, ...]:
    return _short_word(word) if len(word) <= len("QUEENOFDIAMONDS") else _packed(word)


@lru_cache(maxsize=4096)
def _short_word(word: str) -> tuple[Token, ...]:
    """The cards in a short word, if all have suits or none has. Otherwise the word itself.

    So DATA is not three cards. Nor is a number of two digits two cards: 15 is not an ace and a five.
    """
    if word in JOKER_SPELLINGS:
        return (JOKER,)
    tokens = _packed(word)
    if not all(isinstance(token, Card) for token in tokens):
        return (word,)
    have_suits = {bool(token.suit) for token in tokens if isinstance(token, Card) and token != JOKER}
    is_number = word.isdigit() and len(word) == len(tokens) == 2
    if len(have_suits) > 1 or is_number:
        return (word,)
    return tokens


def _packed(word: str) -> tuple[Token, ...]:
    """Cards with nothing between them, and whatever else is among them."""
    tokens: list[Token] = []
    end = 0
    for match in _CARD.finditer(word):
        if match.start() > end:
            tokens.append(word[end : match.start()])
        rank, suit = match[1] or match[4], match[2] or match[3]
        tokens.append(Card(RANK_SPELLINGS[rank], SUIT_SPELLINGS.get(suit, "")) if rank else JOKER)
        end = match.end()
    return (*tokens, word[end:]) if end < len(word) else tuple(tokens)
