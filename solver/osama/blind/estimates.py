"""What each choice is worth to a player who cannot see the stock.

An estimate has three steps. Every choice is searched a little. Those that come out close are searched more deeply.
With a small stock, those that are still close get their exact chances.
"""

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, overload

import numpy as np

from osama.blind import expectimax
from osama.blind.expectimax import Doubles, Workspace, new_workspace, outlook_of, worth
from osama.blind.network import shipped_network
from osama.blind.odds import EXACT_STOCK, chances_after
from osama.engine.compiled_game import DEAL_ON
from osama.engine.compositions import is_safe
from osama.engine.kernels import Flags, Ints, kernel
from osama.engine.packed import is_offered, offers, removed, totals_of
from osama.engine.packed_rows import position_in
from osama.engine.view import View, position_of, view_of
from osama.engine.views import Views
from osama.errors import LimitError
from osama.game.position import Choice, PositionLike
from osama.game.rules import Rules

EXACT = 6
"""With this many cards unseen or fewer, the search goes to the end of the stock."""

BUDGET = 12_000_000
"""The states that a search of up to two cards deep may take. Each further card allows ten times as many."""

MOST_SEEN = 16
"""The most of `view.upcoming` that is used: each card more makes the search half as large again."""

_EVERY_CHOICE = 1.0  # as a margin
_MARGINS = {12: (_EVERY_CHOICE, 0.03, 0.003), 20: (0.03, 0.003), 32: (0.006,), 54: (0.003,)}
"""Margins for stocks with up to 12 cards unseen, up to 20, and so on. After depth d, search again those choices
within `margins[d - 1]` of the best.

Depth pays near the end of the stock, where the network is least sure."""
_EXACT_MARGIN = 0.12  # choices this near the best get their exact chances
_EXACT_SHARE = 1 / 12  # of the budget, for those; each of their states takes several times as long


class Estimate(NamedTuple):
    """The outlook after a choice, with good play from then on."""

    move: Choice
    chance: float  # of winning this pass
    passes: float  # expected after this one, until the game is won


class Estimates(NamedTuple):
    """The same for many views: a row for each view, and a column for each action."""

    chance: Doubles  # 0 after a fatal move, and NaN for one that is not on offer
    passes: Doubles  # infinite after a fatal move, and NaN for one that is not on offer
    action: Ints  # the best, for each view


