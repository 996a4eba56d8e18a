import json
from pathlib import Path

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
    again = osama.compare([found.name, planted], deals=osama.RandomDeals(8000, first=4001))
    assert again.standings == found.held_out.standings
    assert len(list(Path(planted).parent.rglob("*.nbc"))) == 1  # every setting shares one machine code
    assert osama.tuning_page(found).count("data:image/png") == 4


@pytest.mark.slow
def test_a_search_is_the_same_on_any_workers_and_after_an_interruption(planted, tmp_path, monkeypatch):
    def interrupt(advance):
        if advance.done == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("osama.batch.output._SECONDS_BETWEEN_NOTES", 0)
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


def test_what_cannot_be_tuned_or_is_out_of_range_is_refused(planted):
    with pytest.raises(osama.StrategyError, match="no parameter to tune"):
        osama.tune("greedy")
    with pytest.raises(osama.StrategyError, match="aim is a number from 0 to 1"):
        osama.compare([f"{planted}:aim=2"])
