import io
import json

import pytest

import osama
from osama import Position
from osama_strategies.expectimax import lookahead
from support import REFERENCE, VARIANTS

KNOWN_DEALS = osama.read_deals(texts=["\n".join(row["deal"] for row in REFERENCE)])


def games_of(strategy, **options):
    stream = io.BytesIO()
    osama.compare([strategy], output=stream, format="jsonl", **options)
    return [json.loads(line) for line in stream.getvalue().splitlines()]


def test_greedy_leaves_the_known_number_of_cards():
    left = [game["cards_left"] for game in games_of("greedy", deals=KNOWN_DEALS)]
    assert left == [int(row["greedy_left"]) for row in REFERENCE]


def test_exhaustive_wins_exactly_the_winnable_deals_in_one_pass():
    games = games_of("exhaustive", deals=KNOWN_DEALS)
    assert [game["cards_left"] for game in games] == [int(row["cards_left"]) for row in REFERENCE]
    assert {game["outcome"] for game in games} == {"won"}


@pytest.mark.lengthy
def test_the_known_rates():
    # The reference is rounded to a tenth of a point; three standard errors of ours are 0.3 at most.
    result = osama.compare(["greedy", "safe"], 250_000)
    for name, wins, first_pass, passes in (("greedy", 0.475, 0.146, 2.06), ("safe", 1, 0.184, 2.67)):
        assert result[name].wins.value == pytest.approx(wins, abs=0.0035)
        assert result[name].first_pass_wins.value == pytest.approx(first_pass, abs=0.003)
        assert result[name].passes.value == pytest.approx(passes, abs=0.02)
    assert result["safe"].lost == 0


@pytest.mark.slow
def test_looking_ahead_helps_and_is_never_fatal():
    result = osama.compare(["safe", "lookahead", "peek"], 10_000)
    assert [standing.name for standing in result.ranking] == ["peek", "lookahead", "safe"]
    assert all(each.is_real for each in result.differences if each.measure == "first_pass_wins")
    assert [(standing.sees, standing.wins.value) for standing in result.standings] == [(0, 1), (0, 1), (3, 1)]


def test_lookahead_is_exact_near_the_end_of_the_stock():
    checked = 0
    for deal in osama.RandomDeals(40):
        for position, _, _ in Position.start(deal.cards).walk(osama.solve(deal).line):
            if 0 < len(position.stock) <= 4:
                discarded = [card for card in deal.cards if card not in position.cards]
                chances = {option.move: option.chance for option in osama.hint(position.lineup, discarded).options}
                assert chances[lookahead(osama.View.of(position))] == max(chances.values())
                checked += 1
    assert checked > 50


@pytest.mark.parametrize("rules", [VARIANTS[1], VARIANTS[10]], ids=str)
@pytest.mark.lengthy
def test_the_variants(rules):
    result = osama.compare(["safe", "lookahead", "exhaustive"], 300, rules=rules)
    assert {standing.wins.value for standing in result.standings} == {1}
    assert result["exhaustive"].converted.value == 1
