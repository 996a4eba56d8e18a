"""One true message for a file in which no deal can be read: what was found in it, and where.

The cause is told from the words at the top of the file, so the layout does not matter.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from osama.deals.deal import UNKNOWN_NOTATION, BadDeal
from osama.deals.formats.boards import SORTED_HANDS, hands_in
from osama.deals.formats.headings import CARD, GROUP, position_doubt, says
from osama.deals.formats.rows import card_in
from osama.deals.formats.text.printed import lines_with_decks
from osama.deals.notation import RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS, tokens_in
from osama.errors import ErrorKind, MalformedError
from osama.game.cards import DECK, RANKS, SUITS, TEN, Card
from osama.game.words import counted, listed, quoted

_SAMPLE = 20_000
_AS_LETTERS = str.maketrans(SUIT_SYMBOLS)
_RANK = "10|[2-9ATJQK]"
_SUIT = r"[^\W\d]{1,10}?|[^\w\s\x00-\x7f]"
_RANK_AND_SUIT = (
    re.compile(rf"(?<![^\W_])(?P<rank>{_RANK}) ??(?P<suit>{_SUIT})(?![^\W_])"),
    re.compile(rf"(?<![^\W_])(?P<suit>{_SUIT})(?P<rank>{_RANK})(?![^\W_])"),
)
_MOST_RANKS = 9  # a suit's number cards, since its courts may have other letters
_ACE_AS_ELEVEN = 11


def one_cause(head: str, bad_deals: Sequence[BadDeal]) -> MalformedError | None:
    """Why a file that begins like this gave only these bad deals, or None if each has a cause of its own."""
    text = head[:_SAMPLE].upper().translate(_AS_LETTERS)
    cause = (
        (hands_in(head[:_SAMPLE]) is not None and SORTED_HANDS)
        or _numbering(re.findall(r"[^\W_]+", text))
        or _unknown_suits(text)
        or _unknown_ranks(text)
        or _no_column_of_cards(head, text)
        or _short_lines(head, bad_deals)
    )
    if cause:
        return MalformedError(cause, kind=ErrorKind.UNKNOWN_NOTATION)
    if all(deal.kind == ErrorKind.NO_DEAL for deal in bad_deals) and (cause := _unread_cards(head, text)):
        return MalformedError(cause, kind=ErrorKind.NO_DEAL)
    foreign = [deal for deal in bad_deals if deal.kind == ErrorKind.UNKNOWN_NOTATION]
    if foreign and len(bad_deals) > 1 and (len(foreign) == len(bad_deals) or not _suited_cards(text)):
        error = MalformedError(foreign[0].cause or UNKNOWN_NOTATION, kind=ErrorKind.UNKNOWN_NOTATION)
        return error.at(foreign[0].place._replace(source=None)) if foreign[0].place else error
    return None


def _suited_cards(text: str) -> int:
    return sum(isinstance(card := card_in(word), Card) and bool(card.suit) for word in re.findall(r"[^\W_]+", text))


def _numbering(words: list[str]) -> str | None:
    suits = sum(word in SUIT_SPELLINGS for word in words)
    if _suited_cards(" ".join(words)) + suits > len(DECK) // 2:
        return None
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 3]
    counts = Counter(numbers)
    high = [number for number in numbers if len(RANKS) + 1 < number < len(DECK)]
    # Beside a column of positions, such numbers would be under two fifths of all that could be cards.
    if len(set(high)) == len(DECK) - len(RANKS) - 2 and 5 * len(high) > 2 * sum(len(word) < 4 for word in words):
        span = "0 to 51" if 0 in counts and len(DECK) not in counts else "1 to 52"
        return f"the cards are numbered {span}, which programs do in different orders; write them like TD 9H AS"
    if 10 * len(numbers) <= len(words):
        return None
    if counts.keys() == set(range(len(RANKS))):
        return "the ranks are numbered from 0, which may be an ace or a two; number them from 1 (ace) to 13 (king)"
    if counts[_ACE_AS_ELEVEN] >= len(SUITS) and counts[TEN] > 3 * max(
        counts[1], counts[12], counts[_ACE_AS_ELEVEN] - 1
    ):
        return "the cards are given as values, with each ace as 11; an ace is worth 1 here, so write it as 1"
    return None


def _unknown_ranks(text: str) -> str | None:
    """Look for letters that come with every suit, as a rank does, and are no ranks of ours."""
    suits = defaultdict(set)
    for rank, suit in re.findall(rf"\b([A-Z])([{SUITS}])\b", text):
        suits[rank].add(suit)
    unknown = sorted(rank for rank, found in suits.items() if len(found) == len(SUITS) and rank not in RANK_SPELLINGS)
    if not unknown:
        return None
    return f"we do not know the ranks {', '.join(map(quoted, unknown))}; write A, J, Q and K, as in TD 9H AS"


def _unknown_suits(text: str) -> str | None:
    """Look for what comes with nearly every rank, as a suit does, and is no suit of ours."""
    for pattern in _RANK_AND_SUIT:
        cards = defaultdict(list)
        for match in pattern.finditer(text):
            cards[match["suit"]].append(match)
        suits = [suit for suit, found in cards.items() if len({each["rank"] for each in found}) >= _MOST_RANKS]
        unknown = sorted(suit for suit in suits if not isinstance(card_in(f"2 {suit}"), Card))
        if len(suits) == len(SUITS) and unknown:
            known, others = (sum(len(cards[suit]) for suit in some) for some in ({*suits} - {*unknown}, unknown))
            line = text.count("\n", 0, min(cards[suit][0].start() for suit in unknown)) + 1
            which = f"the suit{'s' * (len(unknown) > 1)} {', '.join(map(quoted, unknown))}"
            found = f"{counted(known, 'card')}, and from line {line} on {others:,} with {which}, which we do not know"
            return f"{'its first lines have' if len(text) == _SAMPLE else 'it has'} {found}; write C, D, H and S"
    return None


def _no_column_of_cards(head: str, text: str) -> str | None:
    """Is this a table with a row for each card, whose headings name everything but the cards?"""
    header = re.split(r"[,;\t]", head[:_SAMPLE].partition("\n")[0])
    has_rows = any(says(each, GROUP) or position_doubt(each) is not None for each in header)
    if len(header) < 2 or not has_rows or _suited_cards(text) or any(says(each, CARD) for each in header):
        return None
    if text.count("\n") < len(DECK) or any(isinstance(card_in(each), Card) for each in header):
        return None
    return (
        f"the table has the columns {listed([quoted(each.strip()) for each in header])}, and none of them holds cards"
    )


def _unread_cards(head: str, text: str) -> str | None:
    if (cards := _suited_cards(text)) <= len(DECK) // 2:
        return None
    where = f"from line {lines[0] + 1} on" if (lines := lines_with_decks(head[:_SAMPLE])) else "in comments or titles"
    return f"we found {counted(cards, 'card')} {where}, but no deals; list each deck in dealing order, like TD 9H AS"


def _short_lines(head: str, bad_deals: Sequence[BadDeal]) -> str | None:
    """Where every line has as many cards, and they make no decks, a column has been lost."""
    lines = [line for line in head[:_SAMPLE].split("\n")[1:-1] if line.strip()]  # the first may be a header
    counts = {sum(isinstance(token, Card) for token in tokens_in(line)) for line in lines}
    if len(counts) != 1 or max(counts) < 2 or not any(deal.kind == ErrorKind.UNCLEAR_ENDS for deal in bad_deals):
        return None
    return f"each line has {max(counts)} cards, and they make no whole deck of {len(DECK)}; is a column missing?"
