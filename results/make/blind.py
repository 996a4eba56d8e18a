"""Measurements of the champion."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from results.make import SEED

import osama
from osama import Position, View
from osama.batch.workers import in_order
from osama.blind.expectimax import new_workspace, outlook_of
from osama.blind.network import shipped_network
from osama.blind.odds import chances_after
from osama.game.detours import obvious_choice
from osama.game.position import Choice

EXACT_JUDGE = 10
STAGES = {6: None, 9: None, 10: 5, 16: 5, 26: 4, 48: 3}
"""For stocks up to each size, how many cards deep a judge searches. Up to EXACT_JUDGE there is an exact one."""
JUDGE_CHECKS = [(11, 12, None, 400), (13, 14, 6, 400), (15, 20, 5, 200), (21, 32, 4, 100), (33, 48, 4, 50)]
"""The least and most cards in the stock, the depth of the better judge unless it is exact, and the games."""
_MARGINS = (0.15, 0.06, 0.03, 0.015)  # how near the best a choice must be at each depth, to go on to the next


def peeking() -> Any:
    players = [f"champion:k={k}" for k in (0, 1, 2, 3, 4, 6, 8)]
    result = osama.compare(players, 10_000, SEED, max_passes=1, time_limit=600)
    return {"games": result.games, "first_pass_wins": {each.sees: each.wins.hits for each in result.standings}}


def network() -> Any:
    """How far the bare network is from the exact chance, where `safe` deals on with eight cards to come."""
    work, errors = new_workspace(shipped_network(), osama.STANDARD), []

    def guess(position: Position) -> float:
        view = View.of(position)
        return outlook_of(work, bytes(view.lineup), bytes(view.unseen), 0, False)[0]

    for deal in osama.RandomDeals(2000, SEED):
        position = Position.start(deal)
        while (move := obvious_choice(position)) or len(position.stock) > 8:
            position = position.after(move)
        errors.append(guess(position) - float(osama.chance_after(position, None)))
    fresh = guess(Position((), osama.STANDARD.deck, 0))
    return {
        "error": _sums(np.abs(errors)),
        "root_mean_square": np.sqrt(np.mean(np.square(errors))),
        "fresh_deal": fresh,
    }


def champion_turns(position: Position) -> Iterator[tuple[Position, osama.Move | None]]:
    """Each real decision of the champion in one pass while the stock lasts, and its choice."""
    while position.stock:
        options = osama.estimate(View.of(position)) if position.moves else []
        choice = options[0].move if options else None
        if len(options) > 1:
            yield position, choice
        position = position.after(choice)


def declines() -> Any:
    """Offers of a safe triplet in first passes, by circumstance: how many were taken, and how many declined."""

    def safe_afters(view: View) -> list[View]:
        return [view.after(move) for move in view.moves if not view.is_fatal(move)]

    def outs(view: View) -> int:
        """The unseen cards that would offer a safe triplet."""
        return sum(count for value, count in enumerate(view.unseen) if count and safe_afters(view.dealing(value)))

    games, counts = 3000, defaultdict[str, list[int]](lambda: [0, 0])
    for deal in osama.RandomDeals(games, SEED):
        for position, choice in champion_turns(Position.start(deal.cards)):
            view = View.of(position)
            afters = safe_afters(view)
            gain = max(map(outs, afters)) - outs(view)
            prospect = (
                "another triplet" if any(map(safe_afters, afters)) else "fewer outs" if gain < 0 else "as many outs"
            )
            length = (
                "lineup up to 6"
                if len(view.lineup) <= 6
                else "lineup up to 12"
                if len(view.lineup) <= 12
                else "longer lineup"
            )
            for circumstance in ("all", prospect, length):
                counts[circumstance][choice is None] += 1
    return {"games": games, "taken_and_declined": dict(sorted(counts.items()))}


def give_away() -> Any:
    """The chance that a judge finds lost by each choice. Along a game these add up, on average, to all that is lost."""

    def judged(deal: osama.Deal) -> np.ndarray:
        lost = np.zeros((len(STAGES), 2))  # by the exact judge, and by the one who searches
        for position, choice in champion_turns(Position.start(deal.cards)):
            stock = len(position.stock)
            stage, depth = next((place, depth) for place, (size, depth) in enumerate(STAGES.items()) if stock <= size)
            if stock <= EXACT_JUDGE:
                chances = chances_after(position, position.choices, most_cards=EXACT_JUDGE)
                lost[stage, 0] += max(chances) - chances[position.choices.index(choice)]
            if depth:
                lost[stage, 1] += _lost_by_search(View.of(position), choice, depth)
        return lost

    games = np.array(list(in_order(judged, osama.RandomDeals(2000, SEED))))
    is_exact = np.array(list(STAGES)) <= EXACT_JUDGE
    total = np.where(is_exact, games[:, :, 0], games[:, :, 1]).sum(axis=1)
    stages = [
        {"most": size, "depth": depth, "exact": _sums(games[:, place, 0]), "searched": _sums(games[:, place, 1])}
        for place, (size, depth) in enumerate(STAGES.items())
    ]
    return {"exact_to": EXACT_JUDGE, "stages": stages, "total": _sums(total)}


def judge_error() -> Any:
    """How far the judge's gap between the best choice and another is from an exact gap, or a deeper search's."""
    rows = []
    for least, most, depth, games in JUDGE_CHECKS:
        gaps_in = partial(_gaps_in, range(least, most + 1), depth)
        judged, true, allowed = np.array([*chain.from_iterable(in_order(gaps_in, osama.RandomDeals(games, SEED)))]).T
        rows.append(
            {
                "stock": [least, most],
                "depth": depth,
                "allowed": allowed.max(),
                "within": [int((abs(judged - true) <= allowed).sum()), len(judged)],
                "worse": [int(((judged > allowed) & (true > 0)).sum()), int((judged > allowed).sum())],
            }
        )
    return rows


def _gaps_in(stocks: range, depth: int | None, deal: osama.Deal) -> list[tuple[float, float, float]]:
    """In `safe`'s first pass: each gap by the judge, the same by a better one, and the most that is no mistake."""
    position, gaps = Position.start(deal.cards), []
    while len(position.stock) >= stocks.start:
        if len(position.stock) in stocks and obvious_choice(position):
            judged = osama.judge(position)
            choices = [each.move for each in judged.estimates]
            best, *others = _better_chances(position, choices, depth)
            gaps += [
                (judged.loss_by(one), best - its, judged.error) for one, its in zip(choices[1:], others, strict=True)
            ]
        position = position.after(obvious_choice(position))
    return gaps


