"""A picture of one win, with the other choices at each branch point."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from osama.batch.plot_style import FAINT, GOLD, GREEN, INK, PAPER, RED, new_figure
from osama.errors import IllegalError
from osama.game.cards import Card
from osama.game.notebook import pictured
from osama.solving.graph import WinningGraph

_CHOICE_WIDTH = 4.2  # in cards


def draw_win(graph: WinningGraph) -> Figure:
    """A row for each turn that offers a removal: the lineup, the triplet taken, and where each choice leads."""
    if not graph.lines:
        raise IllegalError("this deal is not winnable, so there is no win to draw")
    turns = [turn for turn in graph.one_win() if turn[1].moves]
    left = max(len(position.lineup) for _, position, _ in turns) + 1
    width = left + _CHOICE_WIDTH * max(3, *(len(position.choices) for _, position, _ in turns)) + 2
    figure = new_figure(0.42 * width, 0.4 * (len(turns) + 3))
    axes = figure.add_subplot(xlim=(-2, width - 2), ylim=(len(turns), -1.4))
    axes.set_axis_off()
    axes.set_title(f"One of {graph.lines:,} ways to win", loc="left", fontweight="bold")
    for x, heading in (
        (-1.9, "Dealt"),
        (-0.4, "Lineup (triplet in gold)"),
        (left, "Wins after each choice (bold: taken)"),
    ):
        axes.text(x, -1, heading, color=FAINT, fontsize=9, va="center")
    for row, (node, position, chosen) in enumerate(turns):
        axes.text(-1, row, str(position.dealt), color=FAINT, ha="right", va="center")
        taken = () if chosen is None else chosen.split(tuple(range(len(position.lineup))))[0]
        for place, card in enumerate(position.lineup):
            _draw_card(axes, place, row, card, place in taken)
        ways = graph.ways(node, position)
        for column, choice in enumerate(position.choices):
            outcome = f"{graph.states.nodes[ways[choice]]['lines']:,}" if choice in ways else "none"
            axes.text(
                left + column * _CHOICE_WIDTH,
                row,
                f"{'deal' if choice is None else choice}: {outcome}",
                color=GREEN if choice in ways else RED,
                fontweight="bold" if choice == chosen else "normal",
                fontsize=9,
                va="center",
            )
    return figure


def _draw_card(axes: Axes, x: float, y: float, card: Card, taken: bool) -> None:
    face = GOLD if taken else PAPER
    axes.add_patch(FancyBboxPatch((x - 0.35, y - 0.31), 0.7, 0.62, "round,pad=0.1", fc=face, ec=FAINT, lw=0.8))
    colour = RED if card.suit in ("D", "H") else INK
    axes.text(x, y, pictured(card), color=colour, fontsize=9, ha="center", va="center")
