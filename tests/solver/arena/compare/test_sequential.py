import json

import numpy as np
import pytest

import osama


def paths(chances, runs, looks):
    """For each run, the Paired at each of some numbers of games."""
    steps = np.random.default_rng(1).multinomial(np.diff(looks, prepend=0), chances, (runs, len(looks)))
    return [[osama.AnytimePaired(sum(c), c[0], c[1]) for c in run] for run in steps.cumsum(axis=1).tolist()]


LOOKS = np.unique(np.geomspace(10, 10**9, 200).astype(int))


@pytest.mark.parametrize("split", [0.01, 0.2, 0.5])
@pytest.mark.lengthy
def test_equal_players_are_called_different_at_most_one_time_in_twenty_however_long_they_play(split):
    runs = paths([split, split, 1 - 2 * split], 400, LOOKS)
    assert sum(any(look.p_value < 0.05 for look in run) for run in runs) <= 20
    fixed = ([osama.Paired(*vars(look).values()) for look in run] for run in runs)
    assert sum(any(look.p_value < 0.05 for look in run) for run in fixed) > 80  # which is why they are needed


def test_the_interval_holds_the_true_difference_at_every_look():
    runs = paths([0.07, 0.05, 0.88], 100, LOOKS[::8])
    assert sum(all(low < 0.02 < high for low, high in (look.interval for look in run)) for run in runs) >= 95


@pytest.mark.slow
def test_it_stops_at_the_same_game_on_any_workers_and_after_resuming(tmp_path):
    whole = osama.compare(["greedy", "safe", "safe"], sequential=True, jobs=1, output=tmp_path / "out.csv")
    assert (whole.is_settled, 1000 < whole.games < 5000) == (True, True)
    assert osama.compare(["greedy", "safe", "safe"], sequential=True, output=tmp_path / "out.csv", resume=True) == whole
    assert osama.compare(["greedy", "safe", "safe"], sequential=True, jobs=3) == whole
    short = osama.compare(["greedy", "safe", "safe"], whole.games - 250, sequential=True)
    assert (short.is_settled, short.games) == (False, whole.games - 250)


@pytest.mark.lengthy
def test_gates():
    def gates(*strategies, **options):
        result = osama.compare(list(strategies), **options)
        return result.gate("better"), result.gate("no-worse")

    assert gates("safe", "greedy", "random", games=500) == (True, True)
    assert gates("greedy", "random", "safe", games=500) == (False, False)
    assert gates("safe", "safe", sequential=True) == (False, True)
    assert gates("safe", "safe", games=20) == (False, False)  # too few games show nothing


def test_the_command_gates_and_labels(command):
    done = command("compare", "old=greedy", "safe", "--sequential", "--gate", "no-worse", "--format", "json", status=1)
    assert (json.loads(done.stdout)["ranking"], json.loads(done.stdout)["games"]) == (["safe", "old"], 250)
    assert "old is not shown to be no worse" in done.stderr


@pytest.mark.parametrize("share", [0.002, 0.2, 0.995])
@pytest.mark.lengthy
def test_a_strategys_own_rate_is_held_at_every_look(share):
    looks = np.unique(np.geomspace(250, 10**6, 25).astype(int))
    hits = np.random.default_rng(2).binomial(np.diff(looks, prepend=0), share, (100, len(looks))).cumsum(axis=1)

    def runs_held(rate):
        intervals = ([rate(*look).interval for look in zip(run, looks, strict=True)] for run in hits.tolist())
        return sum(all(low <= share <= high for low, high in run) for run in intervals)

    assert runs_held(osama.AnytimeRate) >= 95
    assert runs_held(osama.Rate) < 85  # which is why it is needed


@pytest.mark.lengthy
def test_a_strategys_mean_passes_are_held_at_every_look():
    passes = np.arange(1, 101)
    chances = 0.99 * 0.4 * 0.6 ** (passes - 1.0) + 0.01 * (passes == 100)  # a few games drag on
    looks = np.unique(np.geomspace(10, 10**6, 25).astype(int))
    runs = np.random.default_rng(3).multinomial(np.diff(looks, prepend=0), chances, (100, len(looks))).cumsum(axis=1)
    means = [[osama.AnytimeMean(won.sum(), won @ passes, won @ passes**2, 1, 100) for won in run] for run in runs]
    assert sum(all(each.interval[0] <= chances @ passes <= each.interval[1] for each in run) for run in means) >= 95
    assert np.ptp(means[0][-1].interval) < 0.1


def test_a_sequential_comparison_gives_such_intervals():
    result = osama.compare(["greedy", "safe"], sequential=True)
    greedy = result["greedy"]
    assert greedy.as_json()["win_interval"] == osama.AnytimeRate(greedy.wins.hits, result.games).interval
    assert {type(greedy.first_pass_wins), type(greedy.converted)} == {osama.AnytimeRate}
    assert type(greedy.passes) is osama.AnytimeMean
