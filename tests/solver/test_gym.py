import io
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import osama
from osama.gym import as_strategy
from support import VARIANTS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"whole_game": True, "sees": 2, "rules": VARIANTS[10]}], ids=["pass", "game"])
def test_it_passes_gymnasiums_checks(options):
    check_env(gymnasium.make("osama.gym:Osama-v0", **options).unwrapped)


def policy(observation):
    legal = np.flatnonzero(observation["action_mask"])
    return legal[0] if observation["upcoming"][0] != 3 else 3  # which may not be on offer


@pytest.mark.parametrize("whole_game", [False, True])
def test_it_plays_the_arenas_games(whole_game):
    env, ends = gymnasium.make("osama.gym:Osama-v0", whole_game=whole_game, sees=1), []
    for game in range(60):
        observation, _ = env.reset(seed=None if game else 7)
        over = False
        while not over:
            assert (env.unwrapped.action_masks() == observation["action_mask"]).all()
            observation, reward, over, _, _ = env.step(policy(observation))
        ends.append((reward, observation["pass_number"][0]))
    records = io.BytesIO()
    osama.compare([as_strategy(policy, 1)], 60, 7, max_passes=100 if whole_game else 1, output=records, format="jsonl")
    games = map(json.loads, records.getvalue().splitlines())
    assert ends == [(game["outcome"] == "won", game["passes"]) for game in games]
    assert {reward for reward, _ in ends} == {0, 1}
