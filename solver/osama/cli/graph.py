"""osama graph"""

import io
import json
from pathlib import Path
from typing import Annotated, Any

import osama
from osama.cli import options as opt
from osama.cli.terminal import say
from osama.engine.files import write_whole
from osama.game import defaults
from osama.game.words import WINNABLE, counted


def graph(
    rules: opt.Variant,
    text: Annotated[str, opt.text("A deck, or a number like ms:617.", "--deal")],
    output: Annotated[Path | None, opt.file("Write the graph to a .graphml file.", "--output", "-o")] = None,
    draw: Annotated[Path | None, opt.file("Draw one win and its branch points, as .png, .svg or .pdf.")] = None,
    max_states: Annotated[int, opt.count("Refuse a graph with more states.")] = defaults.MAX_STATES,
    format: opt.Report = "table",
    force: opt.Force = False,
    bottom_first: opt.BottomFirst = False,
) -> None:
    """Map every way to win one deal.

    Counts the lines that win the first pass, finds the removals that all of them need, and shows where
    always removing goes wrong.

    Example: osama graph --deal ms:617 -o wins.graphml --draw win.png
    """
    opt.check_writable(output, force, ".graphml")
    opt.check_writable(draw, force, ".png", ".svg", ".pdf")
    deal = osama.parse_deal(text, rules, bottom_first=bottom_first)
    wins = osama.winning_graph(deal, max_states=max_states)
    say(json.dumps(_facts(wins)) if format == "json" else _in_words(wins))
    if output:
        wins.write_graphml(output)
    if draw and wins.lines:
        picture = io.BytesIO()
        osama.draw_win(wins).savefig(picture, format=draw.suffix[1:].lower())
        write_whole(draw, picture.getvalue())
    elif draw:
        say("There is no win to draw.", aside=True)


def _facts(wins: "osama.WinningGraph") -> dict[str, Any]:
    return {
        "winnable": bool(wins.lines),
        "states": len(wins.states),
        "edges": wins.states.number_of_edges(),
        "winning_lines": wins.lines,
        "needed": [osama.spell(triplet) for triplet in wins.needed],
        "greedy_slip": str(wins.greedy_slip[1]) if wins.greedy_slip else None,
    }


def _in_words(wins: "osama.WinningGraph") -> str:
    if not wins.lines:
        return f"This deal is not winnable, so its graph is empty.\n{WINNABLE}"
    greedy = "Always taking the first move on offer wins."
    if wins.greedy_slip:
        position, step = wins.greedy_slip
        taken = osama.spell(step.move.split(position.lineup)[0])
        greedy = f"Always removing goes wrong at {step}, taking {taken} from {osama.spell(position.lineup)}."
    needed = "; ".join(map(osama.spell, wins.needed))
    return "\n".join(
        [
            f"{counted(wins.lines, 'winning line')} in the first pass, through {counted(len(wins.states), 'state')}.",
            f"Every win removes: {needed}." if needed else "No one removal is needed by every win.",
            greedy,
        ]
    )
