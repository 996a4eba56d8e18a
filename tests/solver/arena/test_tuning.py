import functools
import json
import shlex
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import pytest

import osama

PLANTED = """
from typing import Annotated, Literal
import osama

@osama.compiled(cache=True)
def choose(view, aim: Annotated[float, osama.Between(0, 1)] = 0, gear: Annotated[int, range(5)] = 0,
           careful: bool = False, side: Literal["left", "right"] = "left", other=1):
    if view.rng.random() < abs(aim - 0.7) + abs(gear - 3) / 10 + (side == "left") / 5:
        return None
    for move in view.moves:
        if not (careful and view.is_fatal(move)):
            return move
    return None
"""


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    path = tmp_path_factory.mktemp("tune") / "planted.py"
    path.write_text(PLANTED)
    return str(path)


@pytest.mark.slow
def test_a_planted_optimum_is_found_and_judged_on_other_games(planted):
    found = osama.tune(planted, 4000, trials=70)
    assert found.best == {"aim": pytest.approx(0.7, abs=0.1), "gear": 3, "careful": True, "side": "right"}
    assert {trial.games for trial in found.trials} == {250, 1000, 4000}
    assert found.held_out.gate("better")
    again = osama.compare([found.name, planted], deals=osama.RandomDeals(8000, first=10**15 + 4001))
    assert again.standings == found.held_out.standings
    assert len(list(Path(planted).parent.rglob("*.nbc"))) == 1  # every setting shares one machine code
    assert osama.tuning_page(found).count("data:image/png") == 4


@pytest.mark.slow
@pytest.mark.usefixtures("every_chunk_noted")
def test_a_search_is_the_same_on_any_workers_and_after_an_interruption(planted, tmp_path):
    def interrupt(advance):
        if advance.done == 5:
            raise KeyboardInterrupt

    name, out = f"{planted}:gear=3", tmp_path / "out.json"
    whole = osama.tune(name, 1600, trials=8, jobs=1)
    with pytest.raises(KeyboardInterrupt):
        osama.tune(name, 1600, trials=8, output=out, watch=interrupt)
    assert json.loads(Path(f"{out}.resume").read_text())["progress"]["done"] >= 5
    with pytest.raises(osama.OutputError, match="seed changed"):
        osama.tune(name, 1600, 2, trials=8, output=out, resume=True)
    assert osama.tune(name, 1600, trials=8, jobs=3, output=out, resume=True) == whole
    assert json.loads(out.read_text())["best"] == whole.best
    assert "gear" not in whole.best
    assert whole.name.startswith(f"{name},aim=")


def dawdling(view, share):
    """Plays as `safe`, but lets a share of its offers go by."""
    if view.rng.random() < share:
        return None
    return next((move for move in view.moves if not view.is_fatal(move)), None)


def test_no_trial_plays_a_game_that_compare_plays(tmp_path):
    def records_its_deals(view, idle: bool = False):
        if view.pass_number == 1 and len(view.upcoming) > 30:
            with (tmp_path / "seen.txt").open("a") as seen:
                print(view.upcoming[-30:], file=seen)
        return view.moves[0]

    def deals_seen(run):
        run(osama.sees(osama.WHOLE_STOCK)(records_its_deals))
        seen = set((tmp_path / "seen.txt").read_text().splitlines())
        (tmp_path / "seen.txt").unlink()
        return seen

    tuned, compared = deals_seen(lambda it: osama.tune(it, 50)), deals_seen(lambda it: osama.compare([it], 500))
    assert (len(tuned) > 100, len(compared) > 400, tuned & compared) == (True, True, set())


def test_every_setting_is_tried_once_if_they_all_fit():
    def only_ten(view, k: Annotated[int, range(12)] = 3):
        return dawdling(view, 0 if k == 10 else 0.5)

    found = osama.tune(only_ten, 160, trials=16, max_passes=3)
    assert [trial.settings["k"] for trial in found.trials] == [3, 0, 1, 2, *range(4, 12)]
    assert found.best == {"k": 10}


