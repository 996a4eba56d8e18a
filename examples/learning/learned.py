"""Play by the model that train.py fitted: osama compare learned.py:choose:file=model.joblib lookahead"""

from functools import cache

import joblib
import numpy as np
from features import features, safe_moves

import osama

DEAL_ON = 4
LATE = 14  # with so few cards to come, the model is least sure, so look one card further
load = cache(joblib.load)


@osama.batched
def choose(views: osama.Views, file: str = "model.joblib") -> np.ndarray:
    return chances_of_actions(load(file), views, look_ahead=True).argmax(axis=1)


def chances_of_actions(model, views, look_ahead):
    """Follow every run of safe removals, and rate where each one stops. An action is worth the best run it begins."""
    stops, games, actions = [views], [np.arange(len(views))], [np.full(len(views), DEAL_ON)]
    while len(stops[-1]):
        rows, moves = safe_moves(stops[-1]).nonzero()
        games.append(games[-1][rows])
        actions.append(moves if len(stops) == 1 else actions[-1][rows])
        stops.append(stops[-1][rows].after(moves))
    chances = np.full((len(views), DEAL_ON + 1), -np.inf)
    rated = chances_of_dealing_on(model, osama.Views.concatenate(stops), look_ahead)
    np.maximum.at(chances, (np.concatenate(games), np.concatenate(actions)), rated)
    return chances


def chances_of_dealing_on(model, views, look_ahead):
    # With the stock out, the pass is won or not. If it is not, fewer cards are a little better.
    chances = (views.cards_left == views.rules.goal) - views.cards_left / 1000
    is_open = views.stock_size > 0
    is_searched = is_open & (views.stock_size <= (LATE if look_ahead else 2))
    if (is_guessed := is_open & ~is_searched).any():
        chances[is_guessed] = model.predict(features(views[is_guessed]))
    if is_searched.any():
        late = views[is_searched]
        rows, values = late.unseen.nonzero()
        best = chances_of_actions(model, late[rows].dealing(values), look_ahead=False).max(axis=1)
        chances[is_searched] = np.bincount(rows, best * late.unseen[rows, values]) / late.stock_size
    return chances