def _better_chances(position: Position, choices: list[Choice], depth: int | None) -> list[float]:
    if depth is None:
        return [*map(float, chances_after(position, choices, most_cards=len(position.stock)))]
    view = View.of(position)
    work = new_workspace(shipped_network(), view.rules, counts_passes=False)
    lineups = [view.after(choice).lineup if choice else view.lineup for choice in choices]
    return [
        outlook_of(work, bytes(lineup), bytes(view.unseen), depth, bool(choice))[0]
        for choice, lineup in zip(choices, lineups, strict=True)
    ]


def _lost_by_search(view: View, choice: Choice, depth: int) -> float:
    """Unlike the champion, this judge cares for nothing but the first pass."""
    work = new_workspace(shipped_network(), view.rules, counts_passes=False)
    lineups = {None: view.lineup} | {move: view.after(move).lineup for move in view.moves if not view.is_fatal(move)}
    for level in range(1, depth + 1):
        chances = {
            each: outlook_of(work, bytes(lineup), bytes(view.unseen), level, bool(each))[0]
            for each, lineup in lineups.items()
        }
        least = max(chances.values()) - _MARGINS[min(level, len(_MARGINS)) - 1]
        lineups = {each: lineup for each, lineup in lineups.items() if each == choice or chances[each] > least}
        if len(lineups) == 1:
            break
    return max(chances.values()) - chances[choice]


def _sums(lost: np.ndarray) -> list[float]:
    """What makes an `osama.Mean`, in points."""
    return [len(lost), round(100 * lost.sum(), 6), round(((100 * lost) ** 2).sum(), 6)]
