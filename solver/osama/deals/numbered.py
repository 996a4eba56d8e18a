"""The numbered deals of Microsoft FreeCell and PySolFC: `ms:617`, `pysol:32001`, `ms:1-32000`."""

import re
from collections.abc import Iterator

from osama.errors import MalformedError
from osama.game.cards import Card
from osama.words import quoted

_HIGHEST = {"ms": 2**33 - 1, "pysol": 10**20}
_FAMILY = re.compile(r"\s*((ms|pysol(fc)?)\s*(:|[-#]?\s*[0-9]+\s*$)|freecell:[0-9]+\s*$)", re.IGNORECASE)
_NUMBERS = re.compile(r"(ms|pysol)\s*:\s*([0-9]{1,30})(?:\s*(?:[-\u2013]|\.\.)\s*([0-9]{1,30}))?")


def is_numbered(text: str) -> bool:
    """Is this text meant as a deal number or a range of them?"""
    return bool(_FAMILY.match(text))


def numbered_deals(text: str) -> Iterator[tuple[str, tuple[Card, ...]]]:
    """The name and cards of each deal meant. Raises MalformedError before the first, if at all."""
    if not (match := _NUMBERS.fullmatch(text.strip().lower())):
        raise MalformedError(f"{quoted(text.strip())} is not a deal number like ms:617 or a range like ms:1-100")
    family, first, last = match[1], int(match[2]), int(match[3] or match[2])
    if not 1 <= first <= last <= _HIGHEST[family]:
        raise MalformedError(f"{family} deals run upward from 1 to {_HIGHEST[family]}, unlike {quoted(text.strip())}")
    return ((f"{family}:{number}", _deal(family, number)) for number in range(first, last + 1))


def _deal(family: str, number: int) -> tuple[Card, ...]:
    from pysol_cards.cards import createCards
    from pysol_cards.random import shuffle
    from pysol_cards.random_base import RandomBase

    generator = RandomBase.DEALS_MS if family == "ms" else RandomBase.DEALS_PYSOLFC
    bottom_first = shuffle(createCards(1), number, generator)
    return tuple(Card(card.rank, card.suit_s()) for card in reversed(bottom_first))


def deals_in_ranges(text: str) -> int:
    """How many deals the ranges in some text stand for, without making them."""
    return sum(max(0, int(last) - int(first) + 1) for _, first, last in _NUMBERS.findall(text.lower()) if last)
