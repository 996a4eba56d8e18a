"""A line in words, for someone holding real cards."""

from collections.abc import Iterator

from osama.game.cards import spell, values_of
from osama.game.detours import detours_in, obvious_choice
from osama.game.lines import Line, LineLike, as_line
from osama.game.position import Position, PositionLike
from osama.game.rules import Move

ENDS = {
    Move.RRR: "three from the right",
    Move.LRR: "one from the left and two from the right",
    Move.LLR: "two from the left and one from the right",
    Move.LLL: "three from the left",
}


def narrate(start: PositionLike, line: LineLike, *, mark_detours: bool = False) -> Iterator[str]:
    """Numbered steps from a position to the end of its pass, and if asked where the obvious move is wrong."""
    start = Position.of(start)
    yield f"Start with {spell(start.lineup) or 'an empty lineup'}."
    line = as_line(line)
    now, detours = start, detours_in(start, line)
    for number, (before, move, after) in enumerate(start.walk(line), 1):
        dealt = now.stock[: before.dealt - now.dealt]
        taken, _ = move.split(before.lineup)
        take = f"Deal {spell(dealt)}, then take" if dealt else "Take"
        yield f"{number:>3}. {take} {ENDS[move]}: {spell(taken)} = {sum(values_of(taken))}."
        for position in next(detours) if mark_detours else ():
            obvious = spell((obvious_choice(position) or move).split(position.lineup)[0])
            when = "instead" if position.dealt == before.dealt else f"after {position.lineup[-1]}"
            yield f"     Detour: do not take {obvious} {when}."
        yield f"     Lineup: {spell(after.lineup) or 'empty'}"
        now = after
    if now.stock:
        yield f"Deal the rest of the stock: {spell(now.stock)}."
    if now.is_won:
        yield f"Won: {spell(now.cards)} is Osama." if now.cards else "Won: every card is gone."
    else:
        yield f"The pass ends with {len(now.cards)} cards: {spell(now.cards)}."


def from_now(start: Position, line: Line) -> str:
    """A line in one sentence that counts from this position: `deal 2, then take 4 6 K (LRR)`."""
    steps, dealt = [], start.dealt
    for before, move, _ in start.walk(line):
        dealing = f"deal {before.dealt - dealt}, then " if before.dealt > dealt else ""
        steps.append(f"{dealing}take {spell(move.split(before.lineup)[0])} ({move})")
        dealt = before.dealt
    return "; ".join(steps) or "deal the rest"
