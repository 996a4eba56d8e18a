"""The graph of all the ways to win a deal."""

import io
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import networkx as nx

from osama.deals.reader import DealLike, as_deal
from osama.engine.files import write_whole
from osama.errors import LimitError
from osama.game.cards import Card, spell, values_of
from osama.game.defaults import MAX_STATES
from osama.game.lines import Step
from osama.game.position import Choice, Position
from osama.game.rules import Rules
from osama.solving.solver import Searcher

DEAL = "deal"

Places = tuple[int, ...]
"""Cards by their places in the deck, counted from 0. This tells apart cards that are written alike."""


@dataclass(frozen=True)
class WinningGraph:
    """The states on a deal's winning lines. An unwinnable deal has none.

    Nodes of `states` are numbered from 0, the start, so that every edge leads to a higher number. A node
    has `dealt`, `lineup`, `won` and `lines`, the number of ways to win from there. An edge has `move`
    (a move's name, or "deal") and `cards`, those taken or dealt.
    """

    start: Position
    states: "nx.DiGraph[int]"
    lines: int
    needed: tuple[tuple[Card, ...], ...]
    """The triplets that every win removes."""

    @cached_property
    def greedy_slip(self) -> tuple[Position, Step] | None:
        """Where always taking the first move on offer throws the win away, or None if it never does."""
        if not self.lines:
            return None
        node, position = 0, self.start
        while not position.is_won:
            choice = position.choices[0]
            if choice not in (ways := self.ways(node, position)):
                assert choice is not None, "with no move on offer, dealing is the only way to any win"
                return position, Step(position.dealt, choice)
            node, position = ways[choice], position.after(choice)
        return None

    def ways(self, node: int, position: Position) -> dict[Choice, int]:
        """The choices that still win from a node, whose position is given, and the nodes they lead to."""
        named = {edge["move"]: target for target, edge in self.states[node].items()}
        return {choice: named[_name(choice)] for choice in position.choices if _name(choice) in named}

    def one_win(self) -> list[tuple[int, Position, Choice]]:
        """The node, position and choice at each turn of the win that removes as early as it can."""
        node, position, turns = 0, self.start, []
        while self.lines and not position.is_won:
            choice, following = next(iter(self.ways(node, position).items()))
            turns.append((node, position, choice))
            node, position = following, position.after(choice)
        return turns

    def write_graphml(self, path: str | PathLike[str]) -> None:
        """Save `states` as GraphML."""
        text = io.BytesIO()
        nx.write_graphml(self.states, text)
        write_whole(Path(path), text.getvalue())


def winning_graph(deal: DealLike, rules: Rules | None = None, *, max_states: int = MAX_STATES) -> WinningGraph:
    """Follow every choice that still wins. Raises LimitError once there are more than `max_states` states."""
    cards, rules, _ = as_deal(deal, rules)
    start = Position.start(cards, rules)
    searcher, known = Searcher(rules), dict[tuple[int, tuple[int, ...]], bool]()

    def wins(position: Position) -> bool:
        """Answers are remembered by values, since suits play no part."""
        if (key := (position.dealt, values_of(position.lineup))) not in known:
            known[key] = len(position.cards) - 3 * len(searcher.line_from(position) or ()) == position.rules.goal
        return known[key]

    states: nx.DiGraph[int] = nx.DiGraph()
    taken: dict[tuple[int, int], Places] = {}
    nodes: dict[tuple[int, Places], int] = {}
    # Every path to a state makes the same number of choices, so breadth first numbers each edge upward.
    queue = [(tuple(range(len(start.lineup))), start)] if wins(start) else []
    for node, (places, position) in enumerate(queue):
        states.add_node(node, dealt=position.dealt, lineup=spell(position.lineup), won=position.is_won)
        choices = () if position.is_won else position.choices
        for choice in choices:
            after = position.after(choice)
            moved, rest = ((position.dealt,), (*places, position.dealt)) if choice is None else choice.split(places)
            if (after.dealt, rest) not in nodes:
                if len(choices) > 1 and not wins(after):
                    continue
                if len(queue) == max_states:
                    raise LimitError(
                        f"this deal's winning lines pass through more than {max_states:,} states;"
                        " raise --max-states if you have the time and memory"
                    )
                nodes[after.dealt, rest] = len(queue)
                queue.append((rest, after))
            target = nodes[after.dealt, rest]
            states.add_edge(node, target, move=_name(choice), cards=spell(cards[place] for place in moved))
            if choice is not None:
                taken[node, target] = moved
    lines, needed = _count_lines(states, taken)
    return WinningGraph(start, states, lines, tuple(tuple(cards[place] for place in three) for three in needed))


def _count_lines(states: "nx.DiGraph[int]", taken: dict[tuple[int, int], Places]) -> tuple[int, list[Places]]:
    """The number of wins, and the triplets in all of them. A line removes a triplet at most once."""
    onward: Counter[int] = Counter()
    for node in reversed(range(len(states))):
        onward[node] = states.nodes[node]["lines"] = sum(onward[target] for target in states[node]) or 1
    inward = Counter({0: 1})
    through: Counter[Places] = Counter()
    for node in range(len(states)):
        for target in states[node]:
            inward[target] += inward[node]
            if (node, target) in taken:
                through[taken[node, target]] += inward[node] * onward[target]
    return onward[0], sorted((three for three, lines in through.items() if lines == onward[0]), key=max)


def _name(choice: Choice) -> str:
    return DEAL if choice is None else choice.name
