"""A line in words, for someone holding real cards."""

from collections.abc import Iterator

from osama.game.cards import spell, values_of
from osama.game.lines import Line
from osama.game.position import Position
from osama.game.rules import Move

ENDS = {
    Move.RRR: "three from the right",
    Move.LRR: "one from the left and two from the right",
    Move.LLR: "two from the left and one from the right",
    Move.LLL: "three from the left",
}


def narrate(start: Position, line: Line) -> Iterator[str]:
    """Numbered steps from a position to the end of its pass."""
    yield f"Start with {spell(start.lineup) or 'an empty lineup'}."
    now = start
    for number, (before, move, after) in enumerate(start.walk(line), 1):
        dealt = now.stock[: before.dealt - now.dealt]
        taken, _ = move.split(before.lineup)
        take = f"Deal {spell(dealt)}, then take" if dealt else "Take"
        yield f"{number:>3}. {take} {ENDS[move]}: {spell(taken)} = {sum(values_of(taken))}."
        yield f"     Lineup: {spell(after.lineup) or 'empty'}"
        now = after
    if now.stock:
        yield f"Deal the rest of the stock: {spell(now.stock)}."
    if now.is_won:
        yield f"Won: {spell(now.cards)} is Osama." if now.cards else "Won: every card is gone."
    else:
        yield f"The pass ends with {len(now.cards)} cards: {spell(now.cards)}."
