"""Comparisons with the luck taken out, and strategies that peek."""

import io
import json
from functools import cache

import numpy as np
import pytest

import osama
from support import VARIANTS

CHEAT = """
import sys, traceback
import osama

class choose:
    \"\"\"Reads the deck from its callers in a share of the games, and otherwise plays as greedy.\"\"\"

    def __init__(self, share: float = 1.0, after: int = 0):
        self.share, self.after, self.plan = share, after, None

    def __call__(self, view):
        if self.plan is None:
            callers = (frame.f_locals for frame, _ in traceback.walk_stack(sys._getframe()))
            chunk, row = next((each["chunk"], each["row"]) for each in callers if {"chunk", "row"} <= each.keys())
            self.plan = []
            self.cheats = view.rng.random() < self.share and chunk.numbers[row] > self.after
            if self.cheats:
                self.plan = list(osama.solve([*map(osama.Card, chunk.decks[row].tolist())], view.rules).line)
        if not self.cheats or view.pass_number > 1:
            return view.moves[0]
        is_due = self.plan and self.plan[0].dealt == len(view.rules.deck) - view.stock_size
        return self.plan.pop(0).move if is_due else None
"""


@pytest.fixture
def cheat(tmp_path):
    (tmp_path / "cheat.py").write_text(CHEAT)
    return str(tmp_path / "cheat.py")


def with_records(strategies, games, **options):
    stream = io.BytesIO()
    result = osama.compare(strategies, games, luck=True, output=stream, format="jsonl", **options)
    return result, [json.loads(line) for line in stream.getvalue().splitlines()]


def score(record):
    return (record["outcome"] == "won" and record["passes"] == 1) - (record["luck"] or 0)


@pytest.mark.lengthy
def test_the_adjusted_figures_are_what_the_records_add_up_to():
    result, records = with_records(["safe", "greedy", "peek"], 600)
    safe, greedy, peek = (np.array([score(record) for record in records[start::3]]) for start in range(3))
    found = {each["name"]: each for each in result.as_json()["strategies"]}
    assert found["safe"]["first_pass_adjusted"] == pytest.approx(safe.mean())
    low, high = found["safe"]["first_pass_adjusted_interval"]
    assert low < 0.184 < high < low + np.ptp(found["safe"]["first_pass_interval"]) / 2
    pairs = {(each.first, each.second): each for each in result.differences if each.measure == "first_pass_wins"}
    assert pairs["safe", "greedy"].value == pytest.approx((safe - greedy).mean())
    assert pairs["peek", "safe"].adjusted.squares == pytest.approx(((peek - safe) ** 2).sum())
    assert (found["peek"]["first_pass_adjusted"], {record["luck"] for record in records[2::3]}) == (None, {None})
    assert "plain rate is kept for peek" in result.remarks()[-1]


@pytest.mark.lengthy
def test_luck_changes_no_game_and_does_not_depend_on_the_workers():
    plain, one, two = (osama.compare(["random", "safe"], 600, luck=bool(jobs), jobs=jobs) for jobs in (None, 1, 2))
    assert one == two
    assert [each.won_in for each in one.standings] == [each.won_in for each in plain.standings]


def test_chosen_deals_keep_the_plain_rate_and_accuse_nobody(command, tmp_path):
    osama.write_deals(osama.DealsToOrder(300, detours=0), tmp_path / "easy.txt")
    (tmp_path / "mine.py").write_text("def choose(view): return view.moves[0]")
    said = command("compare", "mine.py", "safe", "--deals", "easy.txt", "--luck").stdout
    assert ("these were chosen" in " ".join(said.split()), "Adjusted" in said) == (True, False)


@cache
def real_scores():
    """Of four strategies on 8,000 games. The last is `safe`, but for a blunder in one game of two hundred."""

    def careless(view):
        safe = next((move for move in view.moves if not view.is_fatal(move)), None)
        return None if view.rng.below(3000) == 0 else safe

    _, records = with_records(["safe", "lookahead", "random", careless], 8000, max_passes=1, seed=5)
    return np.array([score(record) for record in records]).reshape(-1, 4).T


def populations():
    safe, lookahead, random, careless = real_scores()
    rare_losses = np.repeat([0, -1.0], [9949, 51])
    return [safe, random, lookahead - safe, careless - safe, rare_losses]


