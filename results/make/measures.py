"""The measurements behind the page. Each returns JSON values, and has a fixed seed that no tuning used."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import osama
from osama import Position, Rules, View
from osama.batch.workers import in_order
from osama.engine.compositions import all_compositions
from osama.secret_rules.card import shipped_path

SEED = 2027
JOKERS = Rules(jokers=True)


def cards() -> Any:
    """The rule card of every variant. These also ship in the package."""
    variants = [Rules(targets=(low, low + 10, low + 20)) for low in range(10, 0, -1)]
    found = []
    for rules in [*variants, JOKERS, Rules(jokers=True, targets=(5, 15, 25))]:
        card = osama.discover(rules).as_json()
        shipped_path(rules).write_text(json.dumps(card, indent=1) + "\n")
        found.append(card)
    return found[0]


def leaderboard() -> Any:
    players = ["random", "greedy", "secret-rules", "safe", "lookahead", "champion", "peek", "exhaustive"]
    return osama.compare(players, 200_000, SEED, time_limit=600).as_json()


def plain() -> Any:
    return osama.compare(["greedy"], 10_000_000, SEED).as_json()


def peeking() -> Any:
    result = osama.compare([f"peek:k={k}" for k in (0, 1, 2, 3, 4, 6, 8)], 30_000, SEED, time_limit=600)
    return {"games": result.games, "strategies": [standing.as_json() for standing in result.standings]}


def winnability() -> Any:
    runs = [(osama.STANDARD, 10**6), (osama.STANDARD, 10**8), (JOKERS, 10**6), (JOKERS, 10**7)]
    return [
        {
            "jokers": rules.jokers,
            "deals": count,
            "cards_left": osama.solve_all(osama.RandomDeals(count, SEED, rules)).cards_left,
        }
        for rules, count in runs
    ]


def grades() -> Any:
    """First-pass wins on the first deals of each grade."""
    games, found = 2000, []
    for grade in range(5):
        deals = list(osama.DealsToOrder(games, SEED, detours=grade))
        result = osama.compare(["lookahead", "champion", "peek"], seed=SEED, deals=deals, max_passes=1, time_limit=600)
        found.append({each.name: each.as_json()["first_pass_wins"] for each in result.standings})
    return {"games": games, "first_pass_wins": found}


def compositions() -> Any:
    counts, safe = all_compositions(osama.STANDARD)
    sizes = counts.sum(axis=1)
    return [
        {"cards": size, "safe": int((safe & (sizes == size)).sum()), "dead": int((~safe & (sizes == size)).sum())}
        for size in range(52, 0, -3)
    ]


def clock() -> Any:
    sizes = np.unique(np.logspace(1, 7, 31).round().astype(int)).tolist()
    wins = [{run.program: run.won.hits for run in osama.simulate_clock(games, SEED)} for games in sizes]
    return {"games": sizes, "wins": wins, "judge_after": 26, "judge": osama.judge_clock(26, 10**7, SEED)._asdict()}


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


def perfection() -> Any:
    """The champion against exact expectimax. Its regrets along a game add up, on average, to all that it gives away."""

    def judged(start: Position) -> tuple[float, float, int, int]:
        regrets = []
        for position, choice in champion_turns(start):
            chances = {each: osama.chance_after(position, each) for each in position.choices}
            regrets.append(float(max(chances.values()) - chances[choice]))
        return float(osama.exact_chance(start)), sum(regrets), len(regrets), sum(regret > 0 for regret in regrets)

    def endgames() -> Iterator[Position]:
        for deal in osama.RandomDeals(1000, SEED):
            position = Position.start(deal.cards)
            while len(position.stock) > osama.EXACT_STOCK:
                position = position.after(osama.estimate(View.of(position))[0].move if position.moves else None)
            yield position

    def small_decks() -> Iterator[Position]:
        """The last thirteen cards of wins, reshuffled."""
        for index, deal in enumerate(osama.RandomDeals(1000, SEED), 1):
            if len(line := osama.solve(deal).line) >= 13:
                yield Position.start(osama.reshuffled(Position.start(deal.cards).play(line[:13]).cards, SEED, index, 2))

    found = {}
    for name, starts in (("endgames", endgames()), ("small decks", small_decks())):
        best, regret, choices, slips = np.array(list(in_order(judged, starts))).T
        found[name] = {
            "games": len(best),
            "perfect": round(best.mean(), 6),
            "regret": round(regret.mean(), 6),
            "regret_error": round(regret.std(ddof=1) / len(best) ** 0.5, 6),
            "choices": int(choices.sum()),
            "slips": int(slips.sum()),
        }
    return found


_ALL = (cards, compositions, clock, plain, peeking, declines, perfection, leaderboard, winnability, grades)
MEASURES = {measure.__name__: measure for measure in _ALL}
