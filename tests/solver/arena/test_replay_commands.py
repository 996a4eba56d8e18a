"""Every command, or call, that a run prints plays the game that it names."""

import io
import shlex

import pytest
from hypothesis import given, settings, strategies as st
from typer.testing import CliRunner

import osama
from osama.cli import app_for
from support import VARIANTS

# It fails late in a game, with a message that depends on the deck, the reshuffles and its own random numbers.
FRAGILE = """
def choose(view, odds=6):
    if view.pass_number > 1 and view.rng.below(odds) == 0:
        raise ValueError(f"<{view.lineup} {view.unseen} {view.rng.below(10**9)}>")
    return next((move for move in view.moves if not view.is_fatal(move)), None)
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("a #1 folder") / "fragile.py"
    path.write_text(FRAGILE)
    return path


@st.composite
def sources(draw):
    """A few deals, in each of the forms that `compare` takes."""
    rules, seed = draw(st.sampled_from([VARIANTS[0], VARIANTS[1], VARIANTS[10]])), draw(st.sampled_from([1, 7]))
    random = osama.RandomDeals(12, seed, rules, draw(st.sampled_from([1, 4001, 2**62])))
    text = "ms:0\n" + "\n".join(map(str, random))
    forms = {
        "random": lambda: random,
        "list": lambda: list(random),
        "generator": lambda: iter(random),
        "stream": lambda: osama.read_deals(io.BytesIO(text.encode()), rules=rules, bottom_first=True),
        "to order": lambda: osama.DealsToOrder(12, seed, rules, 5),
    }
    return forms[draw(st.sampled_from([*forms]))]()


def last_line(text):
    return text.strip().splitlines()[-1]


@pytest.mark.slow
@settings(max_examples=15)
@given(sources(), st.sampled_from([1, 7]), st.sampled_from([2, 100]), st.sampled_from(["", ":odds=3", "#3"]))
def test_a_printed_command_meets_the_same_failure(plugin, deals, seed, max_passes, suffix):
    names = [f"{plugin}{suffix}", f"label={plugin}{suffix}"]
    result = osama.compare(names, seed=seed, deals=deals, max_passes=max_passes)
    for standing in result.standings:
        done = CliRunner().invoke(app_for(["replay"]), shlex.split(standing.failures[-1].replay)[1:])
        assert (done.exit_code, last_line(done.output)) == (1, last_line(standing.failures[-1].message))


@pytest.mark.slow
@settings(max_examples=10)
@given(sources(), st.sampled_from([1, 7]))
def test_a_printed_call_meets_the_same_failure(deals, seed):
    names = {"osama": osama}
    exec(FRAGILE, names)
    for standing in osama.compare([names["choose"]] * 2, seed=seed, deals=deals).standings:
        failure = standing.failures[-1]
        assert last_line(eval(failure.replay, names).error) == last_line(failure.message)


def test_a_game_keeps_its_number_among_deals_that_begin_later():
    deals = osama.RandomDeals(5, first=4001)
    assert osama.replay("greedy", 4003, deals=deals).deal == deals.deal(3) == osama.replay("greedy", 4003).deal
    with pytest.raises(osama.MalformedError, match="no game 3"):
        osama.replay("greedy", 3, deals=deals)


def test_deals_that_begin_late_are_solved_like_any_others():
    deals = osama.RandomDeals(200, first=10**6)
    assert osama.compare(["greedy"], deals=deals)["greedy"].converted.trials == osama.solve_all(deals).winnable.hits
