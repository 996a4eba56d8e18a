"""Play by the model that train.py fitted: osama compare learned.py:choose:file=model.joblib lookahead"""

from functools import cache

import joblib
import numpy as np
from features import features, safe_moves

import osama

DEAL_ON = 4
load = cache(joblib.load)


@osama.batched
def choose(views: osama.Views, file: str = "model.joblib") -> np.ndarray:
    """Follow every run of safe removals, rate where each one stops, and begin the best."""
    stops, games, actions = [views], [np.arange(len(views))], [np.full(len(views), DEAL_ON)]
    while len(stops[-1]):
        rows, moves = safe_moves(stops[-1]).nonzero()
        games.append(games[-1][rows])
        actions.append(moves if len(stops) == 1 else actions[-1][rows])
        stops.append(stops[-1][rows].after(moves))
    stops = osama.Views.concatenate(stops)

    chances = load(file).predict(features(stops))
    # With the stock out there is nothing to guess: the fewer cards are left, the better.
    chances = np.where(stops.stock_size == 0, -stops.cards_left, chances)
    scores = np.full((len(views), DEAL_ON + 1), -np.inf)
    np.maximum.at(scores, (np.concatenate(games), np.concatenate(actions)), chances)
    return scores.argmax(axis=1)
