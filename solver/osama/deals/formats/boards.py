"""Cards laid out for another game, which give no dealing order.

Piles are named as such, grow like stairs, or were dealt round the table with a short last round.
Hands of thirteen are sorted, and bridge writes each as four suits with stops or their letters between. A record of
play has a word like `trick` or `plays` all through it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from more_itertools import sliced

from osama.deals.deal import Token
from osama.deals.formats import headings
from osama.deals.formats.comments import is_comment
from osama.errors import NOWHERE, MalformedError, Place
from osama.game.cards import SUITS, Card

FEWEST_PILES = 6
"""With fewer, their sizes say nothing."""
SORTED_HANDS = "these are sorted bridge hands, which give no dealing order; list the deck as it was dealt"
RECORD_OF_PLAY = "this is a record of play, which gives no dealing order; list the deck as it was dealt"

_TRICKS = 13
_HOLDING = "[AKQJT0-9-]{0,13}"  # one hand's cards of one suit
_HANDS = re.compile(
    rf"(?:\b[NESW]:|\s|^)(?:(?:{_HOLDING}\.){{3}}{_HOLDING}(?:\s|\"|$)){{4}}"
    rf"|md\|[1-4](?:S{_HOLDING}H{_HOLDING}D{_HOLDING}C{_HOLDING},){{3}}",
    re.MULTILINE,
)
_A_HAND = re.compile(rf"\.{_HOLDING}\.{_HOLDING}\.")  # far quicker to look for
_STAIRS_OR_SHORT_ROUND = re.compile(r"\+{4}|-{4}|^=+-=+$")


def names_pile(label: str) -> bool:
    return headings.says(label.strip().removesuffix(":"), headings.PILE)


def refusal(place: Place, cards: Sequence[Token], sizes: Sequence[int], labels: Sequence[str]) -> MalformedError | None:
    """Why cards in groups of these sizes, with these labels among them, are no deal. None if they may be one."""
    if sum(any(map(_says_play, label.split())) for label in labels) >= _TRICKS - 1:
        return MalformedError(RECORD_OF_PLAY, place=place)
    if list(sizes) == [_TRICKS] * len(SUITS) and all(map(_is_sorted_hand, sliced(cards, _TRICKS))):
        return MalformedError(SORTED_HANDS, place=place)
    steps = "".join({1: "+", 0: "=", -1: "-"}.get(after - before, "?") for before, after in pairwise(sizes))
    by_shape = len(sizes) >= FEWEST_PILES and _STAIRS_OR_SHORT_ROUND.search(steps)
    return board_error(place) if by_shape or _are_named_piles(sizes, labels) else None


def _are_named_piles(sizes: Sequence[int], labels: Sequence[str]) -> bool:
    """One label, such as `Stock`, may be that of a whole deck, wrapped in lines of one length."""
    named = [label.strip().removesuffix(":").lower() for label in labels if names_pile(label)]
    if len(named) != 1:
        return len(named) > 1
    is_wrapped = len(set(sizes[:-1])) == 1 and sizes[-1] <= sizes[0] and not headings.says(named[0], headings.BOARD)
    return named[0].startswith("found") or (len(sizes) > 4 and not is_wrapped)


def _says_play(word: str) -> bool:
    return word[:1] in "TtPpLl" and headings.says(word.strip(",:"), headings.PLAY)


def _is_sorted_hand(hand: Sequence[Token]) -> bool:
    """Do each suit's cards stand together? A hand of one or two suits is more likely part of a new deck."""
    suits = [card.suit for card in hand if isinstance(card, Card)]
    return 2 < len(set(suits)) == len([*groupby(suits)])


def board_error(place: Place) -> MalformedError:
    cards = "the cards" if place == NOWHERE else f"the cards on {place}"
    message = f"{cards} look like a board laid out in piles; list the deck in dealing order, on one line"
    return MalformedError(message, place=place)


def hands_in(text: str) -> int | None:
    """Where the first line that holds a deal of bridge begins, if any does."""
    if ("." in text and _A_HAND.search(text)) or ("|" in text and "md|" in text):
        for hands in _HANDS.finditer(text):
            start = text.rfind("\n", 0, hands.start() + 1) + 1
            if "A" in hands[0] and not is_comment([text[start : hands.end()]]):
                return start
    return None


def until_hands(blocks: Iterable[str]) -> Iterator[str]:
    """Blocks of lines, up to a deal of bridge. Then it raises MalformedError, for what follows may be its play."""
    for block in blocks:
        start = hands_in(block)
        yield block[:start]
        if start is not None:
            raise MalformedError(SORTED_HANDS)