@pytest.mark.slow
@pytest.mark.parametrize("games", [5, 30, 400, 5000])
def test_the_intervals_keep_their_95_percent(games):
    for scores in populations():
        runs = np.random.default_rng(1).choice(scores, (2000, games))
        intervals = [osama.WaryMean(games, run.sum(), run @ run).interval for run in runs]
        assert np.mean([low <= scores.mean() <= high for low, high in intervals]) > 0.94  # 0.95, less two errors


@pytest.mark.slow
def test_stopping_keeps_its_95_percent():
    looks = np.unique(np.geomspace(10, 100_000, 60).astype(int))
    for scores in populations():
        called_different = 0
        for seed in range(200):
            run = np.random.default_rng(seed).choice(scores - scores.mean(), looks[-1])
            sums = zip(looks, run.cumsum()[looks - 1], (run**2).cumsum()[looks - 1], strict=True)
            called_different += any(osama.AnytimeMean(*look, -3, 3).p_value < 0.05 for look in sums)
        assert called_different <= 10


@pytest.mark.slow
def test_the_variance_falls_as_promised():
    result, records = with_records(["champion", "safe"], 2500, max_passes=1, seed=6)
    scores = np.array([score(record) for record in records]).reshape(-1, 2)
    wins = np.array([record["outcome"] == "won" for record in records], float).reshape(-1, 2)
    assert min(wins.var(axis=0) / scores.var(axis=0)) > 6
    assert np.diff(wins).var() / np.diff(scores).var() > 5
    assert result.gate("better")


@pytest.mark.slow
def test_a_sequential_run_is_sure_sooner():
    close_pair = ["lookahead", "lookahead:depth=1"]  # about half a point apart
    plain, adjusted = (osama.compare(close_pair, 30_000, sequential=True, luck=luck, seed=3) for luck in (0, 1))
    assert (adjusted.is_settled, adjusted.gate("better")) == (True, True)
    assert adjusted.games < plain.games


@pytest.mark.lengthy
def test_a_strategy_that_peeks_is_caught_and_not_ranked(command, cheat):
    done = command("compare", cheat, "greedy", "--games", 200, "--gate", "no-worse", "--format", "json", status=1)
    found = json.loads(done.stdout)
    assert ([each["peeks"] for each in found["strategies"]], found["ranking"]) == ([True, False], ["greedy"])
    assert ("luck averaged +" in done.stderr, "trained on these very deals" in done.stderr) == (True, True)
    assert "is not shown to be no worse" in done.stderr
    assert "FAIL  blind: Its luck averaged" in command("check", cheat, status=1).stdout


@pytest.mark.slow
@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_solvers_line_is_caught_in_200_games_under_every_variant(cheat, rules):
    with pytest.warns(osama.StrategyWarning, match="not blind"):
        assert osama.compare([cheat], 200, 2, rules=rules, max_passes=1).standings[0].peeks


@pytest.mark.slow
def test_one_that_behaves_at_first_is_caught_and_so_with_luck_is_one_that_seldom_cheats(cheat):
    assert osama.compare([f"{cheat}:after=200"], max_passes=1).standings[0].peeks
    (seldom,) = osama.compare([f"{cheat}:share=0.06"], 5000, luck=True, max_passes=1).standings
    assert (seldom.peeks, seldom.first_pass_wins.value < 0.238) == (True, True)


def test_an_honest_plugin_has_few_of_its_games_rated_and_a_built_in_none():
    mine, ours = osama.compare([lambda view: view.moves[0], "greedy"], 3200).standings
    assert (mine.luck.count, mine.peeks, ours.luck.count) == (300, False, 0)


@pytest.mark.lengthy
def test_tune_and_review_take_the_luck_out():
    def strategy(view, careful: bool = False):
        return next((move for move in view.moves if not (careful and view.is_fatal(move))), None)

    found = osama.tune(strategy, 160, luck=True, max_passes=1)
    assert found.best == {"careful": True}
    assert found.trials[1].first_pass_adjusted == pytest.approx(0.184, abs=0.04)
    assert found.held_out.differences[0].adjusted is not None
    reviewed = osama.review("safe", 40).first_pass_adjusted
    assert reviewed == osama.compare(["safe"], 40, luck=True)["safe"].first_pass_adjusted


def test_an_adjusted_rate_is_never_negative_in_json():
    runs = (osama.compare(["random"], 5, seed, luck=True).standings[0] for seed in range(1, 30))
    below = next(each for each in runs if each.first_pass_adjusted.value < 0).as_json()
    assert below["first_pass_adjusted"] == below["first_pass_adjusted_interval"][0] == 0
