"""The measurements behind the page. Each returns JSON values, and has a fixed seed that no tuning used."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from results.make import SEED
from results.make.blind import declines, give_away, judge_error, network, peeking
from results.make.cards import cards, frontier

import osama
from osama import Rules
from osama.engine.compositions import all_compositions

JOKERS = Rules(jokers=True)


def leaderboard() -> Any:
    players = ["random", "greedy", "secret-rules", "secret-rules:counts=false", "safe", "lookahead", "champion"]
    players += ["peek", "exhaustive"]
    return osama.compare(players, 200_000, SEED, time_limit=600).as_json()


def record() -> Any:
    """The champion's first passes, with the luck taken out."""
    return osama.compare(["champion", "lookahead"], 60_000, SEED, max_passes=1, luck=True, time_limit=600).as_json()


def searched() -> Any:
    """The example that a challenger starts from, beside the champion."""
    players = {"search": str(Path(__file__).parents[2] / "examples" / "search.py"), "champion": "champion"}
    return osama.compare(players, 15_000, SEED, max_passes=1, luck=True, time_limit=600).as_json()


def learned() -> Any:
    """The example of docs/learning.md, trained as it says."""
    example = Path(__file__).parents[2] / "examples" / "learning"
    with TemporaryDirectory() as folder:
        data, model = Path(folder, "data.npz"), Path(folder, "model.joblib")
        osama.positions("safe", 30_000).save(data)
        subprocess.run([sys.executable, example / "train.py", data, model], check=True)
        players = {"learned": f"{example / 'learned.py'}:file={model}", "lookahead": "lookahead"}
        return osama.compare(players, 10_000, SEED, luck=True, time_limit=600).as_json()


def plain() -> Any:
    return osama.compare(["greedy"], 10_000_000, SEED).as_json()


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


_ALL = [cards, frontier, compositions, clock, plain, winnability, grades]
_ALL += [network, peeking, declines, give_away, judge_error, leaderboard, record, searched, learned]
MEASURES = {measure.__name__: measure for measure in _ALL}
