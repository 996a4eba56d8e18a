"""A contest's score, its interval, and the ranks that follow from it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multinomial

import osama
from osama.batch.stats import WaryPoints

GREEDY = "def choose(view): return view.moves[0]\n"
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)\n"


def test_a_score_is_the_points_in_a_hundred_games(tmp_path):
    result = osama.compare(["greedy", "safe"], 500, output=tmp_path / "games.jsonl")
    games = [json.loads(line) for line in (tmp_path / "games.jsonl").read_text().splitlines()]
    for each, in_json in zip(result, result.as_json()["strategies"], strict=True):
        won = [game for game in games if game["strategy"] == each.name and game["outcome"] == "won"]
        assert each.score == pytest.approx(sum(2 if game["passes"] == 1 else 1 for game in won) / 5)
        assert (in_json["score"], in_json["score_interval"]) == (each.score, each.score_interval)
    assert str(result).splitlines()[1].split()[:2] == ["safe", "0"]


@pytest.mark.parametrize("games", [1, 3, 10, 30, 100])
def test_its_interval_holds_whatever_the_chances_of_each_outcome(games):
    outcomes = np.array([(games - one - two, one, two) for one in range(games + 1) for two in range(games + 1 - one)])
    ends = np.array([WaryPoints(games, one + 2 * two, one + 4 * two, 2).interval for _, one, two in outcomes])
    shares = [1e-6, 0.002, 0.01, 0.02, 0.05, 0.1, 0.18, 0.3, 0.5, 0.7, 0.82, 0.9, 0.97, 0.99, 1 - 1e-6]
    for won in shares:
        for at_once in shares:
            chances = multinomial.pmf(outcomes, games, [1 - won, won * (1 - at_once), won * at_once])
            truth = won * (1 + at_once)
            held = (ends[:, 0] <= truth + 1e-9) & (truth - 1e-9 <= ends[:, 1])
            assert chances[held].sum() >= 0.94, (won, at_once)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["greedy", "safe"])
def test_its_interval_holds_over_short_runs_with_the_luck_taken_out(name, tmp_path):
    truth = osama.compare([name], 1_000_000, 0)[0].score / 100
    osama.compare([name], 8000, 1, luck=True, output=tmp_path / "games.jsonl")
    games = map(json.loads, (tmp_path / "games.jsonl").read_text().splitlines())
    points = np.array([(game["outcome"] == "won") * (1 + (game["passes"] == 1)) - game["luck"] for game in games])
    for size in (5, 20, 50):
        ends = [WaryPoints(size, run.sum(), run @ run, 2).interval for run in points.reshape(-1, size)]
        assert np.mean([low <= truth <= high for low, high in ends]) >= 0.94


@pytest.mark.parametrize(
    "gaps", [{1: 0.02, -1: 0.02}, {2: 0.1, -2: 0.1}, {1: 0.1, -2: 0.05}, {1: 0.3, -1: 0.3}], ids=str
)
@pytest.mark.parametrize("games", [20, 100, 400])
def test_equal_scores_are_seldom_told_apart(gaps, games):
    runs = np.random.default_rng(1).choice([*gaps, 0], (4000, games), p=[*gaps.values(), 1 - sum(gaps.values())])
    told = [osama.WaryMean(games, run.sum(), (run**2).sum()).p_value < 0.05 for run in runs]
    assert np.mean(told) <= 0.05


@pytest.mark.lengthy
def test_a_contest_is_ranked_by_score_and_says_which_ranks_are_close(contest):
    waits = SAFE.replace("not view.is_fatal(move)", "view.pass_number > 1 and not view.is_fatal(move)")
    fails = SAFE.replace("return", "return 1 / (view.lineup[:2] != (1, 1) or view.stock_size < 47) and")
    contest({"waits.py": waits, "fails.py": fails, "safe.py": SAFE, "twin.py": SAFE, "greedy.py": GREEDY})
    contest({"crashes.py": "import os\ndef choose(view): os._exit(1)"})
    result = osama.compare(["class"], 1500, 1)
    assert 0 < result["fails"].errors < 6
    assert result.ranks == {"safe": 1, "twin": 1, "fails": 3, "waits": 4, "greedy": 5}
    assert (result["waits"].score, result["crashes"].score) == (100, None)
    assert [result.close_ranks(name) for name in ("safe", "fails", "waits")] == [[1, 3], [1, 1], []]
    assert result.headlines()[0].endswith("from the next: 1 to 3.")
    assert result.table()[0][:3] == ["Strategy", "Rank", "Score"]
    assert "cannot tell its score from 2 others, ranked 1 to 3" in osama.comparison_page(result)


@pytest.mark.lengthy
def test_with_luck_the_first_pass_part_is_the_adjusted_one(contest):
    contest({"ann.py": SAFE})
    plain, adjusted = (osama.compare(["class"], 300, 1, luck=luck)["ann"] for luck in (False, True))
    assert adjusted.score == pytest.approx(100 + 100 * adjusted.first_pass_adjusted.value)
    assert np.ptp(adjusted.score_interval) < np.ptp(plain.score_interval) / 2


@pytest.mark.lengthy
def test_a_later_submission_replaces_the_same_students_earlier_one(contest, command):
    earlier = {f"{name}_assignsubmission_file/a.py": GREEDY for name in ("Ann_1", "Ben_2", "Cy_3", "Di_4")}
    contest({f"first/{name}": text for name, text in earlier.items()})
    contest({"late/Ann_1_assignsubmission_file/a.py": SAFE, "late/Ben_9_assignsubmission_file/a.py": SAFE})
    contest({"mended/Cy Po_3/a.py": SAFE})
    Path("pages").mkdir()
    Path("pages/Gone_7.html").touch()
    folders = "class/first", "class/late", "class/mended"
    done = command(
        "compare", *folders, "--games", 20, "--seed", 1, "--format", "json", "--feedback", "pages", "--force"
    )
    found = {
        each["name"]: (each["number"], each["lost"] == 0, each["notes"])
        for each in json.loads(done.stdout)["strategies"]
    }
    assert found == {
        "Ann": ("1", True, "It replaces an earlier submission."),
        "Ben (2)": ("2", False, ""),
        "Ben (9)": ("9", True, ""),
        "Cy": ("3", True, "It replaces an earlier submission."),
        "Di": ("4", False, ""),
    }
    assert (len([*Path("pages").iterdir()]), "did not write: Gone_7.html" in done.stderr) == (6, True)


@pytest.mark.lengthy
@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_counts_every_entrys_games_and_names_the_one_awaited(contest, jobs):
    contest({"ann.py": GREEDY, "ben.py": GREEDY, "cy.py": GREEDY})
    reports = []
    osama.compare(["class"], 20, jobs=jobs, waiting=reports.append)
    assert [(each.games, each.total, each.name) for each in dict.fromkeys(reports)] == [
        (0, 60, "ann"),
        (20, 60, "ben"),
        (40, 60, "cy"),
    ]


def test_the_help_groups_every_option(command):
    arguments, _, options = command("compare", "--help").stdout.partition("Arguments:")[2].partition("\n\n")
    assert ("--" in arguments, len(re.findall(r"^\w+:$", options, re.MULTILINE))) == (False, 6)
