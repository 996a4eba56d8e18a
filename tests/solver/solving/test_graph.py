from functools import cache

import networkx as nx
import pytest

import osama
from osama import Position
from support import CLEAN, REFERENCE

NARROW = [row["deal"] for row in REFERENCE if row["kind"] == "needs-opening-LLL"][:3]


@cache
def wins_from(position):
    """The number of wins and the triplets common to them, with the solver only to cut off losses."""
    if position.is_won:
        return 1, frozenset()
    line = osama.best_line(position)
    if line is None or not position.play(line).is_won:
        return 0, None
    total, common = 0, None
    for choice in position.choices:
        count, needed = wins_from(position.after(choice))
        if count:
            needed |= set() if choice is None else {choice.split(position.lineup)[0]}
            total, common = total + count, needed if common is None else common & needed
    return total, common


@pytest.mark.parametrize("deal", NARROW)
def test_lines_and_needed_removals_agree_with_plain_recursion(deal):
    graph = osama.winning_graph(deal)
    assert (graph.lines, set(graph.needed)) == wins_from(Position.start(osama.parse_cards(deal)))
    assert graph.needed[0] == osama.parse_cards(deal)[:3]
    assert all(source < target for source, target in graph.states.edges)


def test_where_always_removing_goes_wrong():
    graph = osama.winning_graph(NARROW[0])
    position, step = graph.greedy_slip
    assert step.move == position.moves[0]
    assert wins_from(position)[0] > 0
    assert wins_from(position.remove(step.move))[0] == 0


def test_an_unwinnable_deal_has_an_empty_graph():
    graph = osama.winning_graph(CLEAN[1])
    assert (graph.lines, len(graph.states), graph.needed, graph.greedy_slip) == (0, 0, (), None)


def test_the_cap():
    with pytest.raises(osama.LimitError, match="more than 500 states"):
        osama.winning_graph("A 9 T 2 8 T 3 7 T 4 6 T " * 4 + "5 5 5 5", max_states=500)


def test_the_command_exports_and_draws(command, tmp_path):
    said = command("graph", "--deal", NARROW[0], "-o", "g.graphml", "--draw", "g.png").stdout
    saved = nx.read_graphml(tmp_path / "g.graphml")
    assert f"{saved.nodes['0']['lines']:,} winning line" in said
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in command("graph", "--deal", NARROW[0], "--draw", "g.png", status=1).stderr
