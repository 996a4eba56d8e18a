"""Batched plugins, the vector environment and labelled positions, each beside doing it one at a time."""

import time
from pathlib import Path

import gymnasium
import numpy as np
from benchmarks.timing import Measures, command, seconds
from sklearn.ensemble import HistGradientBoostingRegressor

import osama

ENVIRONMENT = "osama.gym:Osama-v0"


def measures(folder: Path) -> Measures:
    plain, batched = (lambda view: view.moves[0]), osama.batched(lambda views: views.action_mask.argmax(axis=1))
    yield _against("Greedy, batched against plain", _pace(batched, 1_000_000), _pace(plain, 50_000), "games")

    data = osama.positions("safe", 1000)
    model = HistGradientBoostingRegressor(early_stopping=False).fit(data.views.unseen, data.chances[:, 4])

    def each(view):
        return view.moves[0] if model.predict([view.unseen])[0] < 1 else None

    @osama.batched
    def many(views):
        return np.where(model.predict(views.unseen) < 1, views.action_mask.argmax(axis=1), 4)

    yield _against("A scikit-learn model, likewise", _pace(many, 30_000), _pace(each, 500), "games")

    yield _against("1,024 environments against one", _vector_pace(1024, 3000), _single_pace(50_000), "steps")

    command("positions", "safe", "--games", 1, "-o", folder / "data.npz")
    took = command("positions", "safe", "--games", 42_000, "-j", 1, "-o", folder / "data.npz", "--force").seconds
    count = len(osama.Positions.load(folder / "data.npz"))
    yield f"{count:,} labelled positions to a file, one worker", f"{took:.0f} s"


def _against(what: str, ours: float, theirs: float, unit: str) -> tuple[str, str]:
    return what, f"{ours / theirs:.0f}x ({ours:,.0f} {unit} a second against {theirs:,.0f})"


def _pace(strategy: osama.StrategyLike, games: int) -> float:
    """Of the whole call on one worker, with its start-up."""
    osama.compare([strategy], 1)
    return games / seconds(osama.compare, [strategy], games, jobs=1)


def _single_pace(steps: int) -> float:
    environment = gymnasium.make(ENVIRONMENT)
    observation, _ = environment.reset(seed=1)
    start = time.perf_counter()
    for _ in range(steps):
        observation, _, is_over, _, _ = environment.step(observation["action_mask"].argmax())
        if is_over:
            observation, _ = environment.reset()
    return steps / (time.perf_counter() - start)


def _vector_pace(count: int, steps: int) -> float:
    environments = gymnasium.make_vec(ENVIRONMENT, num_envs=count)
    environments.reset(seed=1)
    observations, *_ = environments.step(np.zeros(count, int))
    start = time.perf_counter()
    for _ in range(steps):
        observations, *_ = environments.step(observations["action_mask"].argmax(axis=1))
    return count * steps / (time.perf_counter() - start)
