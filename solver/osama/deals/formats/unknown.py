"""Name the cause when no deal in a file can be read, if it is the notation.

The cause is told from the words at the top of the file, so the layout does not matter.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from osama.deals.deal import UNKNOWN_NOTATION
from osama.deals.formats.boards import HANDS, SORTED_HANDS
from osama.deals.formats.card_columns import card_in
from osama.deals.notation import RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS
from osama.errors import ErrorKind
from osama.game.cards import DECK, RANKS, SUITS, Card
from osama.game.words import quoted

_SAMPLE = 20_000
_RANK = "10|[2-9ATJQK]"
_RANK_AND_SUIT = (
    re.compile(rf"(?P<rank>{_RANK})(?P<suit>[^\W\d]{{1,10}})"),
    re.compile(rf"(?P<suit>[^\W\d]{{1,10}}?)(?P<rank>{_RANK})"),
)
_MOST_RANKS = 9  # a suit's number cards, since its courts may have other letters


def unknown_notation(head: str, errors: Sequence[ErrorKind]) -> str | None:
    """Why a file that begins like this gave only errors of these kinds, or None if each has a cause of its own."""
    if HANDS.search(head[:_SAMPLE]):
        return SORTED_HANDS
    words = re.findall(r"[^\W_]+", head[:_SAMPLE].upper())
    if numbering := _numbering(words):
        return numbering
    if suits := _unknown_suits(words):
        return f"we do not know the suits {', '.join(map(quoted, suits))}; write C, D, H and S, as in TD 9H AS"
    if ranks := _unknown_ranks(head[:_SAMPLE]):
        return f"we do not know the ranks {', '.join(map(quoted, ranks))}; write A, J, Q and K, as in TD 9H AS"
    return UNKNOWN_NOTATION if len(errors) > 1 and set(errors) == {ErrorKind.UNKNOWN_NOTATION} else None


def _numbering(words: list[str]) -> str | None:
    if sum(isinstance(card := card_in(word), Card) and bool(card.suit) for word in words) > len(DECK) // 2:
        return None
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 3]
    high = [number for number in numbers if len(RANKS) + 1 < number < len(DECK)]
    # Beside a column of positions, such numbers would be under two fifths of all that could be cards.
    if len(set(high)) == len(DECK) - len(RANKS) - 2 and 5 * len(high) > 2 * sum(len(word) < 4 for word in words):
        span = "0 to 51" if 0 in numbers and len(DECK) not in numbers else "1 to 52"
        return f"the cards are numbered {span}, which programs do in different orders; write them like TD 9H AS"
    if set(numbers) == set(range(len(RANKS))) and 5 * len(numbers) > len(words):
        return "the ranks are numbered from 0, which may be an ace or a two; number them from 1 (ace) to 13 (king)"
    return None


def _unknown_ranks(text: str) -> list[str]:
    """The letters that come with every suit, as a rank does, and are no ranks of ours."""
    suits = defaultdict(set)
    for rank, suit in re.findall(rf"\b([A-Z])([{SUITS}])\b", text.upper().translate(str.maketrans(SUIT_SYMBOLS))):
        suits[rank].add(suit)
    return sorted(rank for rank, found in suits.items() if len(found) == len(SUITS) and rank not in RANK_SPELLINGS)


def _unknown_suits(words: list[str]) -> list[str]:
    """What comes with nearly every rank, as a suit does, and is no suit of ours."""
    for pattern in _RANK_AND_SUIT:
        ranks = defaultdict(set)
        for match in filter(None, map(pattern.fullmatch, set(words))):
            ranks[match["suit"]].add(RANK_SPELLINGS[match["rank"]])
        suits = {suit for suit, found in ranks.items() if len(found) >= _MOST_RANKS}
        if len(suits) == len(SUITS) and (unknown := sorted(suits - SUIT_SPELLINGS.keys())):
            return unknown
    return []
