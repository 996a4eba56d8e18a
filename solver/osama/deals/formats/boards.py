"""Cards laid out for another game, which give no dealing order.

Piles are named as such, grow like stairs, or were dealt round the table with a short last round.
A bridge hand is sorted, and written as four suits with stops or their letters between.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from osama.deals.formats import headings
from osama.errors import NOWHERE, MalformedError, Place

FEWEST_PILES = 6
"""With fewer, their sizes say nothing."""
SORTED_HANDS = "these are sorted bridge hands, which give no dealing order; list the deck as it was dealt"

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


def is_board(sizes: Sequence[int], labels: Sequence[str] = ()) -> bool:
    """Are groups of cards with these sizes and labels piles?"""
    steps = "".join({1: "+", 0: "=", -1: "-"}.get(after - before, "?") for before, after in pairwise(sizes))
    named = [label.lower() for label in labels if names_pile(label)]
    by_name = len(named) > 1 or (named and (len(sizes) > 4 or named[0].startswith("found")))
    return bool(by_name or (len(sizes) >= FEWEST_PILES and _STAIRS_OR_SHORT_ROUND.search(steps)))


def board_error(place: Place) -> MalformedError:
    cards = "the cards" if place == NOWHERE else f"the cards on {place}"
    message = f"{cards} look like a board laid out in piles; list the deck in dealing order, on one line"
    return MalformedError(message, place=place)


def hands_in(text: str) -> int | None:
    """Where the first line that holds a deal of bridge begins, if any does."""
    if ("." in text and _A_HAND.search(text)) or ("|" in text and "md|" in text):
        for hands in _HANDS.finditer(text):
            start = text.rfind("\n", 0, hands.start() + 1) + 1
            if "A" in hands[0] and not text.startswith(("# ", "//"), start):
                return start
    return None


def until_hands(blocks: Iterable[str]) -> Iterator[str]:
    """Blocks of lines, up to a deal of bridge. Then it raises MalformedError, for what follows may be its play."""
    for block in blocks:
        start = hands_in(block)
        yield block[:start]
        if start is not None:
            raise MalformedError(SORTED_HANDS)
