"""What holds for every public function."""

import inspect
import io
import json

import pytest

import osama
from osama import Card, Line, Move, Position, View, parse_cards

NINES = osama.Rules.parse("9,19,29")
FUNCTIONS = {name: each for name in osama.__all__ if inspect.isfunction(each := getattr(osama, name))}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_unknown_keyword_is_refused(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters.values()
    needed = [["ms:617"] if each.name == "deals" else None for each in parameters if is_needed(each)]
    with pytest.raises(TypeError, match="pases"):
        FUNCTIONS[name](*needed, pases=3)


def is_needed(parameter):
    return parameter.default is parameter.empty and parameter.kind == parameter.POSITIONAL_OR_KEYWORD


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if "clock" not in name])
def test_whatever_takes_deals_takes_rules(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    assert "rules" in parameters or not {"deal", "deals", "texts"} & parameters.keys()


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["seed:1:1-20"],
        lambda: osama.read_deals(texts=["seed:1:1-20"]),
        lambda: osama.RandomDeals(20),
        lambda: list(osama.RandomDeals(20)),
    ],
)
def test_rules_that_are_given_are_played_whatever_form_the_deals_have(make):
    nines = osama.RandomDeals(20, rules=NINES)
    assert osama.solve_all(make(), rules=NINES) == osama.solve_all(nines) != osama.solve_all(make())
    assert {record["targets"] for record in osama.solve_records(make(), rules=NINES)} == {"9,19,29"}
    assert osama.compare(["greedy"], deals=make(), rules=NINES) == osama.compare(["greedy"], deals=nines)
    assert osama.replay("greedy", deals=make(), rules=NINES).deal.rules == NINES


def test_other_calls_take_rules_too():
    assert osama.follow("ms:617", rules=NINES)[1].rules == NINES
    written = io.BytesIO()
    osama.write_deals(["seed:1:1"], written, rules=osama.Rules(jokers=True), format="jsonl")
    assert json.loads(written.getvalue())["deal"].count("JK") == 2
    with pytest.raises(osama.MalformedError, match="these deals are for targets 10,20,30"):
        osama.solve_all(osama.DealsToOrder(1), rules=NINES)


def unchecked_view(position):
    counts = tuple(sum(card.value == value for card in position.stock) for value in range(11))
    return View(tuple(card.value for card in position.lineup), position.moves, counts, 1, osama.STANDARD, osama.Rng())


@pytest.mark.parametrize(
    "others",
    [parse_cards("9 9 9 9 9 9 9 9 2 2"), parse_cards("T") * 70, (Card(0),) * 4, (Card(-9), Card(9), Card(3), Card(1))],
    ids=["eight nines", "seventy tens", "no rank", "a negative rank"],
)
@pytest.mark.parametrize(
    "call",
    [
        lambda position: Position.start(position.cards),
        osama.best_line,
        lambda position: list(osama.end_states(position)),
        osama.exact_chance,
        lambda position: osama.chance_after(position, None),
        lambda position: osama.why_fatal(position, Move.RRR),
        lambda position: osama.post_mortem(position, Line()),
        lambda position: osama.hint(position.lineup, stock=position.stock),
        lambda position: osama.solve(position.cards),
        View.of,
        lambda position: osama.estimate(unchecked_view(position)),
    ],
)
def test_cards_that_one_deck_lacks_are_refused(call, others):
    with pytest.raises((osama.IllegalError, osama.MalformedError)):
        call(Position((*others, *parse_cards("2 3 5")), parse_cards("4 6 T"), 49))


@pytest.mark.parametrize("counts", [(0, 1), (0,) * 10 + (99,), (0, -1, *[0] * 9), (1,) * 11])
def test_counts_that_one_deck_lacks_are_refused(counts):
    with pytest.raises(osama.IllegalError):
        osama.RuleCard.shipped().objection(counts)
    with pytest.raises(osama.IllegalError):
        osama.estimate(View.of(Position.start("ms:1"))._replace(unseen=counts))


def test_a_position_starts_from_a_deal_under_its_rules():
    deal = osama.parse_deal("ms:617", NINES)
    assert Position.start(deal) == Position.start("ms:617", NINES) == Position.start(deal.cards, NINES)
