"""Decks in what a program prints: logs, dumps of objects, XML, the names of pictures.

`scan` finds the cards. This adds what a scan cannot know, which is their order, a name, and whether they are a board.
Lines that `lines` can read are left to it, and comments are passed over.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from osama.deals.codes import decode
from osama.deals.deal import NEARLY_A_DECK, Token
from osama.deals.formats import headings, wrapped
from osama.deals.formats.boards import refusal
from osama.deals.formats.comments import without_comments
from osama.deals.formats.order import Numbering, dealing_order
from osama.deals.formats.text.lines import read_line
from osama.deals.formats.text.scan import Find, scan
from osama.deals.formats.text.words import NO_NUMBER, Words
from osama.deals.notation import tokens_in
from osama.engine.kernels import Bytes, Flags, Ints
from osama.errors import NOWHERE, ErrorKind, MalformedError
from osama.game.cards import DECK, Card

_LABEL = re.compile(r"""\s*([^\[\]{}()<>="'\x1b]{1,80}):\s""")
_FEWEST_STRAYS = 3  # one or two may be `top=3C`, or words like `as`
_FARTHEST_NUMBER = 40  # words from its card
_WORDS_A_CARD = 3  # as in Ten of Diamonds
_LONGEST_TYPO = len("10X")
_MOST_PILES = 14


class Printed(NamedTuple):
    """A deck, or what is meant as one. Lines are counted from 0."""

    first: int
    last: int
    codes: Bytes  # in dealing order
    is_whole: bool
    name: str | None = None
    error: MalformedError | None = None  # other than that it is not whole
    groups: tuple[list[int], list[str]] | None = None  # their sizes and labels, if it may be a board or hands


def printed_decks(text: str, size: int, is_unread: Callable[[int, int], bool] | None = None) -> list[Printed]:
    """The decks in a text that `lines` would not read. There are none unless one of them is whole, or nearly.

    `is_unread` spares that test: it says whether the tokenizer declined any line from a first to a last.
    """
    text = without_comments(text)
    words = Words(text)
    finds = scan(words, size)
    lines = text.split("\n") if finds else []
    spans = [tuple(words.lines[find.places[[0, -1]]].tolist()) for find in finds]
    is_ours = [
        (is_unread is None or is_unread(first, last)) and not _is_plain(find, lines[first : last + 1])
        for find, (first, last) in zip(finds, spans, strict=True)
    ]
    our_lines = {line for span in compress(spans, is_ours) for line in span}  # a line is never shared with the grammar
    decks = [
        _printed(find, words, numberings, first, lines[first : last + 1])
        for find, numberings, (first, last) in zip(finds, _numberings(finds, words), spans, strict=True)
        if first in our_lines or last in our_lines
    ]
    return decks if any(len(deck.codes) >= NEARLY_A_DECK for deck in decks) else []


def cards_in(text: str) -> list[Token]:
    """The cards in a cell or a string: by the grammar, or else those of the one deck that is printed there."""
    tokens = tokens_in(text)
    if len(tokens) >= NEARLY_A_DECK and any(isinstance(token, str) for token in tokens):
        decks = printed_decks(text, len(DECK) + 2 * bool(re.search(r"(?i)joker|\bjk\b", text)))
        if len(decks) == 1 and not decks[0].error:
            cards = decode(decks[0].codes)
            if not (decks[0].groups and refusal(NOWHERE, cards, *decks[0].groups)):
                return list(cards)
    return tokens


def lines_with_decks(text: str) -> list[int]:
    """The line, counted from 0, on which each deck in a text begins, if it is whole or nearly so."""
    words = Words(without_comments(text))
    return [int(words.lines[find.places[0]]) for find in scan(words, len(DECK)) if len(find.codes) >= NEARLY_A_DECK]


def _is_plain(find: Find, texts: Iterable[str]) -> bool:
    """Does the grammar read these lines as just this deck? Or, for a damaged one, as cards with a typing error?"""
    lines = map(read_line, texts)
    if find.kind != wrapped.WHOLE:
        typed = (line.tokens for line in lines if not line.is_title and _has_only_typos(line.tokens))
        suited = sum(isinstance(token, Card) and bool(token.suit) for tokens in typed for token in tokens)
        return len(find.codes) / 2 < suited < 2 * len(find.codes)
    if find.places[-1] - find.places[0] > _WORDS_A_CARD * len(find.codes):
        return False
    unread = decode(find.codes)
    for number, line in enumerate(lines):
        tokens = () if line.is_title else tuple(line.without_closing_zero().tokens)
        if unread[: len(tokens)] != tokens or not (tokens or number):
            return False
        unread = unread[len(tokens) :]
    return not unread


def _has_only_typos(tokens: Sequence[Token]) -> bool:
    words = [token for token in tokens if isinstance(token, str)]
    return 4 * len(words) <= len(tokens) and all(len(word) <= _LONGEST_TYPO for word in words)


def _printed(find: Find, words: Words, numberings: list[Numbering], first: int, lines: list[str]) -> Printed:
    deck = Printed(first, first + len(lines) - 1, find.codes, find.kind == wrapped.WHOLE, _name(lines))
    if find.kind == wrapped.UNCLEAR:
        return deck._replace(error=wrapped.unclear_error(len(find.codes)))
    if not deck.is_whole:
        return deck
    if find.is_disputed:
        return deck._replace(error=MalformedError("each card is given in two ways that disagree; keep only one"))
    if find.strays >= _FEWEST_STRAYS:
        cause = "more cards follow the deck on its line, or come before it; put each deck on a line of its own"
        return deck._replace(error=MalformedError(cause, kind=ErrorKind.UNKNOWN_NOTATION))
    try:
        codes = find.codes[dealing_order(decode(find.codes), numberings)] if numberings else find.codes
    except MalformedError as error:
        return deck._replace(error=error)
    return deck._replace(codes=codes, groups=_groups(find.places, words))


def _name(lines: list[str]) -> str | None:
    """What comes before a colon at the start of a deck, unless that is a field or a stamp that every card has."""
    label = _LABEL.match(lines[0])
    name = label[1].strip() if label else ""
    if not name or sum(line.count(name.split()[-1] + ":") for line in lines) > 1:
        return None
    return name if sum(bool(_LABEL.match(line)) for line in lines[1:3]) < 2 else None


def _groups(places: Ints, words: Words) -> tuple[list[int], list[str]] | None:
    """The sizes of the groups that wider gaps part the cards into, and the words among them that may be labels."""
    gaps = np.diff(words.distances[places])
    ends = np.flatnonzero(gaps > gaps.min() + 1)
    among = slice(places[0], places[-1])
    piles, plays = (places[0] + np.flatnonzero(flags[among]) for flags in (words.names_pile, words.says_play))
    if len(piles) >= _MOST_PILES:  # a word that nearly every card has is a field
        piles = piles[:0]
    if not (0 < len(ends) < _MOST_PILES or len(piles) or len(plays)):
        return None
    before = range(max(0, places[0] - np.diff(places).min() - 2), places[0]) if len(piles) else ()  # the first pile's
    return np.diff([-1, *ends, len(gaps)]).tolist(), [words.spelling(place) for place in (*before, *piles, *plays)]


def _numberings(finds: list[Find], words: Words) -> list[list[Numbering]]:
    """For each find, the numbers at a fixed distance from its cards that could put them in another order."""
    numberings: list[list[Numbering]] = [[] for _ in finds]
    whole = [number for number, find in enumerate(finds) if find.kind == wrapped.WHOLE]
    if not whole:
        return numberings
    places = np.array([finds[number].places for number in whole])
    for heading, numbers, are_different in _numbered_fields(places, words):
        doubt = headings.position_doubt(heading)
        in_order = (np.diff(numbers) > 0).all(axis=1)
        counts = np.ptp(numbers, axis=1) == numbers.shape[1] - 1
        if doubt is None:
            matters = are_different & counts & ~in_order & (not headings.says(heading, headings.IDENTITY))
            if matters.any() and (above := _position_heading_before(finds[0].places[0], words)):
                heading, doubt = above, 0
        else:
            matters = are_different | ((doubt <= headings.SURE_POSITION) & (numbers != NO_NUMBER).all(axis=1))
        for row in np.flatnonzero(matters):
            numberings[whole[row]].append(Numbering(heading, doubt, numbers[row].tolist()))
    return numberings


def _position_heading_before(place: int, words: Words) -> str | None:
    """A table in HTML or SQL has its headings once, ahead of the cards."""
    ahead = map(words.spelling, range(max(0, place - _FARTHEST_NUMBER), place))
    return next((word for word in ahead if headings.position_doubt(word) == 0), None)


def _numbered_fields(places: Ints, words: Words) -> Iterator[tuple[str, Ints, Flags]]:
    """Each heading that has numbers after it, those numbers for each deck, and whether they all differ there.

    The next card's number is a fixed distance away too, and so is the last one's. Those fit fewer decks, since the
    last card has no next one, or else stand farther off.
    """
    step = max(1, int(np.median(np.diff(places))))
    reach = min(_FARTHEST_NUMBER, step)
    padded = np.pad(words.numbers, reach, constant_values=NO_NUMBER)
    fields = defaultdict(list)
    for away in range(-reach, reach + 1):
        numbers = padded[places + away + reach]
        is_full = (numbers != NO_NUMBER).all(axis=1)
        if is_full.any():
            are_different = is_full & (np.diff(np.sort(numbers)) > 0).all(axis=1)
            cards = places[is_full.argmax()]
            heading = words.spelling(cards[1] + away - 1) if words.are_alike(cards[1:] + away - 1) else ""
            distance = np.abs(words.distances[cards + away] - words.distances[cards]).sum()
            fit = are_different.sum(), is_full.sum(), (np.diff(numbers) > 0).all(axis=1).sum(), -distance
            fields[away % step].append((fit, heading, numbers, are_different))
    for found in fields.values():
        yield max(found, key=lambda each: each[0])[1:]
