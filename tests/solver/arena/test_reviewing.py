import random
import shlex
import sys

import pandas as pd
import pytest

import osama
from support import CLEAN, values


@pytest.mark.slow
def test_the_points_lost_track_the_real_gaps():
    """The champion wins 23.8% of first passes, lookahead 20.1% and safe 18.4%: see results/."""
    lost = {name: osama.review(name, 2500).points_lost for name in ("safe", "lookahead")}
    assert lost == {"safe": pytest.approx(5.4, rel=0.25), "lookahead": pytest.approx(3.7, rel=0.25)}
    assert 0 < osama.review("champion", 300).points_lost < 0.5


@pytest.mark.lengthy
def test_each_kind_of_slip_is_told_apart_and_can_be_replayed(command):
    greedy, idle = osama.review("greedy", 150, jobs=1), osama.review(lambda view: None, 2)
    assert greedy == osama.review("greedy", 150, jobs=3)
    assert [kind for kind, points in greedy.by_kind.items() if not points] == ["waited"]
    assert [kind for kind, points in idle.by_kind.items() if points] == ["waited"]
    assert sum(greedy.by_stage.values()) == pytest.approx(greedy.as_json()["points_lost"])
    slip = greedy.worst[0]
    assert f"{slip.dealt} dealt  {slip.choice} takes" in command(*shlex.split(slip.replay)[1:]).stdout
    turns = osama.replay("greedy", slip.game).turns
    turn = next(turn for turn in turns if osama.spell(map(osama.Card, values(turn.position.lineup))) == slip.lineup)
    chances = {each.move: each.chance for each in turn.estimates}
    assert 100 * (turn.estimates[0].chance - chances.get(turn.choice, 0)) == pytest.approx(slip.points)


@pytest.mark.parametrize(("sees", "seen"), [(0, "blind"), (3, "3 cards"), (osama.WHOLE_STOCK, "the whole stock")])
@pytest.mark.lengthy
def test_a_strategy_is_judged_with_the_cards_that_it_sees(sees, seen):
    found = osama.review(osama.sees(sees)(lambda view: osama.judge(view).best), 8, time_limit=60)
    assert (found.points_lost, found.worst, found.judge) == (0, (), seen)


def test_the_worst_choices_say_why(command):
    said = " ".join(command("review", "safe", "--games", 12).stdout.split())
    worst = osama.review("safe", 12).worst
    for slip in worst:
        own, better = (lineup or "no lineup" for lineup in (slip.leaves, slip.better_leaves))
        assert f"{slip.choice} leaves {own} {slip.better} leaves {better}" in said
        assert all(fact in said for fact in slip.facts)
    assert any(slip.facts for slip in worst)
    assert said.count("may be no mistake") == sum(not slip.is_mistake for slip in worst)


def test_with_the_stock_face_up_the_points_lost_are_the_winnable_deals_lost():
    greedy = osama.sees(osama.WHOLE_STOCK)(lambda view: view.moves[0])
    converted = osama.compare([greedy], 50).standings[0].converted
    assert osama.review(greedy, 50).points_lost == pytest.approx(2 * (converted.trials - converted.hits))
    with pytest.raises(osama.StrategyError, match="sees 30 cards"):
        osama.review(osama.sees(30)(lambda view: None), 5)


DEBUGGED = """
def choose(view):
    print("stock", view.stock_size)
    if view.stock_size > 40 and view.pass_number == 1:
        breakpoint()
    return view.moves[0]
"""


def test_replay_stops_at_a_breakpoint_and_shows_prints_beside_their_turns(command, tmp_path):
    (tmp_path / "mine.py").write_text(DEBUGGED)
    said = command("replay", "mine.py", input="p 'seen', view.pass_number\nc\n" * 9).stdout
    assert said.index("(Pdb) ('seen', 1)") < said.index("Game 1")
    turns = osama.replay(lambda view: print(view.stock_size)).turns
    assert [turn.printed for turn in turns] == [f"{len(turn.position.stock)}\n" for turn in turns]
    assert "| stock 4" in said


def test_replay_plays_as_the_arena_did_and_leaves_the_caller_as_it_was(tmp_path):
    (tmp_path / "mine.py").write_text("import random\ndef choose(view): return random.choice([None, *view.moves])")
    before = random.getstate(), sys.path[:]
    assert osama.replay(f"{tmp_path}/mine.py#2", 4) == osama.replay(f"{tmp_path}/mine.py#2", 4, isolated=True)
    assert (random.getstate(), sys.path, "mine" in sys.modules) == (*before, False)


@pytest.mark.parametrize("run", [lambda it: osama.compare([it], 9), osama.replay, lambda it: osama.review(it, 9)])
def test_a_failing_strategy_warns(run):
    with pytest.warns(osama.StrategyWarning, match="ZeroDivisionError"):
        run(lambda view: view.moves[0 // (view.lineup[:2] != FIRST)])


FIRST = values(osama.RandomDeals(1).deal(1).cards[:2])


@pytest.mark.parametrize(
    "make", [list, iter, pd.Series, lambda texts: map(osama.parse_deal, texts), lambda texts: map(str.split, texts)]
)
@pytest.mark.lengthy
def test_whatever_takes_deals_takes_any_iterable(make):
    assert [record["winnable"] for record in osama.solve_records(make(CLEAN))] == [True, False, True]
    assert osama.play_clocks(make(CLEAN)).won.trials == osama.solve_all(make(CLEAN)).winnable.trials == 3
    assert str(osama.replay("greedy", 2, deals=make(CLEAN)).deal) == CLEAN[1]


def test_gaps_in_a_column_are_bad_deals_and_a_bare_string_is_refused():
    result = osama.compare(["greedy"], deals=pd.Series([CLEAN[0], None, "ms:1-3"]))
    assert (result.games, result.unread) == (4, 1)
    with pytest.raises(osama.MalformedError, match="read_deals"):
        osama.solve_all("deals.txt")


def test_results_draw_themselves_and_make_data_frames():
    def strategy(view, first: bool = True):
        return view.moves[0]

    strategy.__name__ = "<b>"
    results = [osama.compare([strategy], 9), osama.replay(strategy), osama.review(strategy, 9)]
    for result in [*results, osama.tune(strategy, 9, trials=2), osama.Position.start(osama.STANDARD.deck)]:
        assert len(repr(result)) < 100
        assert "<b>" not in result._repr_html_()
        assert len(pd.DataFrame(result.rows()).drop_duplicates()) >= 1


def test_a_sample_is_a_position_that_the_view_could_be_of():
    position = osama.Position.start(osama.parse_cards(CLEAN[0])).deal(44)
    view = osama.View.of(position, sees=1)
    samples = [view.sample() for _ in range(100)]
    assert {osama.View.of(each, sees=1)._replace(rng=view.rng) for each in samples} == {view}
    assert (len(set(samples)), samples[0].dealt) == (3, 48)  # the last three cards are a 3 and two tens
    assert osama.best_line(samples[0]) is not None