@overload
def estimate(
    view: View | PositionLike, depth: int = 1, *, deepen: bool | None = None, budget: int = BUDGET
) -> list[Estimate]: ...
@overload
def estimate(view: Views, depth: int = 1, *, deepen: bool | None = None, budget: int = BUDGET) -> Estimates: ...
def estimate(
    view: View | PositionLike | Views, depth: int = 1, *, deepen: bool | None = None, budget: int = BUDGET
) -> list[Estimate] | Estimates:
    """Every choice that leaves the cards safe, dealing on included, best first.

    The best has the highest chance, except that near ties go to the fewest further passes. All are searched
    through `view.upcoming` and `depth` cards beyond. With `deepen`, those that come out close are searched
    further; by default that is done in the first pass, which is the one that strategies are told apart by.

    The `budget` of states is reached only where very many runs of removals are on offer. The same view always gets
    the same answer. Raises IllegalError if one deck lacks its cards.

    Given `Views`, it returns the same figures as arrays. That is far quicker than a loop only with `deepen=False`.
    """
    if isinstance(view, Views):
        return _estimate_many(view, depth, deepen, budget)
    view = view_of(view)
    if not view.is_safe:
        return []
    allowed = _allowed(budget, depth)
    search, ranked = search_every_choice(view, depth, allowed, budget)
    if search is None or not (view.pass_number == 1 if deepen is None else deepen):
        return ranked
    if view.stock_size <= EXACT_STOCK and not search.seen:
        close, others = _search_close_choices(search, ranked, depth, (_EVERY_CHOICE,), allowed)
        return _with_exact_chances(view, close, int(budget * _EXACT_SHARE)) + others
    margins = next(each for most, each in _MARGINS.items() if search.unseen <= most)
    # The more cards it sees, the more depth costs and the less it adds.
    close, others = _search_close_choices(search, ranked, depth, margins, allowed // 3 ** len(search.seen))
    return close + others


def _estimate_many(views: Views, depth: int, deepen: bool | None, budget: int) -> Estimates:
    """A kernel does the first step for the views that need no other. The rest are estimated one by one."""
    mask = views.action_mask
    found = Estimates(np.where(mask, 0.0, np.nan), np.where(mask, np.inf, np.nan), np.full(len(views), DEAL_ON))
    is_deepened = views.pass_number == 1 if deepen is None else np.full(len(views), deepen)
    is_left = views.is_safe.copy()
    is_plain = is_left & ~views.upcoming.any(axis=1) & (~is_deepened | (views.stock_size <= EXACT))
    work = _workspace(views.rules, threading.get_ident(), True)
    work.known[:] = 0
    for rows in np.array_split(np.flatnonzero(is_plain), 1 + len(views) // 1000):  # so that Ctrl-C is heard
        _search_rows(work, views._rows, rows, depth, _allowed(budget, depth), found, is_left)
    for row in np.flatnonzero(is_left).tolist():
        ranked = estimate(views[row], depth, deepen=deepen, budget=budget)
        actions = [DEAL_ON if each.move is None else each.move for each in ranked]
        found.chance[row, actions] = [each.chance for each in ranked]
        found.passes[row, actions], found.action[row] = [each.passes for each in ranked], actions[0]
    return found


@kernel
def _search_rows(
    work: Workspace, positions: Ints, rows: Ints, depth: int, allowed: int, found: Estimates, is_left: Flags
) -> None:
    """`search_every_choice` of safe positions with no cards seen. A row that runs out of budget is left."""
    for row in rows:
        position, most = position_in(positions[row]), -np.inf
        work.memo_keys[:] = 0
        work.budget[0] = allowed
        for action in range(DEAL_ON + 1):
            is_move = is_offered(offers(position, totals_of(work.target)), action)
            after = removed(position, action) if is_move else position
            if (is_move or action == DEAL_ON) and is_safe(work.safe, after.key):
                outlook = expectimax.search(
                    work, after, after.stock_size if after.stock_size <= EXACT else depth, is_move
                )
                found.chance[row, action], found.passes[row, action] = outlook
                if worth(outlook) > most:
                    most, found.action[row] = worth(outlook), action
        is_left[row] = work.budget[0] < 0


def _allowed(budget: int, depth: int) -> int:
    return int(budget * 10 ** min(max(0, depth - 2), 9))


class Search:
    """Expectimax on the safe choices of one view, with some of its next cards seen."""

    def __init__(self, view: View, seen: tuple[int, ...], counts_passes: bool) -> None:
        self.seen, self.unseen = seen, view.stock_size - len(seen)
        self._counts = bytes(view.unseen)
        afters = {move: view.after(move) for move in view.moves}
        self._lineups: dict[Choice, bytes] = {move: bytes(each.lineup) for move, each in afters.items() if each.is_safe}
        self._lineups[None] = bytes(view.lineup)
        self._work = _workspace(view.rules, threading.get_ident(), counts_passes)
        self._work.memo_keys[:] = 0  # a hit costs no budget, so what an earlier call left would change the answer
        self._work.known[:] = 0
        self._work.known[view.stock_size : self.unseen : -1] = seen

    def allow(self, states: int) -> None:
        self._work.budget[0] = states

    @property
    def is_over_budget(self) -> bool:
        return bool(self._work.budget[0] < 0)

    def rank(self, depth: int, choices: Iterable[Choice] | None = None) -> list[Estimate]:
        """Search some of the choices, by default all. After a move, further moves may follow before dealing."""
        return _ranked(
            Estimate(choice, *outlook_of(self._work, self._lineups[choice], self._counts, depth, choice is not None))
            for choice in choices or self._lineups
        )


def search_every_choice(
    view: View, depth: int, allowed: int, budget: int, counts_passes: bool = True
) -> tuple[Search | None, list[Estimate]]:
    """The search, and the choices in order. The search is None if it reached the end, or ran out of budget.

    If the budget runs out, it tries again with half as many cards seen, and at last with no depth at all.
    Unless it `counts_passes`, it plays for this pass alone, and only its chances mean anything.
    """
    seen = view.upcoming[:MOST_SEEN]
    while True:
        search = Search(view, seen, counts_passes)
        search.allow(allowed)
        reaches_the_end = search.unseen + len(seen) // 2 <= EXACT  # two cards seen cost about as much as one unseen
        ranked = search.rank(search.unseen if reaches_the_end else depth)
        if not search.is_over_budget:
            return None if reaches_the_end else search, ranked
        if not seen:
            search.allow(budget // 4)
            return None, search.rank(0)
        seen = seen[: len(seen) // 2]


def _search_close_choices(
    search: Search, ranked: list[Estimate], depth: int, margins: tuple[float, ...], allowed: int
) -> tuple[list[Estimate], list[Estimate]]:
    """Go a card deeper for each margin. Gives the choices that were searched deepest, and those that fell behind."""
    search.allow(allowed)
    close, others = ranked, list[Estimate]()
    for deeper, margin in enumerate(margins[depth - 1 :], depth + 1):
        near = _within(margin, close)
        if len(near) == 1:
            break
        again = search.rank(deeper, near)
        if search.is_over_budget:
            break
        close, others = again, close[len(near) :] + others
    return close, others


def _with_exact_chances(view: View, ranked: list[Estimate], allowed: int) -> list[Estimate]:
    """Put the exact chance in place of the estimate for the choices near the best, if the budget allows."""
    near = _within(_EXACT_MARGIN, ranked)
    if len(near) == 1:
        return ranked
    try:
        chances = chances_after(position_of(view), near, allowed)
    except LimitError:
        return ranked
    exact = (each._replace(chance=float(chance)) for each, chance in zip(ranked, chances, strict=False))
    return _ranked(exact) + ranked[len(near) :]


def _worth(estimate: Estimate) -> float:
    return worth((estimate.chance, estimate.passes))


def _ranked(estimates: Iterable[Estimate]) -> list[Estimate]:
    return sorted(estimates, key=_worth, reverse=True)


def _within(margin: float, ranked: list[Estimate]) -> list[Choice]:
    return [each.move for each in ranked if _worth(ranked[0]) - _worth(each) < margin]


@lru_cache(maxsize=64)
def _workspace(rules: Rules, thread: int, counts_passes: bool) -> Workspace:
    return new_workspace(shipped_network(), rules, counts_passes)
