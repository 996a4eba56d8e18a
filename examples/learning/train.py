"""Fit a model of the chance of winning a pass: python train.py data.npz model.joblib"""

import sys
import time
from contextlib import redirect_stdout

import joblib
import numpy as np
from features import MOVES, features, safe_moves
from sklearn.ensemble import HistGradientBoostingRegressor

import osama

DEAL_ON = 4


def tell(news):
    print(f"{time.monotonic() - began:4.0f} s  {news}", file=sys.stderr)


began = time.monotonic()
data = osama.Positions.load(sys.argv[1])
tell(f"Loaded {len(data):,} positions.")

# The model rates a position in which the player deals on. Each view is one such, and so is what a move leaves
# if it offers nothing more.
views, chances = [data.views], [data.chances[:, DEAL_ON]]
safe = safe_moves(data.views)
for move in MOVES:
    after, chance = data.views[safe[:, move]].after(move), data.chances[safe[:, move], move]
    is_quiet = ~safe_moves(after).any(axis=1)
    views.append(after[is_quiet])
    chances.append(chance[is_quiet])
views, chances = osama.Views.concatenate(views), np.concatenate(chances)

rows = []
for start in range(0, len(views), 50_000):
    rows.append(features(views[start : start + 50_000]))
    tell(f"Described {sum(map(len, rows)):,} of {len(views):,} positions.")
rows = np.vstack(rows)

tell("Fitting 150 trees.")
model = HistGradientBoostingRegressor(max_iter=150, learning_rate=0.15, max_leaf_nodes=127, random_state=1, verbose=2)
with redirect_stdout(sys.stderr):  # it reports each tree
    model.fit(rows, chances)
joblib.dump(model, sys.argv[2])
print(f"Fitted to the file's {len(data):,} positions, and {len(rows) - len(data):,} more that their moves lead to.")
