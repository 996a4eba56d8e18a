"""Decks in what a program prints: logs, dumps of objects, XML, the names of pictures.

`scan` finds the cards, and `belief` says whether to believe them, and in what order. This adds a name, and tells a
board. Lines that `lines` can read are left to it, and comments are passed over. That is decided deck by deck, since a
file may have both kinds, and is never held whole.
"""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, decode
from osama.deals.deal import FEWEST_CARDS, NEARLY_A_DECK, Token
from osama.deals.formats import wrapped
from osama.deals.formats.boards import refusal
from osama.deals.formats.comments import comment_on, without_comments
from osama.deals.formats.text.belief import Context, DeckLine, believed
from osama.deals.formats.text.lines import count_suited, has_only_typos, read_line
from osama.deals.formats.text.regular import are_plainly_regular
from osama.deals.formats.text.scan import TOO_FEW, Find, other_runs, scan
from osama.deals.formats.text.skim import BETWEEN_GROUPS
from osama.deals.formats.text.words import Words
from osama.deals.notation import tokens_in
from osama.engine.kernels import Bytes, Flags, Ints
from osama.errors import NOWHERE, ErrorKind, MalformedError
from osama.game.cards import DECK, SUITS, Card
from osama.game.words import counted

_LABEL = re.compile(r"""\s*([^\[\]{}()<>="'\x1b]{1,80}):\s""")
_WORDS_A_CARD = 3  # as in Ten of Diamonds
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


def printed_decks(text: str, size: int, is_unread: Flags) -> list[Printed]:
    """The decks, and the other runs of cards, that `lines` would not read.

    Lines that are not `is_unread` have been read in bulk.
    """
    words, lines, finds = _scanned(text, size)
    spans = [_span(find, words) for find in finds]
    is_ours = [
        is_unread[first : last + 1].any() and not _is_plain(find, lines[first : last + 1])
        for find, (first, last) in zip(finds, spans, strict=True)
    ]
    our_lines = {line for span in compress(spans, is_ours) for line in span}  # a line is never shared with the grammar
    ours = [find for find, (first, last) in zip(finds, spans, strict=True) if first in our_lines or last in our_lines]
    ours = _with_the_plainly_regular_marked(ours, words)
    return [_printed(find, before, words, lines, size) for before, find in zip([None, *ours], ours, strict=False)]


def cards_in(text: str) -> list[Token]:
    """The cards in a cell or a string: by the grammar, or else those of the one deck that is printed there."""
    try:
        return deck_in(text)
    except MalformedError:
        return tokens_in(text)


def deck_in(text: str) -> list[Token]:
    """As `cards_in`, but it raises MalformedError if a deck is printed there that cannot be believed."""
    tokens = tokens_in(text)
    if (
        all(isinstance(token, Card) for token in tokens)
        or max(len(tokens) - NEARLY_A_DECK, count_suited(tokens) - FEWEST_CARDS) < 0
    ):
        return tokens
    has_jokers = len(re.findall(r"(?i)joker|\bjk\b", text)) in range(1, NEARLY_A_DECK)  # more would be a field's name
    size = len(DECK) + 2 * has_jokers
    words, lines, finds = _scanned(text, size)
    if len(finds) != 1 or (finds[0].kind != wrapped.WHOLE and has_only_typos(tokens)):
        return tokens
    deck = _printed(finds[0], None, words, lines, size)
    if error := (deck.groups and refusal(NOWHERE, decode(deck.codes), *deck.groups)) or deck.error:
        raise error
    return list(decode(deck.codes))


def lines_with_decks(text: str) -> list[int]:
    """The line, counted from 0, on which each deck in a text begins, if it is whole or nearly so."""
    words = Words(without_comments(text))
    return [int(words.lines[find.places[0]]) for find in scan(words, len(DECK)) if len(find.codes) >= NEARLY_A_DECK]


def _scanned(text: str, size: int) -> tuple[Words, list[str], list[Find]]:
    words = Words(without_comments(text))
    finds = scan(words, size)
    finds = sorted([*finds, *other_runs(words, finds)], key=lambda find: find.places[0])
    return words, text.split("\n") if finds else [], finds


def _with_the_plainly_regular_marked(finds: list[Find], words: Words) -> list[Find]:
    if not (whole := [find for find in finds if find.kind == wrapped.WHOLE]):
        return finds
    codes, places = np.stack([find.codes for find in whole]), np.stack([find.places for find in whole])
    flags = iter(are_plainly_regular(codes, places, words).tolist())
    return [find._replace(is_regular=next(flags)) if find.kind == wrapped.WHOLE else find for find in finds]


def _span(find: Find, words: Words) -> tuple[int, int]:
    return int(words.lines[find.places[0]]), int(words.lines[find.places[-1]])


