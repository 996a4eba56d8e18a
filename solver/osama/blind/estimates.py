"""What each choice is worth to a player who cannot see the stock."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from osama.blind.expectimax import Workspace, new_workspace, outlook_of, worth
from osama.blind.network import shipped_network
from osama.engine.view import View
from osama.game.position import Choice
from osama.game.rules import Rules

EXACT = 6
"""With this many cards unseen or fewer, the search goes to the end of the stock."""

BUDGET = 12_000_000
"""The states that a search of up to two cards deep may take. Each further card allows ten times as many."""

_MARGINS = {7: (1, 0.04, 0.04), 8: (1, 0.04, 0.01), 12: (1, 0.02), 20: (0.02, 0.002), 32: (0.002,)}
"""For stocks up to each size: how near the best a choice must be, 1, 2 and 3 cards deep, to be searched deeper.

Depth pays near the end of the stock, where the network is least sure. Later passes get none of it."""


class Estimate(NamedTuple):
    """The outlook after a choice, with good play from then on."""

    move: Choice
    chance: float  # of winning this pass
    passes: float  # expected after this one, until the game is won


def estimate(view: View, depth: int = 1) -> list[Estimate]:
    """Every choice that leaves the cards safe, dealing on included, best first. `view.upcoming` is ignored.

    The best has the highest chance, except that near ties go to the fewest further passes. All are
    searched `depth` cards deep, and those that are close more deeply, as far as a budget of states allows: that
    is reached only on long lineups that offer very many runs of removals. The same view always gets the same answer.
    """
    if not view.is_safe:
        return []
    work, stock = _workspace(view.rules, threading.get_ident()), view.stock_size
    views: dict[Choice, View] = {move: after for move in view.moves if (after := view.after(move)).is_safe}
    views[None] = view

    def searched(choices: Iterable[Choice], depth: int) -> list[Estimate]:
        found = [
            Estimate(
                choice, *outlook_of(work, bytes(views[choice].lineup), bytes(view.unseen), depth, choice is not None)
            )
            for choice in choices
        ]
        return sorted(found, key=lambda each: -worth(each[1:]))

    work.budget[0] = budget = BUDGET * 10 ** min(max(0, depth - 2), 9)
    close = searched(views, stock if stock <= EXACT else depth)
    if work.budget[0] < 0:
        work.budget[0] = BUDGET // 4
        return searched(views, 0)
    others: list[Estimate] = []
    margins = next((each for size, each in _MARGINS.items() if EXACT < stock <= size and view.pass_number == 1), ())
    work.budget[0] = budget
    for deeper, margin in enumerate(margins[depth - 1 :], depth + 1):
        count = sum(worth(close[0][1:]) - worth(each[1:]) < margin for each in close)
        better = searched([each.move for each in close[:count]], deeper) if count > 1 else []
        if not better or work.budget[0] < 0:
            break
        close, others = better, close[count:] + others
    return close + others


@lru_cache(maxsize=64)
def _workspace(rules: Rules, thread: int) -> Workspace:
    return new_workspace(shipped_network(), rules)
