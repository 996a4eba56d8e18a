"""Train the network behind `osama.estimate` by self-play: `python -m osama.blind.training`.

Each generation plays games with the current network, a card deep, and then fits the network to what the
search found (temporal differences). The same seed gives the same weights on any number of cores.
"""

import math
from functools import partial

import numpy as np

from osama.batch.workers import in_order
from osama.blind.network import Floats
from osama.blind.training.fitting import Learner
from osama.blind.training.self_play import Lessons, self_play
from osama.deals.shuffled import RandomDeals
from osama.game.rules import STANDARD, Rules

SEED = 900_001
GENERATIONS = 1200
GAMES = 800  # in each generation
LEARNING_RATE = 2e-3

_VARIANTS = [Rules(targets=(low, low + 10, low + 20)) for low in range(1, 10)]
_VARIANTS += [Rules(jokers=True)] * 2 + [Rules(jokers=True, targets=(5, 15, 25))]


def train(seed: int = SEED, generations: int = GENERATIONS, jobs: int | None = None) -> Floats:
    """The weights, as one array. Prints the first-pass rate of self-play as it goes."""
    learner, wins, games = Learner(seed), 0, 0
    for generation in range(generations):
        variant = _VARIANTS[generation % len(_VARIANTS)]
        shares = [(STANDARD, GAMES // 2), (STANDARD, GAMES * 3 // 8), (variant, GAMES // 8)]
        deals = [
            RandomDeals(count, seed, rules, 1 + (3 * generation + part) * GAMES)
            for part, (rules, count) in enumerate(shares)
        ]
        lessons, won = zip(*in_order(partial(self_play, learner.network), deals, jobs), strict=True)
        rate = LEARNING_RATE * min(1, (generation + 1) / 5) * (1 + math.cos(math.pi * generation / generations)) / 2
        learner.study(Lessons(*map(np.concatenate, zip(*lessons, strict=True))), generation, rate)
        wins, games = wins + sum(won[:2]), games + sum(part.count for part in deals[:2])
        if (generation + 1) % 100 == 0:
            print(
                f"Generation {generation + 1} of {generations}: {wins / games:.2%} of {games:,} first passes",
                flush=True,
            )
            wins = games = 0
    return learner.weights
