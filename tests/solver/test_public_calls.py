"""What holds for every public function."""

import inspect
import io
import json
import os

import pytest
from hypothesis import given

import osama
from osama import Card, Line, Move, Position, View, parse_cards
from support import small_positions

NINES = osama.Rules.parse("9,19,29")
FUNCTIONS = {name: each for name in osama.__all__ if inspect.isfunction(each := getattr(osama, name))}


@pytest.mark.parametrize("name", [name for name, each in FUNCTIONS.items() if inspect.getfullargspec(each).varkw])
def test_an_unknown_keyword_is_refused(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters.values()
    needed = [["ms:617"] if each.name == "deals" else None for each in parameters if is_needed(each)]
    with pytest.raises(TypeError, match="pases"):
        FUNCTIONS[name](*needed, pases=3)


def is_needed(parameter):
    return parameter.default is parameter.empty and parameter.kind == parameter.POSITIONAL_OR_KEYWORD


def test_whatever_takes_deals_takes_rules():
    takes = {name: inspect.signature(each).parameters.keys() for name, each in FUNCTIONS.items() if "clock" not in name}
    assert [name for name, keys in takes.items() if {"deal", "deals", "texts"} & keys and "rules" not in keys] == []


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["seed:1:1-20"],
        lambda: osama.read_deals(texts=["seed:1:1-20"]),
        lambda: osama.RandomDeals(20),
        lambda: list(osama.RandomDeals(20)),
    ],
)
@pytest.mark.lengthy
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


def test_rules_are_passed_in_one_way():
    found = [inspect.signature(each).parameters.get("rules") for each in [*FUNCTIONS.values(), Position.start]]
    assert {(each.default, each.annotation) for each in found if each} == {(None, osama.Rules | None)}


def test_text_will_do_for_a_deal_or_a_line():
    line = osama.solve("ms:617").line
    start = Position.start("ms:617")
    assert start.play("6:LRR") == start.play(line[:1]) == osama.follow("ms:617", line[:1])[1]
    assert list(osama.narrate(start, str(line))) == list(osama.narrate(start, line))
    assert osama.post_mortem(start, "6:LRR", 7) == osama.post_mortem(start, Line(line[:1]), 7)
    with pytest.raises(osama.MalformedError, match="step 1"):
        start.play("LRR")


@given(small_positions())
def test_a_positions_text_reads_back(position):
    assert Position.parse(str(position)) == position


@pytest.mark.parametrize("text", ["", "7D AD", "7D / 8C", "7D / 8C / x", "7D / 8X / 3", "7D / 8C / 3 / 1,2"])
def test_other_text_is_no_position(text):
    with pytest.raises(osama.MalformedError):
        Position.parse(text)


def test_a_printed_position_goes_to_hint(command):
    slip = osama.review("greedy", 10, rules=NINES).worst[0]
    advice = json.loads(command("hint", "--blind", slip.position, "--format", "json").stdout)
    assert advice == osama.hint(slip.position, blind=True).as_json()
    assert [option["wins"] for option in advice["options"]] == [None] * len(advice["options"])
    assert osama.hint(Position.parse(slip.position)).options[-1].wins is not None
    assert (Position.parse(slip.position).rules, Position.parse(slip.position).dealt) == (NINES, slip.dealt)


def test_a_failure_has_its_kind_and_its_position():
    def raises(view):
        if view.pass_number == 2:
            raise ValueError(view.lineup)

    def crashes(view):
        return os._exit(3) if view.pass_number == 2 else None

    raised, crashed = (each.failures[0] for each in osama.compare([raises, crashes], 1).standings)
    assert (raised.kind, crashed.kind) == (osama.FailureKind.RAISED, osama.FailureKind.CRASHED)
    assert raised.position == crashed.position
    assert raised.message.endswith(str(View.of(Position.parse(raised.position)).lineup))


def test_text_will_do_for_a_position():
    text = "K 4 8 2 / A 2 3 4 6 Q / 46"
    position = Position.parse(text)
    for call in (osama.best_line, osama.exact_chance, lambda given: View.of(given).unseen):
        assert call(text) == call(position)
    assert osama.why_fatal(text, "LRR") is None
    assert osama.best_line("ms:617") == osama.solve("ms:617").line
    assert "Start with 7D AD 5C 3S." in osama.narrate("ms:617", "6:LRR")


@pytest.mark.parametrize("dealt", [0, 2, 45, 49, 99])
def test_a_count_of_cards_dealt_that_cannot_be_is_refused(dealt):
    with pytest.raises(osama.IllegalError, match="cannot leave"):
        osama.hint(f"K 4 8 2 / A 2 3 4 6 Q / {dealt}")


def test_rules_that_are_asked_for_take_the_place_of_a_positions_own(command):
    nines = str(Position.start("ms:617", NINES).deal(2))
    assert "LRR" in command("hint", nines, "--targets", "10,20,30").stdout
    assert "The rules are targets 9,19,29." in command("hint", nines).stdout
