"""What each choice is worth to a player who cannot see the stock."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from osama.blind.expectimax import Workspace, new_workspace, outlook_of, worth
from osama.blind.network import shipped_network
from osama.blind.odds import EXACT_STOCK, chances_after
from osama.engine.view import Rng, View
from osama.errors import LimitError
from osama.game.position import Choice
from osama.game.rules import Rules

EXACT = 6
"""With this many cards unseen or fewer, the search goes to the end of the stock."""

BUDGET = 12_000_000
"""The states that a search of up to two cards deep may take. Each further card allows ten times as many."""

MOST_SEEN = 16
"""The most of `view.upcoming` that is used: each card more makes the search half as large again."""

_MARGINS = {12: (1, 0.03, 0.003), 20: (0.03, 0.003), 32: (0.006,), 54: (0.003,)}
"""For so many unseen cards or fewer: how near the best a choice must be, 1, 2 and 3 cards deep, to be searched deeper.

Depth pays near the end of the stock, where the network is least sure. Later passes get none of it."""
_EXACT_MARGIN, _EXACT_SHARE = 0.12, 5 / 12  # for working out chances exactly: how near, and how much of the budget


class Estimate(NamedTuple):
    """The outlook after a choice, with good play from then on."""

    move: Choice
    chance: float  # of winning this pass
    passes: float  # expected after this one, until the game is won


def estimate(view: View, depth: int = 1, *, budget: int = BUDGET) -> list[Estimate]:
    """Every choice that leaves the cards safe, dealing on included, best first.

    The best has the highest chance, except that near ties go to the fewest further passes. All are searched through
    `view.upcoming` and `depth` cards beyond, and those that are close more deeply, as far as a budget of states allows:
    that is reached only where very many runs of removals are on offer. The same view always gets the same answer.
    """
    view.check()
    if not view.is_safe:
        return []
    work, stock, seen = _workspace(view.rules, threading.get_ident()), view.stock_size, view.upcoming[:MOST_SEEN]
    views: dict[Choice, View] = {move: after for move in view.moves if (after := view.after(move)).is_safe}
    views[None], unseen, counts = view, stock - len(seen), bytes(view.unseen)
    work.memo_keys[:] = 0  # a hit costs no budget, so what an earlier call left would change how far this one gets
    work.known[:] = 0
    work.known[stock:unseen:-1] = seen

    def searched(choices: Iterable[Choice], depth: int) -> list[Estimate]:
        outlooks = {each: outlook_of(work, bytes(views[each].lineup), counts, depth, bool(each)) for each in choices}
        return _ranked(Estimate(choice, *outlook) for choice, outlook in outlooks.items())

    work.budget[0] = allowed = budget * 10 ** min(max(0, depth - 2), 9)
    to_the_end = unseen + len(seen) // 2 <= EXACT
    close = searched(views, unseen if to_the_end else depth)
    if work.budget[0] < 0:
        work.budget[0] = budget // 4
        fewer = view._replace(upcoming=seen[: len(seen) // 2])
        return estimate(fewer, depth, budget=budget) if seen else searched(views, 0)
    if to_the_end or view.pass_number > 1:
        return close

    others: list[Estimate] = []
    is_small = stock <= EXACT_STOCK and not seen
    margins = (1,) if is_small else next(each for size, each in _MARGINS.items() if unseen <= size)
    work.budget[0] = allowed // 3 ** len(seen)  # the more it sees, the more depth costs and the less it adds
    for deeper, margin in enumerate(margins[depth - 1 :], depth + 1):
        near = _within(margin, close)
        better = searched(near, deeper) if len(near) > 1 else []
        if not better or work.budget[0] < 0:
            break
        close, others = better, close[len(near) :] + others
    if is_small and len(near := _within(_EXACT_MARGIN, close)) > 1:
        with suppress(LimitError):
            chances = chances_after(view._replace(rng=Rng()).sample(), near, int(budget * _EXACT_SHARE))
            close[: len(near)] = _ranked(e._replace(chance=float(p)) for e, p in zip(close, chances, strict=False))
    return close + others


def _ranked(estimates: Iterable[Estimate]) -> list[Estimate]:
    return sorted(estimates, key=lambda each: -worth(each[1:]))


def _within(margin: float, ranked: list[Estimate]) -> list[Choice]:
    return [each.move for each in ranked if worth(ranked[0][1:]) - worth(each[1:]) < margin]


@lru_cache(maxsize=64)
def _workspace(rules: Rules, thread: int) -> Workspace:
    return new_workspace(shipped_network(), rules)