def _is_plain(find: Find, texts: Sequence[str]) -> bool:
    """Does the grammar read these lines as just this deck? Or, for a damaged one, as cards with a typing error?"""
    texts = [*map(without_comments, texts)]
    lines = map(read_line, texts)
    if find.kind != wrapped.WHOLE:
        if len(texts) >= len(find.codes) and read_line(texts[-1]).name:
            return False  # to the grammar, each named card would be a stray
        typed = (line.tokens for line in lines if not line.is_title and has_only_typos(line.tokens))
        return sum(map(count_suited, typed)) >= len(find.codes)
    if find.places[-1] - find.places[0] > _WORDS_A_CARD * len(find.codes):
        return False
    if any(BETWEEN_GROUPS.search(text.encode()) for text in texts):
        return False
    unread = decode(find.codes)
    for number, line in enumerate(lines):
        tokens = () if line.is_title else tuple(line.without_closing_zero().tokens)
        is_strange = number and (line.name or (line.is_title and line.tokens))
        if unread[: len(tokens)] != tokens or not (tokens or number) or is_strange:
            return False
        unread = unread[len(tokens) :]
    return not unread


def _printed(find: Find, before: Find | None, words: Words, lines: list[str], size: int) -> Printed:
    first, last = _span(find, words)
    codes = find.codes if find.has_suits else _without_suits(find.codes)
    deck = Printed(first, last, codes, find.kind == wrapped.WHOLE, _name(lines[first : last + 1]))
    if find.kind == wrapped.UNCLEAR or (find.kind == TOO_FEW and len(codes) >= size):
        return deck._replace(error=wrapped.unclear_error(len(codes)))
    if find.kind == TOO_FEW:
        cause = f"{counted(len(codes), 'card')}, not {size}"
        return deck._replace(error=MalformedError(cause, kind=ErrorKind.NOT_A_DECK))
    if not deck.is_whole:
        return deck
    if find.is_disputed:
        return deck._replace(error=MalformedError("each card is given in two ways that disagree; keep only one"))
    if find.strays >= FEWEST_CARDS or (before and _is_another_list(before, find, words)):
        cause = "more cards follow the deck on its line, or come before it; put each deck on a line of its own"
        return deck._replace(error=MalformedError(cause, kind=ErrorKind.UNKNOWN_NOTATION))
    deck = deck._replace(groups=_groups(find.places, words))
    try:
        ordered = believed(find.codes, _context(find, words, lines), None if find.is_regular else (find.places, words))
    except MalformedError as error:
        return deck._replace(error=error)
    return deck._replace(codes=ordered if find.has_suits else _without_suits(ordered))


def _context(find: Find, words: Words, lines: list[str]) -> Context:
    first, last = _span(find, words)
    counts = np.bincount(words.lines[find.places] - first).tolist()
    above, below = lines[first - 1] if first else "", lines[last + 1] if last + 1 < len(lines) else ""
    own = zip([above, *lines[first : last + 1]], [0, *counts], strict=True)
    heading, *rest = (DeckLine(text, cards, "", comment_on(text, False)) for text, cards in own)
    return Context(rest, heading, below)


def _is_another_list(before: Find, find: Find, words: Words) -> bool:
    """Does it share a line with the deck before, under a word which that one lacks, as in `deck=[...] played=[...]`?"""
    line = words.lines[find.places[0]]
    if words.lines[before.places[-1]] != line:
        return False
    start = min(before.places[0], np.searchsorted(words.lines, line))
    earlier, between = words.forms[start : before.places[-1]], words.forms[before.places[-1] : find.places[0]]
    return bool(len(np.setdiff1d(between[-_WORDS_A_CARD:], earlier)))


def _without_suits(codes: Bytes) -> Bytes:
    return np.where(codes < JOKER_CODE, JOKER_CODE + 1 + (codes - 1) // len(SUITS), codes)


def _name(lines: list[str]) -> str | None:
    """What comes before a colon at the start of a deck, unless that is a field or a stamp that every card has."""
    if not _LABEL.match(lines[0]):
        return None
    lines = [*map(without_comments, lines)]
    label = _LABEL.match(lines[0])
    name = label[1].strip() if label else ""
    if not name or sum(line.count(name.split()[-1] + ":") for line in lines) > 1:
        return None
    return name if sum(bool(_LABEL.match(line)) for line in lines[1:3]) < 2 else None


def _groups(places: Ints, words: Words) -> tuple[list[int], list[str]] | None:
    """The sizes of the groups that wider gaps part the cards into, and the words among them that may be labels."""
    gaps = np.diff(words.distances[places])
    among, narrowest = slice(places[0], places[-1]), gaps.min()
    if gaps.max() <= narrowest + 1 and not (words.names_pile[among].any() or words.says_play[among].any()):
        return None
    ends = np.flatnonzero(gaps > narrowest + 1)
    piles, plays = (places[0] + np.flatnonzero(flags[among]) for flags in (words.names_pile, words.says_play))
    if len(piles) >= _MOST_PILES:  # a word that nearly every card has is a field
        piles = piles[:0]
    if not (0 < len(ends) < _MOST_PILES or len(piles) or len(plays)):
        return None
    before = range(max(0, places[0] - np.diff(places).min() - 2), places[0]) if len(piles) else ()  # the first pile's
    return np.diff([-1, *ends, len(gaps)]).tolist(), [words.spelling(place) for place in (*before, *piles, *plays)]
