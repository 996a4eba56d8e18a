"""Intervals, verdicts and gates all tell one story."""

import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.stats import binom

import osama


def dawdler(share):
    def choose(view):
        safe = next((move for move in view.moves if not view.is_fatal(move)), None)
        return None if view.rng.random() < share else safe

    return choose


@pytest.mark.slow
@settings(max_examples=8)
@given(st.lists(st.floats(0, 0.3), min_size=2, max_size=4), st.integers(1, 300), st.integers(1, 3), st.booleans())
def test_an_interval_leaves_out_zero_just_when_the_verdict_is_beats(shares, games, max_passes, sequential):
    players = {f"p{number}": dawdler(share) for number, share in enumerate(shares)}
    result = osama.compare(players, games, max_passes=max_passes, sequential=sequential)
    for pair in result.as_json()["pairs"]:
        low, high = pair["interval"]
        assert pair["significant"] == (pair["p_holm"] < 0.05) == (low > 0 or high < 0)
    assert " ".join(result.verdicts).count(" beats ") == sum(each.is_real for each in result.neighbours)


@settings(max_examples=1000)
@given(st.integers(0, 60), st.integers(0, 60), st.integers(0, 10**6), st.floats(1e-6, 0.05), st.booleans())
def test_the_interval_and_the_test_agree_at_every_level(first, second, ties, level, anytime):
    paired = (osama.AnytimePaired if anytime else osama.Paired)(first + second + ties, first, second)
    low, high = paired.interval_at(level)
    assert -1 <= low <= paired.difference <= high <= 1
    assert (low > 0 or high < 0) == (paired.p_value < level)


@pytest.mark.parametrize("games", [20, 400, 737, 1115, 2000, 10_000])
@pytest.mark.parametrize("ahead", [0, 0.0005, 0.01])
def test_a_strategy_just_past_the_margin_is_called_no_worse_at_most_one_time_in_forty(games, ahead):
    behind = ahead + 0.00501
    if ahead == 0:  # then the chance is a short sum
        passing = [lost for lost in range(60) if lost <= games and osama.Paired(games, 0, lost).interval[0] >= -0.005]
        assert binom.pmf(passing, games, behind).sum() <= 0.025
        return
    runs = np.random.default_rng(1).multinomial(games, [ahead, behind, 1 - ahead - behind], 10_000)[:, :2]
    counts, times = np.unique(runs, axis=0, return_counts=True)
    passes = [osama.Paired(games, *count).interval[0] >= -0.005 for count in counts.tolist()]
    assert times[passes].sum() <= 250


@pytest.mark.parametrize("opponent", [lambda view: 1 / 0, lambda view: view.moves[0 // (view.lineup[0] != 1)]])
def test_no_gate_passes_against_a_strategy_that_fails(opponent):
    result = osama.compare({"ours": "safe", "theirs": opponent}, 500)
    assert (result.gate("better"), result.gate("no-worse")) == (False, False)
    assert result.shortfalls("better")[0].startswith("theirs failed in")


def test_a_ranking_with_a_retired_strategy_stops_but_is_not_settled():
    result = osama.compare({"safe": "safe", "greedy": "greedy", "broken": lambda view: 1 / 0}, sequential=True)
    assert (result.games, result.is_settled, result.as_json()["settled"]) == (250, False, False)


@pytest.mark.lengthy
def test_a_failed_gate_says_what_is_missing(command):
    said = command("compare", "exhaustive", "safe", "--games", 300, "--gate", "better", status=1).stdout
    assert "In wins, exhaustive could still be 1.23 points behind safe, and the margin is 0.5." in " ".join(
        said.split()
    )
    assert osama.compare(["greedy", "safe"], 300).shortfalls("no-worse")[0].startswith("safe beats greedy in wins")
    assert "not shown to be ahead" in osama.compare(["safe", "safe"], 2000).shortfalls("better")[0]


def test_a_settled_ranking_leaves_no_wide_tie(command):
    said = command("compare", "greedy", "safe", "--sequential").stdout
    assert ("is settled" in said, "too close to tell" in said) == (True, False)


@pytest.mark.parametrize("games", [1, 2, 5, 300])
@pytest.mark.lengthy
def test_no_figure_reaches_past_what_can_be(command, games):
    said = command("compare", "greedy", "safe", "--games", games).stdout
    for rate, half in re.findall(r"([0-9.]+)% ±([0-9.]+)", said):
        assert 0 < float(half) <= min(float(rate), 100 - float(rate)) + 0.01
    assert re.search(r"safe +0 +100.00% \([0-9.]+ to 100\)", said)
