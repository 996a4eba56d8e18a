"""Detours: the choices at which a line differs from taking the first safe move on offer, as `safe` does."""

from collections.abc import Iterator

from osama.game.lines import Line
from osama.game.position import Choice, Position


def obvious_choice(position: Position) -> Choice:
    """The first move that leaves safe cards, or else dealing on."""
    return next((move for move in position.moves if position.remove(move).is_safe), None)


def detours_in(start: Position, line: Line) -> Iterator[list[Position]]:
    """For each step of a line, the positions since the last step at which it passed over the obvious move."""
    now = start
    for before, move, after in start.walk(line):
        passed = [now.deal(count) for count in range(before.dealt - now.dealt)]
        yield [each for each in passed if obvious_choice(each)] + ([before] if move != obvious_choice(before) else [])
        now = after


def count_detours(start: Position, line: Line) -> int:
    """How many detours a line makes."""
    return sum(map(len, detours_in(start, line)))
