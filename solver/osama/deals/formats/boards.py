"""Cards laid out for another game, which give no dealing order.

Piles are named as such, grow like stairs, or were dealt round the table with a short last round.
A bridge hand is sorted, and written as four suits with stops between.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from osama.errors import NOWHERE, MalformedError, Place

FEWEST_PILES = 6
"""With fewer, their sizes say nothing."""
HANDS = re.compile(r"(?:\b[NESW]:|\s|^)(?:(?:[AKQJT0-9-]{0,13}\.){3}[AKQJT0-9-]{0,13}(?:\s|\"|$)){4}", re.MULTILINE)
SORTED_HANDS = "these are sorted bridge hands, which give no dealing order; list the deck as it was dealt"

_PILE = re.compile(
    r"talon|stock|waste|reserves?|foundations?|founds|free[ _]?cells?|north|east|south|west"
    r"|(pile|column|col|tableau|cascade|peak) ?[0-9]*|piles|cascades|:.*",
    re.IGNORECASE,
)
_STAIRS_OR_SHORT_ROUND = re.compile(r"\+{4}|-{4}|^=+-=+$")


def names_pile(label: str) -> bool:
    return bool(_PILE.fullmatch(label.strip().removesuffix(":")))


def refuse_board(place: Place, sizes: Sequence[int], labels: Sequence[str] = ()) -> None:
    """Raise MalformedError if groups of cards with these sizes and labels are piles."""
    steps = "".join({1: "+", 0: "=", -1: "-"}.get(after - before, "?") for before, after in pairwise(sizes))
    named = [label.lower() for label in labels if names_pile(label)]
    by_name = len(named) > 1 or (named and (len(sizes) > 4 or named[0].startswith("found")))
    if by_name or (len(sizes) >= FEWEST_PILES and _STAIRS_OR_SHORT_ROUND.search(steps)):
        raise board_error(place)


def board_error(place: Place) -> MalformedError:
    cards = "the cards" if place == NOWHERE else f"the cards on {place}"
    message = f"{cards} look like a board laid out in piles; list the deck in dealing order, on one line"
    return MalformedError(message, place=place)


def refuse_hands(text: str) -> None:
    """Raise MalformedError if this is a deal of bridge."""
    if text.count(".") >= 12 and HANDS.search(text):
        raise MalformedError(SORTED_HANDS)