@pytest.mark.lengthy
def test_no_setting_is_played_twice_and_the_defaults_are_played_exactly():
    def whole(view, k: Annotated[int, range(30)] = 0):
        return dawdling(view, k / 30)

    def fine(view, share: Annotated[float, osama.Between(0, 1)] = 0.123456789):
        return dawdling(view, share)

    assert len({trial.settings["k"] for trial in osama.tune(whole, 16, trials=29, max_passes=2).trials}) == 29
    assert osama.tune(fine, 16, trials=2, max_passes=2).trials[0].settings == {"share": 0.123456789}


@pytest.mark.slow
def test_a_trial_is_dropped_just_when_it_is_below_the_median_of_all_before_it():
    def strategy(view, k: Annotated[int, range(8)] = 0):
        return dawdling(view, (0.1, 0.3, 0.6, 0.5, 0, 0.4, 0.2, 0.45)[k])

    found = osama.tune(strategy, 1600, max_passes=3)
    players = {k: functools.partial(strategy, k=k) for k in range(8)}
    rivals, expected = defaultdict(list), []
    for player in players.values():
        for games in (100, 400, 1600):
            deals = osama.RandomDeals(games, first=10**15 + 1)
            (standing,) = osama.compare([player], deals=deals, max_passes=3).standings
            worth = standing.wins.hits + standing.first_pass_wins.hits / (games + 1)
            rivals[games].append(worth)
            if len(rivals[games]) > 2 and worth < statistics.median(rivals[games][:-1]):
                break
        expected.append(games)
    assert [trial.games for trial in found.trials] == expected
    assert len(set(expected)) > 1


CRASHING = """
import os
from typing import Annotated

def choose(view, k: Annotated[int, range(3)] = 0):
    if k == 1 and view.lineup[:2] == (1, 1):
        os._exit(3)
    return view.moves[0]
"""


@pytest.mark.lengthy
def test_a_trial_that_crashes_counts_only_the_games_played_and_fails_the_run(command, tmp_path):
    (tmp_path / "mine.py").write_text(CRASHING)
    done = command("tune", "mine.py", "--games", 1600, "--format", "json", status=1)
    found = json.loads(done.stdout)
    crashed = found["trials"][1]
    assert (crashed["errors"], crashed["retired"]) == (1, "crashed its process (exit status 3)")
    assert crashed["games"] == found["failures"][0]["game"] - 10**15
    assert found["best"] == {"k": 0}
    again = command(*shlex.split(found["failures"][0]["replay"])[1:], status=1)
    assert "exit status 3" in again.stderr


def test_defaults_outside_the_range_can_be_the_best():
    def strategy(view, share: Annotated[float | None, osama.Between(0.5, 1)] = None):
        return dawdling(view, share or 0)

    found = osama.tune(strategy, 160, trials=4, max_passes=3)
    assert (found.best, found.name) == ({"share": None}, "strategy:share=None")


def test_a_winner_that_the_defaults_then_beat_is_not_named():
    trained_on = {tuple(card.value for card in deal.cards[-9:]) for deal in osama.RandomDeals(160, first=10**15 + 1)}

    @osama.sees(osama.WHOLE_STOCK)
    class Overfitted:
        def __init__(self, remembers: bool = False):
            self.remembers, self.share = remembers, None

        def __call__(self, view):
            if self.share is None:
                self.share = 0.3 if not self.remembers else 0 if view.upcoming[-9:] in trained_on else 0.9
            return dawdling(view, self.share)

    found = osama.tune(Overfitted, 160, max_passes=3)
    assert found.trials[1].wins > found.trials[0].wins
    assert (found.best, found.held_out.standings[0].name) == ({"remembers": False}, "Overfitted")


@pytest.mark.filterwarnings("ignore::RuntimeWarning:optuna")
def test_the_widest_ranges_are_searched_and_plotted():
    def strategy(
        view, far: Annotated[float, osama.Between(-1e308, 1e308)] = 0, many: Annotated[int, range(10**30)] = 0
    ):
        return view.moves[0]

    found = osama.tune(strategy, 4, trials=14)
    assert len({trial.settings["far"] for trial in found.trials}) == 14
    assert osama.tuning_page(found).count("data:image/png") == 2


def test_what_cannot_be_tuned_or_is_out_of_range_is_refused(planted):
    with pytest.raises(osama.StrategyError, match="no parameter to tune"):
        osama.tune("greedy")
    with pytest.raises(osama.StrategyError, match="aim is a number from 0 to 1"):
        osama.compare([f"{planted}:aim=2"])
