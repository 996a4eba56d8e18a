import copy
import io
import json
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import osama
from osama.gym import as_batched_strategy, as_strategy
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
            assert (env.action_masks() == observation["action_mask"]).all()
            observation, reward, over, _, _ = env.step(policy(observation))
        ends.append((reward, observation["pass_number"][0]))
    records = io.BytesIO()
    osama.compare([as_strategy(policy, 1)], 60, 7, max_passes=100 if whole_game else 1, output=records, format="jsonl")
    games = map(json.loads, records.getvalue().splitlines())
    assert ends == [(game["outcome"] == "won", game["passes"]) for game in games]
    assert {reward for reward, _ in ends} == {0, 1}


def play_on(env):
    """What the environment says to one more step, or to a reset once the episode is over."""
    mask = env.action_masks()
    return (mask, env.step(mask.argmax())) if mask[:4].any() else (mask, env.reset())


def pickled(env):
    return pickle.loads(pickle.dumps(env))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_a_copy_made_at_any_point_goes_on_identically(duplicate):
    env = gymnasium.make("osama.gym:Osama-v0", whole_game=True, sees=2, max_passes=3, rules=VARIANTS[10])
    assert data_equivalence(duplicate(env).reset(), env.reset(), exact=True)
    env.reset(seed=3)
    passes, early_twin, said = set(), duplicate(env), []
    for _ in range(200):
        twin = duplicate(env)
        said.append(play_on(env))
        assert data_equivalence(play_on(twin), said[-1], exact=True)
        passes.add(int(said[-1][1][0]["pass_number"][0]))
    assert passes == {1, 2, 3}
    assert all(data_equivalence(play_on(early_twin), each, exact=True) for each in said)


def test_a_model_that_holds_the_environment_can_be_compared():
    class Model:
        def __init__(self):
            self.env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("osama.gym:Osama-v0"))
            self.env.reset(seed=1)
            self.env.step(self.env.get_wrapper_attr("action_masks")().argmax())

        def predict(self, observation):
            return observation["action_mask"].argmax()

    model, greedy = osama.compare([as_strategy(Model().predict), "greedy"], 100).standings
    assert (model.wins, model.passes, model.errors) == (greedy.wins, greedy.passes, 0)


def test_it_needs_a_reset_first():
    with pytest.raises(gymnasium.error.ResetNeeded):
        gymnasium.make("osama.gym:Osama-v0").step(0)


@pytest.mark.parametrize(
    "options", [{}, {"max_episode_steps": 18}, {"whole_game": True, "sees": 2, "max_passes": 2, "rules": VARIANTS[10]}]
)
def test_the_vector_environment_gives_what_gymnasiums_own_does(options):
    native, synced = (gymnasium.make_vec("osama.gym:Osama-v0", 7, mode, **options) for mode in (None, "sync"))
    assert (type(native).__name__, native.observation_space) == ("OsamaVectorEnv", synced.observation_space)
    assert native.metadata["autoreset_mode"] == synced.metadata["autoreset_mode"]
    rng, ends = np.random.default_rng(1), 0
    some = {"reset_mask": np.arange(7) % 2 == 0}
    for reset in [{"seed": 5}, {}, {"seed": [9, 8, None, 6, 5, 4, 3]}, {"options": some}, {"options": {"game": 40}}]:
        said = native.reset(**copy.deepcopy(reset))
        assert data_equivalence(said, synced.reset(**copy.deepcopy(reset)), exact=True)
        for _ in range(150):
            actions = np.where(rng.random(7) < 0.9, said[0]["action_mask"].argmax(axis=1), rng.integers(5, size=7))
            said = native.step(actions)
            assert data_equivalence(said, synced.step(actions), exact=True)
            ends += said[1].sum() * 1000 + said[2].sum()
        assert data_equivalence(native.call("action_masks"), synced.call("action_masks"), exact=True)
        native = pickled(native)
    assert (ends >= 1000, ends % 1000 > 20) == (True, True)  # some wins, and many ends


def test_a_policy_for_many_observations_is_entered_as_a_batched_strategy():
    def many(observations):
        return np.where(observations["upcoming"][:, 0] != 3, observations["action_mask"].argmax(axis=1), 3)

    one, batched = osama.compare([as_strategy(policy, 1), as_batched_strategy(many, 1)], 250).standings
    assert (batched.won_in, batched.errors) == (one.won_in, 0)


@pytest.mark.parametrize("action", [0.5, 9, -1, np.nan, "1", None])
def test_what_is_no_action_is_refused(action):
    env, envs = gymnasium.make("osama.gym:Osama-v0"), gymnasium.make_vec("osama.gym:Osama-v0", 3)
    env.reset(seed=1)
    envs.reset(seed=1)
    view = osama.View.of("ms:617")
    for attempt in (
        lambda: env.step(action),
        lambda: envs.step([4, action, 4]),
        lambda: envs.step([4, 4]),
        lambda: as_strategy(lambda seen: action)(view),
        lambda: as_batched_strategy(lambda seen: [action])(view),
    ):
        with pytest.raises(osama.IllegalError, match=r"an action|an integer"):
            attempt()


@pytest.mark.parametrize("kind", [int, float, np.uint8, np.array, np.atleast_1d, osama.Move])
def test_an_action_may_be_any_kind_of_number(kind):
    env, twin = gymnasium.make("osama.gym:Osama-v0"), gymnasium.make("osama.gym:Osama-v0")
    env.reset(seed=1)
    twin.reset(seed=1)
    for action in range(4):
        assert data_equivalence(env.step(kind(action)), twin.step(action), exact=True)


def test_other_calls_point_to_gymnasiums_own_vector_environment():
    with pytest.raises(AttributeError, match='vectorization_mode="sync"'):
        gymnasium.make_vec("osama.gym:Osama-v0", 2).call("render")


@pytest.mark.parametrize("game", [0, -3, 1.5, "2", True])
def test_a_game_that_does_not_exist_is_refused(game):
    for env in (gymnasium.make("osama.gym:Osama-v0"), gymnasium.make_vec("osama.gym:Osama-v0", num_envs=2)):
        with pytest.raises(osama.MalformedError, match="a game is a whole number from 1"):
            env.reset(seed=1, options={"game": game})


def test_another_autoreset_mode_is_refused_with_the_way_to_get_it():
    with pytest.raises(ValueError, match='vectorization_mode="sync"'):
        gymnasium.make_vec("osama.gym:Osama-v0", autoreset_mode=gymnasium.vector.AutoresetMode.SAME_STEP)
