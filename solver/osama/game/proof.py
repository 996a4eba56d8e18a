"""Prove that a deal cannot do better, by trying everything under the plain rules. It shares nothing with the solver."""

from collections.abc import Sequence

from osama.game.rules import OPENING, Rules


def can_leave_fewer(values: Sequence[int], cards_left: int, rules: Rules) -> bool:
    """Does any line of one pass leave fewer cards than this that are safe?"""
    stock = tuple(values)
    lineups = {stock[:OPENING]}
    for dealt in range(OPENING, len(stock) + 1):
        waiting = list(lineups)
        for lineup in waiting:
            for move in rules.moves(lineup):
                if (rest := move.split(lineup)[1]) not in lineups:
                    lineups.add(rest)
                    waiting.append(rest)
        lineups = {lineup + stock[dealt : dealt + 1] for lineup in lineups}
    return any(len(lineup) < cards_left and rules.is_safe(lineup) for lineup in lineups)
