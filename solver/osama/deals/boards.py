"""Tell a board, laid out in piles for another game, from a deck in dealing order."""

import re
from collections.abc import Sequence
from itertools import pairwise

from osama.errors import MalformedError

_PILE = re.compile(
    r"talon|stock|waste|reserve|foundations?|founds|free ?cells?|north|east|south|west"
    r"|(pile|column|col|tableau|cascade|peak) ?[0-9]*|:.*",
    re.IGNORECASE,
)


def refuse_board(place: str, sizes: Sequence[int], labels: Sequence[str] = ()) -> None:
    """Piles are named as such, grow like stairs, or were dealt round the table with a short last round."""
    steps = "".join({1: "+", 0: "=", -1: "-"}.get(after - before, "?") for before, after in pairwise(sizes))
    named = [label.lower() for label in labels if _PILE.fullmatch(label.strip().removesuffix(":"))]
    by_name = len(named) > 1 or (named and (len(sizes) > 4 or named[0].startswith("found")))
    if by_name or (len(sizes) >= 6 and re.search(r"\+{4}|-{4}|^=+-=+$", steps)):
        raise MalformedError(
            f"the cards on {place} look like a board laid out in piles; list the deck in dealing order, on one line"
        )
